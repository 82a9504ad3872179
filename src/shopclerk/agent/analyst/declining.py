"""Says why a question gets no figure, and finds questions like it that do."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import islice

from babel.lists import format_list

from shopclerk.agent.analyst.parser.follow_ups import resolve
from shopclerk.agent.analyst.parser.parsing import read
from shopclerk.agent.analyst.parser.plan import Condition, Operation, QueryPlan
from shopclerk.agent.analyst.parser.sentence import Doubt
from shopclerk.agent.analyst.parser.vocabulary import say
from shopclerk.agent.analyst.session import AnalystQuestion
from shopclerk.agent.analyst.suggestions import openers
from shopclerk.agent.analyst.wording import as_question
from shopclerk.models.datasets import LIVE

MAX_OFFERS = 3
ALIKE_IN_SPELLING = 0.8


def reasons(doubts: Sequence[Doubt]) -> str:
    words: dict[str, list[str]] = {}
    for doubt in doubts:
        words.setdefault(doubt.reason, []).append(f"“{doubt.said}”")
    return " ".join(
        say(f"doubt.{reason}", said=format_list(said, locale="en"))
        for reason, said in words.items()
    )


def offers(question: AnalystQuestion, plan: QueryPlan | None, doubts: Sequence[Doubt]) -> list[str]:
    """Each has been read back, so it gets an answer when it is asked."""

    def is_sure(text: str) -> bool:
        return not resolve(read(text, question.lexicon, question.today), None, question.dataset)[1]

    near = (as_question(each, question.dataset) for each in _near(question, plan, doubts))
    texts = dict.fromkeys([_respelled(question), *near, *openers(question.dataset)])
    return list(islice((text for text in texts if text and is_sure(text)), MAX_OFFERS))


def _respelled(question: AnalystQuestion) -> str | None:
    known = {word.text for entry in question.lexicon.entries for word in entry.words}
    text = question.said
    for word in " ".join(question.parsed.unknown).split():
        for close in get_close_matches(word.lower(), known, 1, ALIKE_IN_SPELLING):
            text = text.replace(word, close)
    return text if text != question.said else None


def _near(
    question: AnalystQuestion, plan: QueryPlan | None, doubts: Sequence[Doubt]
) -> Iterator[QueryPlan]:
    """With each meaning that a word may have, and then with only what was understood."""
    if plan is None:
        return
    if plan.action is Operation.COMPARISON and question.dataset.name == LIVE and not plan.kind:
        plan = plan.but(action=Operation.COUNT, kind="conversation", sides=())
    readings = [reading for doubt in doubts for reading in doubt.readings]
    if "about" in question.parsed.cues and len(unknown := question.parsed.unknown) == 1:
        readings.append(Condition(column=None, test="contains", values=unknown))
    yield from (plan.but(conditions=(*plan.conditions, reading)) for reading in readings)
    if plan.conditions or plan.groups or plan.measure or plan.kind:
        yield plan
