"""Which messages code answers although there is a model: only those that it cannot mistake."""

import re
from functools import cache

from shopclerk.agent.builtin.dialogue_acts import answers_preview
from shopclerk.agent.builtin.flows.guest_proof import answers_proof
from shopclerk.agent.builtin.slots import pick
from shopclerk.agent.turn import Turn
from shopclerk.agent.understanding.message import WORD, any_of
from shopclerk.agent.understanding.understanding import SURE
from shopclerk.data import read_toml
from shopclerk.models.conversations import Mode
from shopclerk.models.intent import Topic
from shopclerk.text.characters import unaccented


def is_for_code(turn: Turn) -> bool:
    """What only code can do, or has asked for. No setting gives these to the model."""
    route = turn.route
    return (
        turn.address is not None
        or (answers_preview(turn) and not _follows_models_question(turn))
        or _answers_codes_question(turn)
        or (route.topic is Topic.HUMAN and route.plain and route.confidence >= SURE)
        or _asks_to_forget(turn)
    )


def is_shortcut(turn: Turn) -> bool:
    """Plain thanks, or a bare request for an order's status. A model would add nothing."""
    if turn.route.topic in (Topic.THANKS, Topic.GOODBYE):
        # After "Shall I open a ticket?", "great, thanks" is a yes.
        assent = () if _follows_models_question(turn) else ("assent",)
        return _says_only(turn, ("thanks", "around_thanks", *assent)) and not turn.dialogue.later
    numbers = turn.text.numbers
    is_status = turn.route.topic is Topic.TRACK_ORDER and len(numbers) <= 1
    return is_status and _says_only(turn, ("status", "around_status"), *numbers)


def is_proving(turn: Turn) -> bool:
    """Code has asked a guest for an order's number, its e-mail address or the code."""
    question = turn.dialogue.question
    return question is not None and question.slot.startswith("guest")


def _answers_codes_question(turn: Turn) -> bool:
    question, text = turn.dialogue.question, turn.text
    if question is None:
        return False
    if is_proving(turn) and (text.email or text.numbers or answers_proof(question, text)):
        return True
    is_yes_or_no = text.says_yes() or text.says_no()
    return pick(question, text) is not None or (is_yes_or_no and not _follows_models_question(turn))


def _follows_models_question(turn: Turn) -> bool:
    """A yes then answers that question, and not an older preview."""
    last = turn.history[-1] if turn.history else None
    if not (last and last.workings and last.workings.mode is Mode.MODEL):
        return False
    return not turn.dialogue.previewed and "?" in unaccented(last.text)


def _asks_to_forget(turn: Turn) -> bool:
    """The model has no tool that erases, because an erased fact cannot be had back."""
    if turn.route.topic is Topic.FORGET_PROFILE and turn.route.plain:
        return True
    is_only_that = turn.text.has("forget") and not turn.text.without("forget").content_words
    return is_only_that and bool(turn.keys_just_stated) and not turn.is_awaiting_an_answer


def _says_only(turn: Turn, lists: tuple[str, ...], *numbers: str) -> bool:
    """The message has a word of the first list, and none that is in no list."""
    said = turn.text.folded
    for number in numbers:
        said = said.replace(unaccented(number), " ")
    core, allowed = _patterns(lists, turn.text.language)
    return bool(core.search(said)) and not WORD.search(allowed.sub(" ", said))


@cache
def _patterns(lists: tuple[str, ...], language: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    words = read_toml(f"shortcuts/{language}")
    core = [unaccented(word) for word in words[lists[0]]]
    allowed = [unaccented(word) for name in lists for word in words[name]]
    return re.compile(any_of(core)), re.compile(any_of(allowed))
