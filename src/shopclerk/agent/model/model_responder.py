"""Answers a customer when there is a model. The model leads, and code does what only code may."""

from asyncio import to_thread
from dataclasses import replace

from loguru import logger

from shopclerk.agent.builtin.formatting import paragraphs
from shopclerk.agent.builtin.responder import Responder
from shopclerk.agent.model.findings import what_was_done, what_was_found
from shopclerk.agent.model.model_loop import CustomerRun, ModelLoop
from shopclerk.agent.recording import HIDDEN
from shopclerk.agent.shortcuts import is_for_code, is_proving, is_shortcut
from shopclerk.agent.turn import Reply, Turn
from shopclerk.agent.understanding.understanding import Understanding
from shopclerk.llm.faults import ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.models.conversations import Mode
from shopclerk.models.intent import Route, Topic
from shopclerk.settings import Settings, ShopConfig


class ModelResponder:
    def __init__(
        self,
        provider: Provider,
        builtin: Responder,
        understanding: Understanding,
        config: ShopConfig,
        settings: Settings,
    ) -> None:
        self._loop = ModelLoop(provider, config)
        self._builtin = builtin
        self._understanding = understanding
        self._settings = settings

    async def answer(self, turn: Turn) -> Reply:
        if is_for_code(turn) or (self._settings.shortcuts and is_shortcut(turn)):
            return await self._by_code(turn)
        if reply := await self._by_model(turn):
            return reply
        turn.steps, turn.results = [], []
        return replace(await to_thread(self._builtin.answer, turn), fell_back=True)

    async def _by_code(self, turn: Turn) -> Reply:
        """Once a preview or a guest's proof is settled, the model takes up what was put off."""
        later = turn.dialogue.later
        turn.dialogue = turn.dialogue.but(later=())
        reply = await to_thread(self._builtin.answer, turn)
        is_proved = turn.is_secret and not reply.question
        if not later or turn.has_handed_off:
            return reply
        if not (reply.settled or is_proved):
            return replace(reply, later=later if reply.proposal or reply.question else ())
        rest = replace(
            turn,
            text=turn.text.but(HIDDEN if turn.is_secret else turn.text.raw),
            route=Route(topic=Topic.UNCLEAR, confidence=0),
            dialogue=turn.dialogue.but(task=None, later=later),
            last_proposal=reply.settled,
        )
        more = await self._by_model(rest) or await to_thread(self._fall_back, rest)
        return replace(
            more,
            text=paragraphs(reply.text if reply.settled else "", more.text),
            intent=more.intent or reply.intent,
            settled=reply.settled,
        )

    async def _by_model(self, turn: Turn) -> Reply | None:
        """`None` when the provider gave no answer at all."""
        run, has_failed = CustomerRun(turn, self._understanding, self._settings), False
        try:
            text = await self._loop.verified_text(turn, run)
        except ModelFailed as failure:
            logger.warning("Code answers in the model's place: {}", failure)
            if not run.has_answered:
                return None
            text, has_failed = "", True
        if run.needs_proof:
            return await to_thread(self._ask_for_proof, turn)
        if turn.has_proposed or turn.has_handed_off:
            reply = await to_thread(what_was_done, turn, text, run.later or _still_waiting(turn))
            if has_failed:
                reply = reply.along_with(turn.call.translator.say("talk.unanswered"))
            return replace(reply, mode=Mode.MODEL, fell_back=has_failed)
        if has_failed:
            reply = await to_thread(self._fall_back, turn)
        else:
            reply = Reply(text, mode=Mode.MODEL, sources=turn.passages)
        if is_proving(turn):
            return replace(reply, task=turn.dialogue.task, later=turn.dialogue.later)
        return replace(reply, later=turn.dialogue.later if turn.open_proposal else ())

    def _ask_for_proof(self, turn: Turn) -> Reply:
        """The built-in responder is asked for the order's status, which begins the proof.

        It is given only what the guest has written, since a model may make up a number.
        """
        earlier = (turn.text.but(each.text) for each in turn.history if each.role == "user")
        said = [*earlier, turn.text]
        asked_for = str(turn.steps[-1].arguments)
        numbers = [n for each in said for n in each.numbers if n.lstrip("#") in asked_for]
        emails = [each.email for each in said if each.email]
        request = replace(
            turn,
            text=turn.text.but(" ".join([*(numbers or turn.text.numbers)[:1], *emails[-1:]])),
            route=Route(topic=Topic.TRACK_ORDER, confidence=1, plain=True),
            dialogue=turn.dialogue.at_rest(),
            last_proposal=None,
        )
        reply = self._builtin.answer(request)
        later = turn.dialogue.later or (turn.text.raw,)
        return replace(reply, intent=None, later=later)

    def _fall_back(self, turn: Turn) -> Reply:
        return replace(what_was_found(turn, self._understanding), fell_back=True)


def _still_waiting(turn: Turn) -> tuple[str, ...]:
    """A corrected preview keeps the requests that waited for the first."""
    old, new = turn.open_proposal, turn.new_proposal
    is_correction = old and new and (old.kind, old.order_id) == (new.kind, new.order_id)
    return turn.dialogue.later if is_correction else ()
