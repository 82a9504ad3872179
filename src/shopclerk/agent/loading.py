"""Gathers what a turn works with, and reads its message."""

from contextlib import suppress

from shopclerk.agent.builtin.flows.guest_proof import CODE
from shopclerk.agent.memory.dialogue import facts_just_stated, facts_stated, is_wholly_a_correction
from shopclerk.agent.memory.extraction import is_a_correction
from shopclerk.agent.memory.jobs import HISTORY_MESSAGES
from shopclerk.agent.tool_use import Listener
from shopclerk.agent.turn import Turn
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.agent.understanding.understanding import NO_REQUEST, Understanding
from shopclerk.models.actions import Stage
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Dialogue, IncomingMessage, Message
from shopclerk.models.errors import NotFound
from shopclerk.models.hand_offs import HandOffStatus
from shopclerk.models.intent import Route, Topic
from shopclerk.models.masking.secrets import mask_secrets
from shopclerk.models.profiles import Fact, Profile, Statement
from shopclerk.models.proposals import Proposal
from shopclerk.services.container import Services
from shopclerk.services.conversations.conversations import RecentHistory
from shopclerk.tools.definition import Call

ABOUT_MEMORY = (Topic.FORGET_PROFILE, Topic.RECALL_PROFILE)
"""A message such as "forget that I like DHL" must not teach the very fact again."""


def load_turn(
    services: Services,
    understanding: Understanding,
    caller: Caller,
    conversation_id: str,
    incoming: IncomingMessage,
    listener: Listener | None = None,
) -> Turn:
    conversation, history, hand_off = _recall(services, caller, conversation_id)
    dialogue = conversation.dialogue
    incoming = _without_secrets(services, caller, incoming, dialogue, history)
    profile = services.profiles.stated(caller) if caller.customer_id else Profile(enabled=False)
    stated = facts_stated(incoming.message, history)
    text, route = understanding.read(caller, incoming, dialogue, _as_stated(profile, stated))
    if _corrects_a_fact(text, route, history):
        route = route.but(topic=Topic.STATE_PREFERENCE, confidence=1.0, choices=())
    is_remembered = profile.enabled and route.topic not in ABOUT_MEMORY
    proposal = _last_proposal(services, caller, dialogue)
    if proposal and proposal.status is not Stage.PROPOSED:
        dialogue = dialogue.but(task=None)
    return Turn(
        call=Call(services, caller, text.language, conversation.id),
        text=text,
        address=incoming.address,
        route=route,
        cause=understanding.alarms.cause(text.raw, text.language),
        conversation=conversation,
        dialogue=dialogue,
        hand_off=hand_off,
        last_proposal=proposal,
        profile=profile,
        stated=stated if is_remembered else (),
        history=history,
        listener=listener,
    )


def _recall(services: Services, caller: Caller, conversation_id: str) -> RecentHistory:
    recalled = services.conversations.recall(caller, conversation_id, HISTORY_MESSAGES)
    if not (recalled.hand_off and recalled.hand_off.status is HandOffStatus.CLAIMED):
        return recalled
    # This ends a claim that staff have let lie, which changes the conversation.
    services.hand_offs.latest(caller, conversation_id)
    return services.conversations.recall(caller, conversation_id, HISTORY_MESSAGES)


def _without_secrets(
    services: Services,
    caller: Caller,
    incoming: IncomingMessage,
    dialogue: Dialogue,
    history: list[Message],
) -> IncomingMessage:
    awaits_code = dialogue.question is not None and dialogue.question.slot == "guest_code"

    def is_known(number: str) -> bool:
        # A guest may call the code a password. It has to be read, and is hidden when it is stored.
        is_code = awaits_code and CODE.fullmatch(number)
        return bool(is_code or services.orders.recognise(caller, [number]))

    previous = next((each.text for each in reversed(history) if each.role == "user"), "")
    return incoming.but(message=mask_secrets(incoming.message, is_known, previous))


def _as_stated(profile: Profile, stated: tuple[Statement, ...]) -> Profile:
    """So that the reply to "sorry, I meant French" is in French already."""
    newer = (Fact(key=each.key, value=each.value) for each in stated if each.value)
    return profile.but(facts=(*newer, *profile.facts))


def _corrects_a_fact(text: ParsedMessage, route: Route, history: list[Message]) -> bool:
    """The router sees one message, and takes "no wait, L" for giving up, or for an exchange."""
    if is_wholly_a_correction(text.raw, history):
        return True
    asks_nothing = route.topic.intent in NO_REQUEST or route.topic is Topic.FORGET_PROFILE
    if not asks_nothing or text.is_question or text.has("forget"):
        return False
    return is_a_correction(text.raw) and bool(facts_just_stated(history))


def _last_proposal(services: Services, caller: Caller, dialogue: Dialogue) -> Proposal | None:
    # A guest's proof can run out, and the proposal is then no longer theirs.
    with suppress(NotFound):
        if dialogue.proposal_id:
            return services.proposals.get(caller, dialogue.proposal_id)
    return None
