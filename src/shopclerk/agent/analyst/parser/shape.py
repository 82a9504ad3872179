"""Reads the shape of the answer: what is measured, what it is grouped by, and in what order."""

from collections.abc import Mapping, Sequence
from typing import get_args

from shopclerk.agent.analyst.parser.filters import amounts_named
from shopclerk.agent.analyst.parser.plan import Aggregate, Condition, Function, Grain, Group
from shopclerk.agent.analyst.parser.sentence import Sentence
from shopclerk.models.datasets import ColumnKind, Dataset

MAX_LIMIT = 500
FUNCTIONS: Sequence[Function] = ("average", "median", "sum", "highest", "lowest")


def measure(s: Sentence) -> Aggregate | None:
    for place, column in s.columns():
        functions = [each for each in FUNCTIONS if list(s.find(each))]
        if column.kind is ColumnKind.NUMBER and functions and not s.is_a(place - 1, "by"):
            s.take_all(functions[0])
            s.free -= {at for at in s.free if column.name in amounts_named(s, at)}
            if functions[0] == "average":
                s.free -= {at for at in s.find("by") if s.is_a(at + 1, "rows")}
            return Aggregate(function=functions[0], column=column.name)
        # As in "how many languages", but not in "how many ratings" or "how many priority tickets".
        is_set = column.counts and column.name != s.lexicon.column_of("rating")
        is_set = is_set or column.name == s.lexicon.column_of("customer")
        is_head = s[place].matches[0].is_whole and not s.is_a(place + 1, "rows")
        if is_head and (s.take(place - 1, "distinct") or (is_set and s.take(place - 1, "count"))):
            s.free.discard(place)
            return Aggregate(function="distinct", column=column.name)
    return None


def groups(s: Sentence, dates: Mapping[int, str], conditions: Sequence[Condition]) -> list[Group]:
    found: list[Group] = []
    is_open = s.has("breakdown") or not s.has("count", "share", "examples", "summary", "search")
    for place in s.find("column", *get_args(Grain)):
        column = s[place].column
        is_qualified = s.is_a(place - 1, "number", "rows") and s[place - 1].end == s[place].start
        lead = place - 1 - is_qualified
        is_by = s.is_a(place, "recurring") or s.take(lead, "by")
        is_by = is_by or (bool(found) and s.take(lead, "and", "versus", "comma"))
        # In "top priority tickets" the column only describes them.
        is_first = not found and (s.is_a(lead, "which") or not s.is_a(place + 1, "rows"))
        is_asked = s.is_a(lead, "which", "most", "least") or (is_open and column and column.counts)
        if not (is_by or (is_first and is_asked)):
            continue
        if column is None:
            grain = next(each for each in get_args(Grain) if s.is_a(place, each))
            found.append(Group(column=dates[place], grain=grain))
        elif column.kind is ColumnKind.TIME:
            found.append(Group(column=column.name, grain="day"))
        elif is_by or column.counts or column.name == s.lexicon.column_of("customer"):
            found.append(Group(column=column.name))
        else:
            continue
        s.free.discard(place)
    if not (found or s.has("first", "last")) and s.take(0, "when"):
        return [Group(column=dates[0], grain="day")]
    implied = None if found else _implied_column(s, conditions)
    return [Group(column=implied)] if implied else list(dict.fromkeys(found))


def order(s: Sentence, grouping: Sequence[Group], measured: Aggregate | None) -> str | None:
    meanings = {"most": "most", "least": "least"} if grouping else {}
    if grouping and measured:
        meanings |= {"highest": "most", "lowest": "least"}
        if measured.column == s.lexicon.column_of("rating"):
            meanings |= {"best": "most", "worst": "least"}
        # The agent with "the highest rating" is not the one who once got five stars.
        if measured.function in ("highest", "lowest") and s.has("which", "who"):
            s.doubt("several")
    elif not grouping and s.dataset.roles.time and not s.has("count", "share"):
        meanings = {"newest": "newest", "oldest": "oldest", "last": "newest", "first": "oldest"}
    for cue, meaning in meanings.items():
        if list(s.find(cue)):
            s.take_all(*(each for each in meanings if meanings[each] == meaning))
            s.take(0, "when")
            return meaning
    return None


def limit(s: Sentence, *, is_ordered: bool) -> int | None:
    is_list = is_ordered or s.has("examples", "show", "search", "more", "summary")
    for place in s.find("number") if is_list and not s.has("count", "share") else ():
        if (number := str(s[place].number)).isdecimal() and int(number):
            s.free.discard(place)
            return min(int(number), MAX_LIMIT)
    return None


def natural_group(dataset: Dataset, conditions: Sequence[Condition]) -> str | None:
    """What to break the rows down by when the question does not say."""
    settled = {each.column for each in conditions if len(each.values) == 1 and not each.negated}
    roles = dataset.roles
    labels = [column.name for column in dataset.columns if 1 < len(column.counts) < dataset.rows]
    if dataset.nests_intents and roles.intent in settled:
        return roles.intent
    choices = (roles.category, roles.intent, *labels)
    return next((column for column in choices if column and column not in settled), None)


def _implied_column(s: Sentence, conditions: Sequence[Condition]) -> str | None:
    """For "who" and "why", and for "what are the commonest issues?"."""
    if s.has("more", "fewer"):
        return None
    if s.is_a(0, "who") and not s.has("ask") and (agent := s.lexicon.column_of("agent")):
        return agent
    if s.is_a(0, "who"):
        s.doubt("unknown", 0)
    is_handed_off = any("handed_off" in each.values and not each.negated for each in conditions)
    if (
        is_handed_off
        and s.dataset.column("hand_off_cause")
        and (s.take(0, "why") or s.has("topics"))
    ):
        return "hand_off_cause"
    is_ranked = s.has("most", "least") or (s.has("which") and not conditions)
    is_wanted = (is_ranked and s.has("topics", "about")) or s.has("breakdown")
    is_wanted = is_wanted or (s.has("ask") and not conditions and s.take(0, "why"))
    is_other = s.has("count", "follow", "summary", "compare", "versus")
    return natural_group(s.dataset, conditions) if is_wanted and not is_other else None
