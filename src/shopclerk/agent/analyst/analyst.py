"""One of the analyst's turns: load, route, answer, store."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from loguru import logger

from shopclerk.agent.analyst import profile
from shopclerk.agent.analyst.dataset_choice import named_dataset
from shopclerk.agent.analyst.parser.follow_ups import follows_on
from shopclerk.agent.analyst.parser.lexicon import Lexicon
from shopclerk.agent.analyst.parser.parsing import ParsedQuestion, read
from shopclerk.agent.analyst.parser.periods import Period
from shopclerk.agent.analyst.parser.vocabulary import say, table
from shopclerk.agent.analyst.responder import AnalystResponder, BuiltinAnswer, suggestion_verdict
from shopclerk.agent.analyst.routing import AnalystRoute, AnalystRouter
from shopclerk.agent.analyst.session import MAX_STEPS, AnalystQuestion, SessionState
from shopclerk.agent.memory.jobs import HISTORY_MESSAGES, SUMMARISE, is_over_budget
from shopclerk.agent.tool_use import Listener
from shopclerk.analytics.snapshot import Snapshot
from shopclerk.llm.faults import ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Dialogue, Mode, ReplyDetails, Step, TurnRecord
from shopclerk.models.datasets import LIVE, Dataset
from shopclerk.models.errors import Forbidden, NotFound
from shopclerk.models.intent import Intent
from shopclerk.models.masking.secrets import mask_secrets
from shopclerk.services.container import Services
from shopclerk.services.conversations.turns import ConversationLease
from shopclerk.services.profiles import profiles
from shopclerk.tools.definition import Call

if TYPE_CHECKING:
    from shopclerk.agent.analyst.model_run import AnalystModel

INTENTS = {
    AnalystRoute.ABOUT_USER: Intent.PROFILE,
    AnalystRoute.SMALL_TALK: Intent.SMALL_TALK,
    AnalystRoute.OUT_OF_SCOPE: Intent.OUT_OF_SCOPE,
}

IndexWaiter = Callable[[Dataset], object]
"""Returns once the data set can be searched, or the user will wait no longer."""


@dataclass(frozen=True)
class AnalystAnswer:
    text: str
    route: AnalystRoute
    steps: tuple[Step, ...]


class Analyst:
    def __init__(
        self,
        services: Services,
        router: AnalystRouter,
        provider: Provider | None,
        timeout: float,
    ) -> None:
        self._services = services
        self._router = router
        self._provider = provider
        self._timeout = timeout
        self._lexicons: dict[str, Lexicon] = {}

    async def respond(
        self,
        caller: Caller,
        conversation_id: str,
        said: str,
        *,
        dataset: str | None = None,
        listener: Listener | None = None,
        wait_for_index: IndexWaiter | None = None,
    ) -> AnalystAnswer:
        """The listener hears the route, and then each step. A data set holds for the session."""
        if not caller.is_analyst:
            raise Forbidden("The analyst is for staff.")
        services, said = self._services, mask_secrets(said)
        async with services.turns.lease(caller, conversation_id, self._timeout) as lease:
            removal = await asyncio.to_thread(services.datasets.live.last_removal)
            load = partial(self._load, caller, conversation_id, said, dataset, listener)
            question = await asyncio.to_thread(load)
            is_for_model = self._provider is not None and not _is_unmistakable(question)
            is_about_data = question.route is AnalystRoute.STRUCTURED
            route = (
                AnalystRoute.OPEN_ENDED if is_for_model and not is_about_data else question.route
            )
            if listener:
                listener(route)
            wait = wait_for_index and partial(wait_for_index, question.dataset)
            answer, mode = await self._answer(AnalystResponder(question, wait), is_for_model)
            if mode is Mode.MODEL:
                question.route = route
            return await asyncio.to_thread(self._store, lease, question, answer, mode, removal)

    def _load(
        self,
        caller: Caller,
        conversation_id: str,
        said: str,
        dataset: str | None,
        listener: Listener | None,
    ) -> AnalystQuestion:
        services = self._services
        recalled = services.conversations.recall(caller, conversation_id, HISTORY_MESSAGES)
        conversation = recalled.conversation
        if conversation.owner != caller.owner:
            raise NotFound("session", conversation_id)
        state = SessionState.model_validate(conversation.dialogue.inquiry or {})
        names = services.datasets.names(caller)
        statements, rest = profile.split_statements(said)
        named, rest = named_dataset(rest, names)
        name = named or dataset or (state.chosen if state.chosen in names else None)
        lexicon = self._lexicon(services.datasets.open(caller, name))
        if state.dataset != lexicon.dataset.name or not _fits(state, lexicon.dataset):
            state = SessionState(dataset=lexicon.dataset.name)
        call = Call(services, caller, "en", conversation_id)
        today = call.translator.day(services.clock())
        parsed = read(rest, lexicon, today)
        is_blank = not any(map(str.isalnum, rest))
        if is_blank:
            route = AnalystRoute.ABOUT_USER if statements else AnalystRoute.SMALL_TALK
        else:
            route = self._route(rest, parsed, state)
        return AnalystQuestion(
            call=call,
            listener=listener,
            said=said,
            parsed=parsed,
            route=route,
            lexicon=lexicon,
            today=today,
            state=state.but(chosen=name and lexicon.dataset.name),
            conversation=conversation,
            history=recalled.history,
            profile=services.profiles.stated(caller),
            statements=statements,
            only_switches=is_blank and named is not None,
        )

    def _route(self, text: str, parsed: ParsedQuestion, state: SessionState) -> AnalystRoute:
        verdict = suggestion_verdict(text, parsed)
        if verdict in ("yes", "no") or (state.suggestion and verdict):
            return AnalystRoute.SUGGESTION
        if parsed.asks_for_a_sum and len(state.counts) > 1:
            return AnalystRoute.STRUCTURED
        follows = state.last is not None and follows_on(parsed)
        return self._router.route(text, parsed, follows=follows)

    async def _answer(
        self, responder: AnalystResponder, is_for_model: bool
    ) -> tuple[BuiltinAnswer, Mode]:
        question = responder.question
        model = await asyncio.to_thread(lambda: self._model) if is_for_model else None
        if model is None:
            return await asyncio.to_thread(responder.answer), Mode.BUILTIN
        try:
            text = await model.answer(question)
        except ModelFailed as failure:
            logger.info("The built-in analyst takes over: {}", failure)
            said = await asyncio.to_thread(responder.answer)
            warning = say("remark.fell_back", fault=failure.fault)
            return replace(said, text=f"{warning}\n{said.text}"), Mode.BUILTIN
        responder.note_plan()
        return BuiltinAnswer(text or say("talk.stopped", limit=MAX_STEPS)), Mode.MODEL

    def _store(
        self,
        lease: ConversationLease,
        question: AnalystQuestion,
        said: BuiltinAnswer,
        mode: Mode,
        removal: str,
    ) -> AnalystAnswer:
        services, caller, steps = self._services, question.call.caller, tuple(question.steps)
        read_from = [step.result["dataset"] for step in steps if not step.failed]
        names = ", ".join(dict.fromkeys(read_from or [question.dataset.name]))
        source = say(
            "talk.filter" if said.filter else "talk.source", dataset=names, filter=said.filter
        )
        choices = (
            table("replies")["suggest"]["choices"] if question.state.suggestion else said.offers
        )
        intent = INTENTS.get(question.route, Intent.QUESTION)
        is_long = self._provider and is_over_budget(question.history)
        record = TurnRecord(
            said=question.said,
            reply=f"{said.text}\n{source}".replace("\x00", ""),
            workings=ReplyDetails(intent=intent, mode=mode, used_tools=steps, choices=choices),
            dialogue=Dialogue(inquiry=question.state.model_dump(mode="json")),
            conversation_jobs=(SUMMARISE,) if is_long else (),
        )
        conversation_id = lease.conversation_id
        services.turns.store(caller, lease, record)
        if question.statements:
            asked, _ = services.conversations.messages(caller, conversation_id, 2)
            services.profiles.learn(profiles.SourceMessage(caller, asked), question.statements)
        if LIVE in names and services.datasets.live.last_removal() != removal:
            services.datasets.live.withdraw_quotes()
        for step in steps:
            services.meter.tool_call(step.name, "analyst", step.result.get("error"))
        return AnalystAnswer(record.reply, question.route, steps)

    def _lexicon(self, snapshot: Snapshot) -> Lexicon:
        dataset = snapshot.dataset
        known = self._lexicons.get(dataset.name)
        if known is None or known.dataset.version != dataset.version:
            recorded = {column: Period(first, last) for column, first, last in snapshot.days()}
            known = self._lexicons[dataset.name] = Lexicon(dataset, recorded)
        return known

    @cached_property
    def _model(self) -> "AnalystModel | None":
        """LangChain takes seconds to import, which nobody without a model need wait for."""
        if self._provider is None:
            return None
        from shopclerk.agent.analyst.model_run import AnalystModel

        return AnalystModel(self._provider)


def _fits(state: SessionState, dataset: Dataset) -> bool:
    """The data set may have been replaced by one with other columns."""
    plans = [plan for plan in (state.last, state.suggestion) if plan]
    return all(dataset.column(column) for plan in plans for column in plan.columns)


def _is_unmistakable(question: AnalystQuestion) -> bool:
    """What code answers although there is a model: the session's own commands."""
    parsed, said = question.parsed, question.said
    if question.only_switches or parsed.asks_to_forget:
        return question.only_switches or question.route is AnalystRoute.ABOUT_USER
    if question.route is AnalystRoute.ABOUT_USER:
        return not (parsed.action or parsed.conditions or parsed.unknown)
    if question.route is AnalystRoute.SUGGESTION:
        is_reply = question.state.suggestion and suggestion_verdict(said, parsed)
        is_plain = not parsed.unknown or suggestion_verdict(said, parsed) in ("yes", "no")
        return bool(is_reply or "suggest" in parsed.cues) and is_plain
    return False
