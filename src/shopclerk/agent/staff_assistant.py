"""What the agent does for staff: a hand-off's briefing, and a draft of their reply."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest

from loguru import logger
from pydantic import Field

from shopclerk.agent.builtin.formatting import ResultFormatter, paragraphs
from shopclerk.agent.loading import load_turn
from shopclerk.agent.memory.jobs import SUMMARY_LENGTH, transcript
from shopclerk.agent.model.prompting import as_json, reply_language
from shopclerk.agent.reply_check import check_reply
from shopclerk.agent.turn import Turn
from shopclerk.agent.understanding.understanding import Understanding
from shopclerk.data import prompt
from shopclerk.llm.faults import ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.llm.usage import spent_on
from shopclerk.models.caller import SHOPCLERK, Caller
from shopclerk.models.conversations import IncomingMessage, Message, MessageText
from shopclerk.models.errors import Busy, NotFound
from shopclerk.models.hand_offs import HandOffCause
from shopclerk.models.inbox import InboxThread
from shopclerk.models.intent import Intent, Topic
from shopclerk.models.notifications import Job
from shopclerk.models.profiles import FactKey
from shopclerk.models.value import Value
from shopclerk.services.container import Services
from shopclerk.tools.knowledge import search_knowledge_base
from shopclerk.tools.orders import query_order_status

MESSAGES_READ = 20


class _CustomerWants(Value):
    wants: str = Field(min_length=1)


class _Draft(Value):
    reply: MessageText


class StaffAssistant:
    def __init__(
        self,
        services: Services,
        understanding: Understanding,
        provider: Provider | None,
        timeout: float,
    ) -> None:
        self._services = services
        self._understanding = understanding
        self._provider = provider
        self._timeout = timeout

    async def brief(self, job: Job) -> None:
        """The job's handler. Staff are waited for, so a model gets one try."""
        inbox, hand_off_id = self._services.inbox, job.subject.partition("-")[0]
        hand_off = await asyncio.to_thread(inbox.hand_off, hand_off_id)
        if hand_off is None:
            return
        conversation_id = hand_off.conversation_id
        with suppress(NotFound):
            # The turn that called staff may not be stored yet.
            with suppress(Busy):
                async with self._services.turns.lease(SHOPCLERK, conversation_id, self._timeout):
                    pass
            thread = await asyncio.to_thread(
                inbox.thread, SHOPCLERK, conversation_id, MESSAGES_READ
            )
            briefing = thread.briefing
            if self._provider:
                try:
                    summary = await self._provider.ask_for_json(
                        prompt("brief"), transcript(thread.messages), _CustomerWants
                    )
                    wants = " ".join(summary.wants.replace("\x00", "").split())[:SUMMARY_LENGTH]
                    briefing = briefing.but(wants=wants, by_model=True)
                except ModelFailed as failure:
                    logger.warning("The briefing comes from the record: {}", failure)
            await asyncio.to_thread(inbox.send_briefing, job.subject, hand_off_id, briefing)

    async def draft(self, caller: Caller, conversation_id: str) -> str:
        """In the customer's language, from look-ups alone. Nothing is stored or sent."""
        thread = await asyncio.to_thread(
            self._services.inbox.thread, caller, conversation_id, MESSAGES_READ
        )
        turn = await asyncio.to_thread(self._look_into, caller, thread)
        if self._provider:
            context = {
                "reply_in": reply_language(turn),
                "conversation": transcript(thread.messages),
                "records": [step.result for step in turn.steps],
            }
            with spent_on("draft"), suppress(ModelFailed):
                draft = await self._provider.ask_for_json(prompt("draft"), as_json(context), _Draft)
                if not await check_reply(self._provider, turn, draft.reply):
                    return draft.reply
        return _from_the_record(turn, thread)

    def _look_into(self, caller: Caller, thread: InboxThread) -> Turn:
        """The customer's last real request, as a turn that has made its look-ups."""
        services, conversation_id = self._services, thread.conversation_id
        shopper = Caller.behind(
            services.conversations.get(caller, conversation_id).owner, conversation_id
        )
        request = IncomingMessage(message=_last_request(thread.messages) or "…")
        turn = load_turn(services, self._understanding, shopper, conversation_id, request)
        known = [turn.dialogue.order_id, thread.ticket.order_id if thread.ticket else None]
        orders = services.orders.recognise(shopper, [*turn.text.numbers, *filter(None, known)])
        if orders and turn.route.topic is not Topic.POLICY:
            turn.use(query_order_status, {"order_id": orders[0].order_id})
        if services.knowledge.answers(turn.text.raw):
            turn.use(search_knowledge_base, {"query": turn.text.raw, "k": 2})
        return turn


def _last_request(messages: Sequence[Message]) -> str | None:
    """Not the call for a person, if something came before it."""
    said, requests = [], []
    for message, reply in zip_longest(messages, messages[1:]):
        if message.role == "user":
            said.append(message.text)
            intent = reply and reply.workings and reply.workings.intent
            if intent not in (Intent.HUMAN, Intent.SMALL_TALK):
                requests.append(message.text)
    return next(reversed(requests or said), None)


def _from_the_record(turn: Turn, thread: InboxThread) -> str:
    translator, formatter = turn.call.translator, ResultFormatter(turn)
    name = turn.profile.get(FactKey.NAME) or (
        thread.who if thread.who != thread.customer_id and thread.customer_id else None
    )
    is_grave = thread.ticket is not None and thread.ticket.priority.is_grave
    opening = [
        translator.say("draft.hello_by_name", name=name) if name else translator.say("draft.hello"),
        translator.say("draft.sorry") if is_grave or thread.intent is Intent.COMPLAINT else "",
    ]
    has_written = any(message.role == "staff" for message in thread.messages)
    findings = [
        *map(formatter.describe, turn.results),
        *(found.passages[0].text for found in turn.searches if found.passages),
    ]
    wants_a_decision = is_grave or (
        thread.hand_off and thread.hand_off.cause is HandOffCause.EXCEPTION
    )
    is_answered = any(findings) and not wants_a_decision
    closing = translator.say("draft.more" if is_answered else "draft.tell_me")
    return paragraphs("" if has_written else translator.sentences(opening), *findings, closing)
