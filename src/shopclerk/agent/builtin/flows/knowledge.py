"""The flow that answers from the shop's documents."""

from shopclerk.agent.builtin.formatting import paragraphs
from shopclerk.agent.builtin.slots import Slots
from shopclerk.agent.turn import Reply
from shopclerk.models.profiles import FactKey
from shopclerk.rag.ranking import CLEAR
from shopclerk.tools.knowledge import search_knowledge_base


def policy(slots: Slots) -> Reply:
    passages = slots.turn.use(search_knowledge_base, {"query": slots.opening}).passages
    if not passages:
        raise slots.offer_staff(slots.say("talk.unknown"))
    quoted = passages[: 2 if slots.turn.profile.get(FactKey.ANSWER_LENGTH) == "detailed" else 1]
    sources = (slots.say("talk.source", title=each.title, source=each.source) for each in quoted)
    doubt = "" if passages[0].score >= CLEAR else slots.say("talk.closest")
    return Reply(paragraphs(doubt, *(each.text for each in quoted), *sources), sources=quoted)
