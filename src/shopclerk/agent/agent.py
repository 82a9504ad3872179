"""One turn: load, route, answer, store."""

import asyncio
import time
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from loguru import logger

from shopclerk.agent.builtin.moves import finds_plain, must_answer
from shopclerk.agent.builtin.responder import Responder
from shopclerk.agent.checking import CLAIMS_A_HAND_OFF
from shopclerk.agent.escalation import Escalation
from shopclerk.agent.loading import load_turn
from shopclerk.agent.recording import exchange_of, result_of
from shopclerk.agent.tool_use import Listener
from shopclerk.agent.turn import SILENCE, Reply, Turn
from shopclerk.agent.understanding import Understanding
from shopclerk.llm.faults import ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.models.caller import Caller
from shopclerk.models.conversation import Answer, Mode, Utterance, Workings
from shopclerk.services.bundle import Services
from shopclerk.settings import Settings

if TYPE_CHECKING:
    from shopclerk.agent.model_loop import ModelLoop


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
        self._escalation = Escalation(responder, understanding.alarms)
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
        began, caller = time.perf_counter(), caller.in_chat(conversation_id)
        services = self._services
        async with services.conversations.floor(
            caller, conversation_id, self._settings.turn_timeout
        ):
            turn = await asyncio.to_thread(
                load_turn,
                services,
                self._understanding,
                caller,
                conversation_id,
                utterance,
                listener,
            )
            reply = await asyncio.to_thread(self._escalation.at_once, turn)
            if reply is None:
                reply = await self._answer(turn)
                reply = await asyncio.to_thread(self._escalation.after, turn, reply)
            answer = await asyncio.to_thread(self._store, turn, reply)
        if listener and answer.mode is Mode.BUILTIN:
            listener(answer.reply)
        result = result_of(turn, reply) if answer.reply else "silent"
        seconds = time.perf_counter() - began
        services.meter.turn(answer.intent, answer.mode, result, seconds, turn.steps)
        return answer

    async def _answer(self, turn: Turn) -> Reply:
        responder = self._responder
        loop = await asyncio.to_thread(lambda: self._model_loop)
        is_shortcut = self._settings.shortcuts and finds_plain(turn)
        if loop is None or is_shortcut or must_answer(turn):
            return await asyncio.to_thread(responder.answer, turn)
        try:
            reply = await loop.answer(turn)
        except ModelFailed as failure:
            if CLAIMS_A_HAND_OFF in str(failure) and (
                kept := await asyncio.to_thread(self._escalation.keep_promise, turn)
            ):
                return replace(kept, mode=Mode.MODEL)
            logger.warning("The built-in responder takes over: {}", failure)
            return replace(await asyncio.to_thread(responder.stand_in, turn), fell_back=True)
        # After a proposal or a hand-off, code writes the whole reply: it is what people rely on.
        return reply or replace(await asyncio.to_thread(responder.stand_in, turn), mode=Mode.MODEL)

    def _store(self, turn: Turn, reply: Reply) -> Answer:
        exchange = exchange_of(turn, reply, has_model=self._provider is not None)
        conversation_id, workings = turn.conversation.id, exchange.workings
        stored = self._services.conversations.store_turn(
            turn.call.caller, conversation_id, exchange
        )
        if stored.reply_id is None:
            reply, workings = SILENCE, Workings(intent=workings.intent, mode=Mode.HUMAN)
        tools = ", ".join(step.name for step in turn.steps) or "no tool"
        logger.info("Answered {} by {} with {}", workings.intent, workings.mode, tools)
        return Answer(
            **dict(workings),
            message="fallback" if reply.fell_back else "success",
            reply=reply.text,
            message_id=stored.reply_id,
            conversation_id=conversation_id,
            language=turn.text.language,
            escalated=stored.is_escalated,
        )

    @cached_property
    def _model_loop(self) -> "ModelLoop | None":
        """LangChain takes seconds to import, which a shop with no model need not wait for."""
        if self._provider is None:
            return None
        from shopclerk.agent.model_loop import ModelLoop

        return ModelLoop(self._provider, self._services.config.shop, self._settings.max_model_calls)
