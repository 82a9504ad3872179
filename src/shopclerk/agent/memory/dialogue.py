"""What a customer's message states, given the messages before it.

The reply and the job that stores the facts both read it from here, so they cannot disagree.
"""

from collections.abc import Sequence

from shopclerk.agent.memory.extraction import (
    corrections,
    extract_facts,
    has_words,
    is_number,
    only_corrects,
)
from shopclerk.models.conversations import Message
from shopclerk.models.intent import Intent
from shopclerk.models.profiles import Statement

MESSAGES_CONSIDERED = 8


def facts_stated(message: str, history: Sequence[Message]) -> tuple[Statement, ...]:
    """A correction keeps its key: after a shoe size, "sorry, I wear a 10" is no clothing size."""
    before = facts_just_stated(history) if has_words("corrects", message) else ()
    if before and not _only_took_note(history[-1]):
        # "Sorry, 3" is likelier to be about whatever else the reply spoke of.
        before = tuple(each for each in before if not is_number(each))
    corrected = corrections(message, before)
    others = (
        each
        for each in extract_facts(message)
        if not any(each.key is new.key or each.value == new.value for new in corrected)
    )
    return tuple(each for each in (*corrected, *others) if each.may_be_kept(message))


def facts_just_stated(history: Sequence[Message]) -> tuple[Statement, ...]:
    """What a correction would correct. Small talk in between does not close the subject."""
    recent = history[-MESSAGES_CONSIDERED:]
    for place, message in reversed(list(enumerate(recent))):
        if message.role == "user":
            stated = facts_stated(message.text, recent[:place])
            if stated or not any(map(_is_small_talk, recent[place + 1 : place + 2])):
                return stated
    return ()


def is_wholly_a_correction(message: str, history: Sequence[Message]) -> bool:
    """Of a fact that the reply before did no more than note."""
    if not (history and _only_took_note(history[-1]) and has_words("corrects", message)):
        return False
    corrected = corrections(message, facts_just_stated(history))
    return any(only_corrects(message, each.key) for each in corrected)


def _is_small_talk(reply: Message) -> bool:
    return reply.workings is not None and reply.workings.intent is Intent.SMALL_TALK


def _only_took_note(reply: Message) -> bool:
    details = reply.workings
    if details is None or details.choices or details.pending_action:
        return False
    return details.intent in (Intent.PROFILE, Intent.SMALL_TALK)
