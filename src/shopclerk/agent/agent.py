"""One turn: load, route, answer, store."""

import time
from asyncio import to_thread
from functools import cached_property, partial
from typing import TYPE_CHECKING

from shopclerk.agent.builtin.dialogue_acts import ABOUT_AN_ORDER
from shopclerk.agent.builtin.formatting import ResultFormatter
from shopclerk.agent.builtin.responder import Responder
from shopclerk.agent.escalation import Escalation
from shopclerk.agent.loading import load_turn
from shopclerk.agent.recording import record_metrics, turn_record
from shopclerk.agent.tool_use import Listener
from shopclerk.agent.turn import Reply, Turn
from shopclerk.agent.understanding.understanding import Understanding
from shopclerk.llm.provider import Provider
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Answer, IdempotentRequest, IncomingMessage, Mode
from shopclerk.services.container import Services
from shopclerk.settings import Settings

if TYPE_CHECKING:
    from shopclerk.agent.model.model_responder import ModelResponder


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
            reply = await self._answer(turn)
            record = turn_record(
                turn, _with_staleness_note(turn, reply), has_model=self._provider is not None
            )
            answer = await to_thread(turns.store, caller, lease, record, attempt)
        if listener and answer.reply:
            listener(answer.reply)
        record_metrics(self._services.meter, turn, reply, answer, time.perf_counter() - began)
        return answer

    async def _answer(self, turn: Turn) -> Reply:
        if reply := await to_thread(self._escalation.at_once, turn):
            return reply
        if self.model_responder:
            reply = await self.model_responder.answer(turn)
        else:
            reply = await to_thread(self._responder.answer, turn)
        return await to_thread(self._escalation.after, turn, reply)

    @cached_property
    def model_responder(self) -> "ModelResponder | None":
        """LangChain takes seconds to import, which a shop with no model need not wait for."""
        if self._provider is None:
            return None
        from shopclerk.agent.model.model_responder import ModelResponder

        config = self._services.config
        return ModelResponder(
            self._provider, self._responder, self._understanding, config, self._settings
        )


def _with_staleness_note(turn: Turn, reply: Reply) -> Reply:
    """Says how old the shop's data is, if that matters."""
    age = ResultFormatter(turn).age(turn.results)
    if not age or (reply.mode is Mode.BUILTIN and turn.intent_of(reply) not in ABOUT_AN_ORDER):
        return reply
    return reply.along_with(age)
