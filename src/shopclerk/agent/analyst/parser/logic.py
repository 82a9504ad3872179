"""Reads what stands between the conditions: "not", "and", "or", "versus", and a share's verb."""

from collections.abc import Sequence
from itertools import combinations

from shopclerk.agent.analyst.parser.filters import StatedCondition
from shopclerk.agent.analyst.parser.plan import Condition
from shopclerk.agent.analyst.parser.sentence import Doubt, Sentence
from shopclerk.agent.analyst.parser.tagger import Rank
from shopclerk.agent.analyst.parser.vocabulary import cut, table
from shopclerk.models.datasets import Dataset

JOINERS = ("versus", "or", "and", "comma")


def joined(
    sentence: Sentence, clauses: Sequence[StatedCondition]
) -> tuple[list[StatedCondition], list[Condition]]:
    """The conditions that hold throughout, and those that are set against each other."""
    s = sentence
    kept: list[StatedCondition] = []
    sides: list[Condition] = []
    is_contest = s.has("compare", "more", "fewer")
    for clause in _without_mere_nouns(s, sorted(clauses, key=lambda each: each.first)):
        _negate(s, clause)
        before = kept[-1] if kept else None
        at = _joiner(s, before, clause) if before else None
        if before is None or at is None:
            # "Not urgent billing tickets" may leave out the urgent ones, or those that are both.
            is_abutting = (
                before and before.last + 1 == clause.first and clause.condition.test == "is"
            )
            if before and is_abutting and s.is_a(before.first, "except"):
                s.doubt("scope", before.first, clause.last)
            kept.append(clause)
            continue
        old, new = before.condition, clause.condition
        is_alike = (old.column, old.test) == (new.column, new.test)
        is_rival = is_alike or _exclude(s.dataset, old, new)
        if is_rival and (s.is_a(at, "versus") or is_contest or old.test == "within"):
            sides += [new] if old in sides else [old, new]
            kept.append(clause)
        elif is_alike and _adds_to(old, new, is_either=s.is_a(at, "or")):
            before.condition = old.but(values=tuple(dict.fromkeys(old.values + new.values)))
            before.last = clause.last
        elif s.is_a(at, "or") or (is_rival and not is_alike):
            if old.negated and old.test != "is empty":
                continue
            kept.append(StatedCondition(clause.first, clause.last, new.but(is_alternative=True)))
        elif s.is_a(at, "and") and not s.is_a(s.before(at), "rows"):
            kept.append(clause)
        else:
            kept.append(clause)
            continue
        s.free.discard(at)
    kept = [clause for clause in kept if clause.condition not in sides]
    _doubt_contradictions(s, [clause.condition for clause in kept], sides)
    for clause in kept:
        if (each := clause.condition).negated:
            clause.condition = each.but(values=(*each.values, *later_states(each, s.dataset)))
    # A language "other than English" is not an unknown one.
    for clause in [each for each in kept if s.is_a(each.first, "other")]:
        filled = Condition(column=clause.condition.column, test="is empty", negated=True)
        kept += [StatedCondition(clause.first, clause.last, filled)] if filled.column else []
    return kept, sides


def as_share(sentence: Sentence, clauses: Sequence[StatedCondition], cue: int) -> list[Condition]:
    """In "what share of Incidents was urgent in May", the verb parts the whole from the part."""
    s, time = sentence, sentence.dataset.roles.time
    verbs = s.places("is", "have", "created", "of_which")
    splits = {sum(clause.first < at for clause in clauses) for at in verbs if at > cue}
    splits |= {sum(clause.first < at for clause in clauses) for at in s.find("of_which")}
    leading = sum(clause.first < cue for clause in clauses)
    splits = splits - {len(clauses)} or {leading % max(len(clauses), 1)}
    part = list(clauses[max(splits) :])
    # A period holds for both, unless it is all that is asked about.
    part = [clause for clause in part if not time or clause.condition.column != time] or part
    is_joined = all(s.is_a(s.before(each.first), "and", "or") for each in part[1:])
    if len(splits - {0}) > 1 or not (part and is_joined):
        s.doubt("share")
    conditions = [clause.condition.but(is_whole=clause not in part) for clause in clauses]
    # "The share of thumbs up" is one of the ratings.
    rating = s.lexicon.column_of("rating")
    is_of_rows = any(s.is_a(at, "rows") and at < part[0].first for at in s.free if part)
    if [c.condition.column for c in part if c.condition.values] == [rating] and not is_of_rows:
        conditions.insert(0, Condition(column=rating, test="is empty", negated=True, is_whole=True))
    return conditions


