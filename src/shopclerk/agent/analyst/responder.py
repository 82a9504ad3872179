"""The analyst's built-in answers. Each takes a question, and updates the session's state."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from babel.lists import format_list

from shopclerk.agent.analyst import declining, profile
from shopclerk.agent.analyst.answering import PlanRunner
from shopclerk.agent.analyst.parser.follow_ups import follows_on, resolve
from shopclerk.agent.analyst.parser.parsing import ParsedQuestion, read
from shopclerk.agent.analyst.parser.plan import Operation, QueryPlan
from shopclerk.agent.analyst.parser.sentence import Doubt
from shopclerk.agent.analyst.parser.vocabulary import say
from shopclerk.agent.analyst.routing import AnalystRoute
from shopclerk.agent.analyst.session import AnalystQuestion
from shopclerk.agent.analyst.suggestions import suggest
from shopclerk.agent.analyst.wording import as_filter, as_question, size_of
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.models.errors import ShopclerkError
from shopclerk.models.profiles import Fact, FactKey
from shopclerk.text.translator import Translator

REMEMBERED_QUESTIONS = 40
REMEMBERED_COUNTS = 3
READING = (Operation.EXAMPLES, Operation.SUMMARY, Operation.SEARCH)


@dataclass(frozen=True)
class BuiltinAnswer:
    text: str
    filter: str = ""
    offers: tuple[str, ...] = ()
    """Questions that can be answered, after one that cannot."""


def suggestion_verdict(said: str, parsed: ParsedQuestion) -> str | None:
    """What a message does to an open suggestion: yes, no, another, refine, or nothing."""
    text = ParsedMessage(said, parsed.language)
    is_bare = not (parsed.parts or parsed.unknown or parsed.action)
    if text.says_yes() or (is_bare and "run" in parsed.cues and "not" not in parsed.cues):
        return "yes"
    if text.says_no() or (is_bare and "run" in parsed.cues):
        return "no"
    if is_bare:
        return "another" if "more" in parsed.cues else None
    is_refinement = (follows_on(parsed) or "but" in parsed.cues) and not parsed.is_personal
    return "refine" if is_refinement else None


@dataclass
class AnalystResponder:
    question: AnalystQuestion
    wait_for_index: Callable[[], object] | None = None

    def answer(self) -> BuiltinAnswer:
        question = self.question
        if question.route is not AnalystRoute.SUGGESTION:
            self._keep(suggestion=None)
        if question.only_switches:
            dataset = question.dataset
            return BuiltinAnswer(say("talk.switched", dataset=dataset.name, size=size_of(dataset)))
        match question.route:
            case AnalystRoute.STRUCTURED | AnalystRoute.OPEN_ENDED:
                return self._look_up()
            case AnalystRoute.SUGGESTION:
                return self._suggest()
            case AnalystRoute.ABOUT_USER:
                return self._about_user()
            case AnalystRoute.SMALL_TALK:
                return self._offering(say("talk.help"))
            case AnalystRoute.OUT_OF_SCOPE:
                self._keep(last=None)
                return self._offering(say("talk.out_of_scope"))

    def note_plan(self) -> None:
        """When a model has answered, so that a follow-up works even if it then fails."""
        question = self.question
        plan, doubts = resolve(question.parsed, question.state.last, question.dataset)
        self._keep(suggestion=None, last=None, counts=())
        if plan and not doubts:
            self._remember(plan, None)

    def _keep(self, **changes: object) -> None:
        self.question.state = self.question.state.but(**changes)

    def _look_up(self) -> BuiltinAnswer:
        question, parsed = self.question, self.question.parsed
        state = question.state
        if parsed.asks_for_a_sum and len(state.counts) > 1:
            counts = state.counts[-3 if "three" in parsed.cues else -2 :]
            parts = format_list([f"{n:,} where {where}" for where, n in counts], locale="en")
            return BuiltinAnswer(say("answer.sum", sum=sum(n for _, n in counts), parts=parts))
        plan, doubts = resolve(parsed, state.last, question.dataset)
        if plan and not doubts:
            return self._run(plan)
        if self._is_a_topic(plan, doubts):
            topic = " ".join(parsed.unknown)
            found = self._run(
                QueryPlan(action=Operation.SEARCH, topic=topic, limit=plan and plan.limit)
            )
            return BuiltinAnswer(f"{say('remark.searched', words=f'“{topic}”')}\n{found.text}")
        # A follow-up would otherwise build on the question before this one.
        self._keep(last=None, counts=())
        return self._offering(declining.reasons(doubts), plan, doubts)

    def _is_a_topic(self, plan: QueryPlan | None, doubts: Sequence[Doubt]) -> bool:
        """It asks to read messages, and says which only in words that match nothing."""
        question = self.question
        is_reading = plan and plan.action in READING and not question.parsed.conditions
        is_unknown = all(doubt.said in question.parsed.unknown for doubt in doubts)
        return bool(is_reading and is_unknown and question.dataset.roles.message)

    def _offering(
        self, text: str, plan: QueryPlan | None = None, doubts: Sequence[Doubt] = ()
    ) -> BuiltinAnswer:
        offers = declining.offers(self.question, plan, doubts)
        lines = [text, say("talk.offers"), *(f"- {offer}" for offer in offers)]
        return BuiltinAnswer("\n".join(lines) if offers else text, offers=tuple(offers))

    def _run(self, plan: QueryPlan) -> BuiltinAnswer:
        question = self.question
        runner = PlanRunner(
            question, question.dataset, question.lexicon.recorded, self.wait_for_index
        )
        try:
            text = runner.answer(plan)
        except ShopclerkError as error:
            self._keep(last=None, counts=())
            return BuiltinAnswer(str(error), as_filter(plan))
        self._remember(plan, runner.count if plan.action is Operation.COUNT else None)
        return BuiltinAnswer(text, as_filter(plan))

    def _remember(self, plan: QueryPlan, count: int | None) -> None:
        question, state = self.question, self.question.state
        earlier = state.counts if state.last and state.last.kind == plan.kind else ()
        counted = [] if count is None else [(as_filter(plan) or "any", count)]
        self._keep(
            last=plan,
            asked=(*state.asked, as_question(plan, question.dataset))[-REMEMBERED_QUESTIONS:],
            counts=(*earlier, *counted)[-REMEMBERED_COUNTS:],
        )
        question.statements += profile.asked_about(plan, question.dataset)

    def _suggest(self) -> BuiltinAnswer:
        question, open_one = self.question, self.question.state.suggestion
        verdict = suggestion_verdict(question.said, question.parsed)
        self._keep(suggestion=None)
        if verdict in ("yes", "no"):
            if open_one is None:
                return BuiltinAnswer(say("suggest.nothing_open"))
            return (
                self._run(open_one) if verdict == "yes" else BuiltinAnswer(say("suggest.dropped"))
            )
        if open_one and verdict == "refine":
            follow_up = replace(question.parsed, cues=question.parsed.cues | {"instead"})
            plan, doubts = resolve(follow_up, open_one, question.dataset)
            if doubts or plan is None:
                return self._offering(declining.reasons(doubts), plan, doubts)
            self._keep(suggestion=plan)
            return BuiltinAnswer(
                say("suggest.refined", question=as_question(plan, question.dataset))
            )
        if (next_one := self._next()) is None:
            return BuiltinAnswer(say("suggest.exhausted"))
        worded = as_question(next_one, question.dataset)
        asked = (*question.state.asked, worded)[-REMEMBERED_QUESTIONS:]
        self._keep(suggestion=next_one, asked=asked)
        return BuiltinAnswer(say("suggest.offer", question=worded))

    def _next(self) -> QueryPlan | None:
        question, last = self.question, self.question.state.last
        interests = [f.value for f in question.profile.facts if f.key is FactKey.INTERESTS]
        subjects = [
            question.parsed.conditions,
            tuple(each.but(is_whole=False) for each in last.conditions) if last else (),
            *(read(each, question.lexicon, question.today).conditions for each in interests[::-1]),
        ]
        return suggest(question.dataset, list(filter(None, subjects)), question.state.asked)

    def _about_user(self) -> BuiltinAnswer:
        question, call = self.question, self.question.call
        translator = Translator(call.services.config.shop.but(languages=("en",)))
        if question.parsed.asks_to_forget:
            facts = _to_forget(question)
            for fact in facts:
                call.services.profiles.erase(call.caller, [fact.key], fact.value)
            question.statements.clear()
            gone = profile.listed(facts, translator)
            return BuiltinAnswer(
                say("profile.forgotten", facts="; ".join(gone) or say("profile.nothing"))
            )
        if question.statements:
            noted = profile.listed(question.statements, translator)
            return BuiltinAnswer(say("profile.noted", facts=". ".join(noted)))
        lines = [f"- {line}" for line in profile.listed(question.profile.facts, translator)]
        return BuiltinAnswer(
            "\n".join([say("profile.known"), *lines]) if lines else say("profile.empty")
        )


def _to_forget(question: AnalystQuestion) -> list[Fact]:
    """Everything only when the message names nothing, whether that is remembered or not."""
    parsed, facts = question.parsed, question.profile.facts
    if named := [fact for fact in facts if _is_named(fact.key, fact.value, question)]:
        return named
    is_about_something_else = parsed.conditions or parsed.unknown
    if parsed.names_data or (is_about_something_else and "personal" not in parsed.cues):
        return []
    keys = [key for key in FactKey if key in question.said.casefold()] or list(FactKey)
    return [fact for fact in facts if fact.key in keys]


def _is_named(key: FactKey, value: str, question: AnalystQuestion) -> bool:
    said = question.said.casefold()
    meant = {label for each in question.parsed.conditions for label in each.values}
    return value in meant or value.casefold() in said or (key is FactKey.NAME and key in said)
