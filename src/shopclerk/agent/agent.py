"""One turn: load, route, answer, store."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from loguru import logger

from shopclerk.agent.builtin.moves import finds_plain, must_answer
from shopclerk.agent.builtin.responder import Responder
from shopclerk.agent.memory import DISTIL, HISTORY_MESSAGES, SUMMARISE, is_over_budget
from shopclerk.agent.noticing import may_hold_facts
from shopclerk.agent.turn import Listener, Reply, Turn
from shopclerk.agent.understanding import Understanding
from shopclerk.llm.faults import ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.models.action import Proposal, Stage
from shopclerk.models.caller import Caller
from shopclerk.models.cards import mask_cards
from shopclerk.models.conversation import Answer, Conversation, Dialogue, Mode, Utterance, Workings
from shopclerk.models.errors import NotFound
from shopclerk.models.intent import Intent, Topic
from shopclerk.models.profile import Profile
from shopclerk.services.bundle import Services
from shopclerk.settings import Settings
from shopclerk.tools.definition import Call

if TYPE_CHECKING:
    from shopclerk.agent.model_loop import ModelLoop

HIDDEN = "••••••"


class Agent:
    def __init__(
        self,
        services: Services,
        understanding: Understanding,
        responder: Responder,
        provider: Provider | None,
        settings: Settings,
    ) -> None:
        self._services = services
        self._understanding = understanding
        self._responder = responder
        self._provider = provider
        self._settings = settings

    def warm(self) -> None:
        self._understanding.warm()
        _ = self._model_loop

    async def respond(
        self,
        caller: Caller,
        conversation_id: str,
        utterance: Utterance,
        listener: Listener | None = None,
    ) -> Answer:
        caller = caller.in_chat(conversation_id)
        conversations = self._services.conversations
        async with conversations.floor(caller, conversation_id, self._settings.turn_timeout):
            conversation = await asyncio.to_thread(conversations.get, caller, conversation_id)
            turn = await asyncio.to_thread(self._load, caller, conversation, utterance, listener)
            reply = await self._answer(turn)
            answer = await asyncio.to_thread(self._store, conversation, turn, reply)
        if listener and reply.mode is not Mode.MODEL:
            listener(reply.text)
        return answer

    def _without_cards(self, caller: Caller, utterance: Utterance) -> Utterance:
        def is_theirs(number: str) -> bool:
            return bool(self._services.orders.recognise(caller, [number]))

        return utterance.but(message=mask_cards(utterance.message, is_theirs))

    def _load(
        self,
        caller: Caller,
        conversation: Conversation,
        utterance: Utterance,
        listener: Listener | None,
    ) -> Turn:
        services, dialogue = self._services, conversation.dialogue
        utterance = self._without_cards(caller, utterance)
        profile = services.profiles.stated(caller) if caller.customer_id else Profile(enabled=False)
        text, route = self._understanding.read(caller, utterance, dialogue, profile)
        proposal = self._last_proposal(caller, dialogue)
        if proposal and proposal.status is not Stage.PROPOSED:
            dialogue = dialogue.but(task=None)
        after = conversation.summarised_through
        return Turn(
            call=Call(services, caller, text.language, conversation.id),
            text=text,
            address=utterance.address,
            route=route,
            dialogue=dialogue,
            last_proposal=proposal,
            profile=profile,
            summary=conversation.summary,
            history=services.conversations.messages(
                caller, conversation.id, HISTORY_MESSAGES, after
            ),
            listener=listener,
        )

    def _last_proposal(self, caller: Caller, dialogue: Dialogue) -> Proposal | None:
        # A guest's proof can run out, and the proposal is then no longer theirs.
        with suppress(NotFound):
            if dialogue.proposal_id:
                return self._services.proposals.get(caller, dialogue.proposal_id)
        return None

    async def _answer(self, turn: Turn) -> Reply:
        responder = self._responder
        loop = await asyncio.to_thread(lambda: self._model_loop)
        is_shortcut = self._settings.shortcuts and finds_plain(turn)
        if loop is None or is_shortcut or must_answer(turn):
            return await asyncio.to_thread(responder.answer, turn)
        try:
            reply = await loop.answer(turn)
        except ModelFailed as failure:
            logger.warning("The built-in responder takes over: {}", failure)
            return replace(await asyncio.to_thread(responder.stand_in, turn), fell_back=True)
        # Once there is a proposal, code writes the whole reply: it is what a yes agrees to.
        return reply or replace(await asyncio.to_thread(responder.stand_in, turn), mode=Mode.MODEL)

    def _store(self, conversation: Conversation, turn: Turn, reply: Reply) -> Answer:
        workings = Workings(
            intent=reply.intent or turn.route.topic.intent,
            mode=reply.mode,
            used_tools=tuple(turn.steps),
            sources=reply.sources,
            pending_action=reply.proposal,
            choices=reply.choices,
            form=reply.form,
        )
        pending = reply.proposal or reply.settled or (None if reply.task else turn.open_proposal)
        dialogue = Dialogue(
            language=turn.text.language,
            order_id=turn.order_in_focus,
            task=reply.task,
            proposal_id=pending.action_id if pending else None,
            previewed=reply.proposal is not None,
            needs_clear_yes=reply.needs_clear_yes,
            misses=0 if reply.understood else turn.dialogue.misses + 1,
        )
        is_long = self._provider and is_over_budget(turn.history)
        reply_id = self._services.conversations.store_turn(
            conversation.but(dialogue=dialogue),
            HIDDEN if turn.is_secret else turn.text.raw,
            reply.text,
            workings,
            message_jobs=[DISTIL] if _may_teach(turn, workings) else [],
            conversation_jobs=[SUMMARISE] if is_long else [],
        )
        tools = ", ".join(step.name for step in turn.steps) or "no tool"
        logger.info("Answered {} by {} with {}", workings.intent, workings.mode, tools)
        return Answer(
            **dict(workings),
            message="fallback" if reply.fell_back else "success",
            reply=reply.text,
            message_id=reply_id,
            escalated=False,
            conversation_id=conversation.id,
            language=turn.text.language,
        )

    @cached_property
    def _model_loop(self) -> "ModelLoop | None":
        """LangChain takes seconds to import, which a shop with no model need not wait for."""
        if self._provider is None:
            return None
        from shopclerk.agent.model_loop import ModelLoop

        return ModelLoop(self._provider, self._services.config.shop, self._settings.max_model_calls)


def _may_teach(turn: Turn, workings: Workings) -> bool:
    """A message such as "forget that I like DHL" must not teach the very fact again."""
    is_about_memory = turn.route.topic in (Topic.FORGET_PROFILE, Topic.RECALL_PROFILE)
    if not turn.profile.enabled or is_about_memory or workings.intent is Intent.OUT_OF_SCOPE:
        return False
    return turn.route.topic is Topic.STATE_PREFERENCE or may_hold_facts(turn.text.raw)