def doubt_logic_of_groups(s: Sentence, conditions: Sequence[Condition]) -> None:
    """Those who did not ask about returns are not those who asked about something else."""
    for each in conditions:
        is_list = s.has("and") and each.test == "is" and len(each.values) > 1
        if is_list or s.has("only") or (each.negated and each.values):
            s.doubts.append(Doubt("scope", each.said))


def _negate(s: Sentence, clause: StatedCondition) -> None:
    at, condition = s.before(clause.first), clause.condition
    # "No open tickets" denies that there are any, which no filter can say.
    denies_rows = s.is_a(at, "without") and s.is_a(clause.last + 1, "rows")
    is_deniable = condition.test in ("is", "has", "contains", "is empty")
    if is_deniable and not denies_rows and s.is_free(at, "not", "without", "except"):
        clause.first, clause.condition = at, condition.but(negated=not condition.negated)
        s.free -= set() if s.is_a(at, "and") else {at}


def _joiner(s: Sentence, before: StatedCondition, clause: StatedCondition) -> int | None:
    at = clause.first if s.is_a(clause.first, "and") else s.before(clause.first)
    if s.has("compare") and at <= before.last + 1 and s.is_a(clause.first - 1, "with", "to"):
        return clause.first - 1
    previous = s.before(at)
    while previous > before.last and s.is_a(previous, "rows", "comma"):
        previous = s.before(previous)
    return at if previous <= before.last and s.is_free(at, *JOINERS) else None


def _adds_to(old: Condition, new: Condition, *, is_either: bool) -> bool:
    """Two labels that no row can have at once mean either, and a "not" reaches over both."""
    is_list = old.test == "is" or (old.test in ("has", "contains") and (is_either or old.negated))
    return is_list and (old.negated or not new.negated)


def later_states(condition: Condition, dataset: Dataset) -> list[str]:
    """The labels that come after its own, as "closed" does after "solved"."""
    column = dataset.column(condition.column)
    return [
        label
        for earlier, later in table("synonyms")["stages"]
        if column and any(_means(value, earlier) for value in condition.values)
        for label in column.counts
        if _means(label, later) and label not in condition.values
    ]


def _means(label: str, word: str) -> bool:
    return [bool(each.likeness(cut(word)[0])) for each in cut(label)] == [True]


def _without_mere_nouns(s: Sentence, clauses: list[StatedCondition]) -> list[StatedCondition]:
    """In "delivery questions" the noun is no filter, if the intent `question` lies elsewhere."""
    kept = []
    for clause in clauses:
        noun, own = s[clause.last], clause.condition
        is_noun = "rows" in noun.cues and noun.rank < Rank.POINTED_OUT and noun.said.islower()
        others = [c.condition for c in clauses if c is not clause] if is_noun else []
        is_listed = s.is_a(clause.first - 1, *JOINERS) or s.is_a(clause.last + 1, *JOINERS)
        if not is_listed and any(
            c.column == own.column or _exclude(s.dataset, own, c) for c in others
        ):
            continue
        roles = s.dataset.roles
        is_unclear = own.column == roles.intent and not s.dataset.nests_intents
        if is_unclear and any(c.column == roles.category for c in others) and not is_listed:
            s.doubt("ambiguous", clause.last, readings=(own,))
        else:
            kept.append(clause)
    return kept


def _doubt_contradictions(s: Sentence, kept: list[Condition], sides: list[Condition]) -> None:
    """A zero would be the only possible answer, so the question meant something else."""
    stated = [c for c in (*kept, *sides[:1]) if not (c.negated or c.is_alternative)]
    is_clash = any(
        one.column == other.column and one.test == other.test and one.test in ("is", "within", "=")
        for one, other in combinations(stated, 2)
    )
    is_clash |= any(_exclude(s.dataset, one, other) for one, other in combinations(stated, 2))
    if is_clash or len({side.test for side in sides}) > 1:
        s.doubt("several")


def _exclude(dataset: Dataset, one: Condition, other: Condition) -> bool:
    """A category and an intent of another category, as in "refunds and complaints"."""
    roles = dataset.roles
    pair = {each.column: each.values for each in (one, other) if each.test == "is"}
    is_pair = set(pair) == {roles.category, roles.intent} and dataset.nests_intents
    if not is_pair or one.negated or other.negated:
        return False
    inside = {intent for name in pair[roles.category] for intent in dataset.intents(name)}
    return not inside & set(pair[roles.intent])
