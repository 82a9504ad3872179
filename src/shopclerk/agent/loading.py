"""Gathers what a turn works with, and reads its message."""

from contextlib import suppress

from shopclerk.agent.memory import HISTORY_MESSAGES
from shopclerk.agent.tool_use import Listener
from shopclerk.agent.turn import Turn
from shopclerk.agent.understanding import Understanding
from shopclerk.models.action import Proposal, Stage
from shopclerk.models.caller import Caller
from shopclerk.models.cards import mask_cards
from shopclerk.models.conversation import Dialogue, Utterance
from shopclerk.models.errors import NotFound
from shopclerk.models.profile import Profile
from shopclerk.services.bundle import Services
from shopclerk.tools.definition import Call


def load_turn(
    services: Services,
    understanding: Understanding,
    caller: Caller,
    conversation_id: str,
    utterance: Utterance,
    listener: Listener | None = None,
) -> Turn:
    # First, because ending an idle claim changes the conversation.
    hand_off = services.hand_offs.latest(caller, conversation_id)
    conversation = services.conversations.get(caller, conversation_id)
    dialogue, after = conversation.dialogue, conversation.summarised_through
    utterance = _without_cards(services, caller, utterance)
    profile = services.profiles.stated(caller) if caller.customer_id else Profile(enabled=False)
    text, route = understanding.read(caller, utterance, dialogue, profile)
    proposal = _last_proposal(services, caller, dialogue)
    if proposal and proposal.status is not Stage.PROPOSED:
        dialogue = dialogue.but(task=None)
    return Turn(
        call=Call(services, caller, text.language, conversation.id),
        text=text,
        address=utterance.address,
        route=route,
        cause=understanding.alarms.cause(text.raw, text.language),
        conversation=conversation,
        dialogue=dialogue,
        hand_off=hand_off,
        last_proposal=proposal,
        profile=profile,
        history=services.conversations.messages(caller, conversation.id, HISTORY_MESSAGES, after),
        listener=listener,
    )


def _without_cards(services: Services, caller: Caller, utterance: Utterance) -> Utterance:
    def is_theirs(number: str) -> bool:
        return bool(services.orders.recognise(caller, [number]))

    return utterance.but(message=mask_cards(utterance.message, is_theirs))


def _last_proposal(services: Services, caller: Caller, dialogue: Dialogue) -> Proposal | None:
    # A guest's proof can run out, and the proposal is then no longer theirs.
    with suppress(NotFound):
        if dialogue.proposal_id:
            return services.proposals.get(caller, dialogue.proposal_id)
    return None
