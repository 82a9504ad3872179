"""The flow that answers from the shop's documents."""

from collections.abc import Sequence

from babel import Locale

from shopclerk.agent.builtin.formatting import paragraphs
from shopclerk.agent.builtin.slots import Slots
from shopclerk.agent.turn import Reply
from shopclerk.models.knowledge import TITLE_SEPARATOR, Passage
from shopclerk.models.profiles import FactKey
from shopclerk.rag.destinations import terms_for
from shopclerk.rag.places import places_in
from shopclerk.rag.sentences import starts_with_yes_or_no
from shopclerk.text.translator import Translator
from shopclerk.tools.knowledge import search_knowledge_base


def policy(slots: Slots) -> Reply:
    turn = slots.turn
    passages = turn.use(search_knowledge_base, {"query": slots.opening}).passages
    is_detailed = turn.profile.get(FactKey.ANSWER_LENGTH) == "detailed"
    if reply := quote(passages, slots.opening, turn.call.translator, is_detailed=is_detailed):
        return reply
    raise slots.offer_staff(slots.say("talk.unknown"))


def quote(
    passages: Sequence[Passage], question: str, translator: Translator, *, is_detailed: bool = False
) -> Reply | None:
    """A search's answer or its nearest passage, with the title. `None` if it found neither.

    A detailed answer adds the next passage from the same document.
    """
    if not passages or passages[0].verdict == "related":
        return None
    best, places = passages[0], places_in(question)
    more = [each for each in passages[1:] if each.source == best.source and best.is_answer]
    chosen = [best, *more[:1]] if is_detailed else [best]
    narrowed = [each.but(text=terms_for(places, each.title, each.text).text) for each in chosen]
    if not narrowed[0].text:
        return None
    quoted = tuple(each for each in narrowed if each.text)
    say = translator.say
    doubt = "" if best.is_answer else say("talk.closest")
    language = Locale(translator.language).languages.get(best.language)
    is_foreign = language and best.language != translator.language
    note = say("talk.other_language", language=language) if is_foreign else ""
    sources = (say("talk.source", title=each.title) for each in quoted)
    text = paragraphs(translator.sentences([doubt, note]), *map(_worded, quoted), *sources)
    return Reply(text, sources=quoted)


def _worded(passage: Passage) -> str:
    """A yes or a no is true only of the question that the document asks."""
    if not starts_with_yes_or_no(passage.text):
        return passage.text
    return paragraphs(passage.title.rpartition(TITLE_SEPARATOR)[-1], passage.text)
