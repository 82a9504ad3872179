"""Works out what a question counts: conversations, tickets, people, or things that are not here."""

from collections.abc import Sequence
from typing import get_args

from shopclerk.agent.analyst.parser.plan import Aggregate, Condition
from shopclerk.agent.analyst.parser.sentence import Sentence
from shopclerk.models.datasets import LIVE, RecordKind


def record_kind(s: Sentence) -> RecordKind | None:
    """The one that it names, where the data set has both."""
    is_live = s.dataset.name == LIVE
    named = {kind: at for kind in get_args(RecordKind) for at in s.find(kind) if is_live}
    if len(named) < 2:
        return next(iter(named), None)
    first, second = sorted(named.values())
    if s.after(first) == s.before(second) and s.take(s.after(first), "and", "or", "versus"):
        s.take_all("compare", "more", "fewer")
    else:
        s.doubt("both_kinds")
    return None


def people(s: Sentence, conditions: Sequence[Condition]) -> Aggregate | None:
    """One person may write many times, so people can be counted only by a column of them."""
    cue, nouns = min(s.places("count", "share", "total", "most"), default=None), _nouns(s)
    if cue is None or s.is_a(cue + 1, "column") or s.is_a(cue, "times"):
        return None
    head = next((at for at in nouns if at > cue), max(nouns, default=-1))
    column, roles = s.lexicon.column_of("customer"), s.dataset.roles
    is_counted = s.is_a(head, "people") and head + 1 not in nouns
    if not is_counted or (s.is_a(cue, "most") and not (column and head == cue + 1)):
        return None
    # "How many customers have an account?" is not about those who wrote about one.
    have_written = len(nouns) > 1 or any(e.cues & {"ask", "about", "complained"} for e in s.spans)
    is_topical = any(each.column in (roles.category, roles.intent) for each in conditions)
    if not column:
        s.doubt("people", head)
    elif s.has("share") or not (have_written or (conditions and not is_topical) or s.has("by")):
        s.doubt("things", head)
    else:
        s.take_all("distinct")
        return Aggregate(function="distinct", column=column)
    return None


def doubt_other_things(s: Sentence) -> None:
    """Orders and payments are not records, even where a category bears their name."""
    is_live, nouns = s.dataset.name == LIVE, _nouns(s)
    others = {"things", "requested"} if is_live else {"things"}
    for place, span in enumerate(s.spans):
        is_later = any(at < place for at in nouns)
        is_named = s.is_a(place - 1, "about", "column", "mention") or s.is_a(place + 1, "column")
        is_topic = is_later or is_named or place + 1 in nouns or s.is_a(place, "quote")
        # In "tickets with messages", the second noun is no word for the first.
        is_had = s.is_a(place, "rows") and s.is_a(place - 1, "have", "with")
        is_had &= any(at < place for at in s.places("rows"))
        is_one_of_many = is_live and s.is_a(place, "message") and not s.has("mention")
        if (span.cues & others and not is_topic) or is_had or is_one_of_many:
            s.doubt("things", place)


def _nouns(s: Sentence) -> list[int]:
    return [place for place, span in enumerate(s.spans) if span.cues & {"people", "rows"}]
