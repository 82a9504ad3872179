"""One turn: load, route, answer, store."""

import time
from asyncio import to_thread
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from loguru import logger

from shopclerk.agent.builtin.dialogue_acts import ABOUT_AN_ORDER, is_plain_request, needs_builtin
from shopclerk.agent.builtin.formatting import ResultFormatter
from shopclerk.agent.builtin.responder import Responder
from shopclerk.agent.escalation import Escalation
from shopclerk.agent.loading import load_turn
from shopclerk.agent.recording import record_metrics, turn_record
from shopclerk.agent.tool_use import Listener
from shopclerk.agent.turn import PromisedStaff, Reply, Turn
from shopclerk.agent.understanding.understanding import Understanding
from shopclerk.llm.faults import ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Answer, IdempotentRequest, IncomingMessage, Mode
from shopclerk.services.container import Services
from shopclerk.settings import Settings

if TYPE_CHECKING:
    from shopclerk.agent.model.model_loop import ModelLoop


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
        self._load = partial(load_turn, services, understanding)
        self._responder = responder
        self._escalation = Escalation(understanding.alarms)
        self._provider = provider
        self._settings = settings

    def warm(self) -> None:
        self._understanding.warm()

    async def respond(
        self,
        caller: Caller,
        conversation_id: str,
        incoming: IncomingMessage,
        listener: Listener | None = None,
        attempt: IdempotentRequest | None = None,
    ) -> Answer:
        began, caller = time.perf_counter(), caller.in_chat(conversation_id)
        turns, timeout = self._services.turns, self._settings.turn_timeout
        async with turns.lease(caller, conversation_id, timeout) as lease:
            if attempt and (first := await to_thread(turns.earlier_answer, caller, attempt)):
                return first
            turn = await to_thread(self._load, caller, conversation_id, incoming, listener)
            reply = await to_thread(self._without_model, turn) or await self._by_model(turn)
            record = turn_record(
                turn, _with_staleness_note(turn, reply), has_model=self._provider is not None
            )
            answer = await to_thread(turns.store, caller, lease, record, attempt)
        if listener and answer.mode is Mode.BUILTIN:
            listener(answer.reply)
        record_metrics(self._services.meter, turn, reply, answer, time.perf_counter() - began)
        return answer

    def _without_model(self, turn: Turn) -> Reply | None:
        """`None` when the message is one for the model."""
        if reply := self._escalation.at_once(turn):
            return reply
        is_shortcut = self._settings.shortcuts and is_plain_request(turn)
        if self.model_loop is None or is_shortcut or needs_builtin(turn):
            return self._escalation.after(turn, self._responder.answer(turn))
        return None

    async def _by_model(self, turn: Turn) -> Reply:
        assert self.model_loop
        try:
            said = await self.model_loop.answer(turn)
        except ModelFailed as failure:
            reply = await to_thread(self._fall_back, turn, failure)
        else:
            # After a proposal or a hand-off, code writes the whole reply: people rely on it.
            reply = said or replace(
                await to_thread(self._responder.stand_in, turn), mode=Mode.MODEL
            )
        return await to_thread(self._escalation.after, turn, reply)

    def _fall_back(self, turn: Turn, failure: ModelFailed) -> Reply:
        if isinstance(failure, PromisedStaff) and (kept := self._escalation.keep_promise(turn)):
            return replace(kept, mode=Mode.MODEL)
        logger.warning("The built-in responder takes over: {}", failure)
        return replace(self._responder.stand_in(turn), fell_back=True)

    @cached_property
    def model_loop(self) -> "ModelLoop | None":
        """LangChain takes seconds to import, which a shop with no model need not wait for."""
        if self._provider is None:
            return None
        from shopclerk.agent.model.model_loop import ModelLoop

        return ModelLoop(self._provider, self._services.config, self._settings)


def _with_staleness_note(turn: Turn, reply: Reply) -> Reply:
    """Says how old the shop's data is, if that matters."""
    age = ResultFormatter(turn).age(turn.results)
    if not age or (reply.mode is Mode.BUILTIN and turn.intent_of(reply) not in ABOUT_AN_ORDER):
        return reply
    return reply.along_with(age)
