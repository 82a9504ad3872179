"""The analyst's built-in answers. Each takes a question, and updates the session's state."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from babel.lists import format_list

from shopclerk.agent.analyst import profile
from shopclerk.agent.analyst.answering import PlanRunner
from shopclerk.agent.analyst.parser.follow_ups import follows_on, refine, resolve
from shopclerk.agent.analyst.parser.parsing import ParsedQuestion, read
from shopclerk.agent.analyst.parser.plan import Operation, QueryPlan, in_words
from shopclerk.agent.analyst.parser.vocabulary import say
from shopclerk.agent.analyst.routing import AnalystRoute
from shopclerk.agent.analyst.session import AnalystQuestion
from shopclerk.agent.analyst.suggestions import as_question, suggest
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.models.datasets import ColumnKind
from shopclerk.models.errors import ShopclerkError
from shopclerk.models.profiles import Fact, FactKey
from shopclerk.text.translator import Translator
from shopclerk.tools.analyst import count_records

REMEMBERED_QUESTIONS = 40
REMEMBERED_COUNTS = 3
MAX_LISTED = 12


@dataclass(frozen=True)
class BuiltinAnswer:
    text: str
    filter: str = ""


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
            return BuiltinAnswer(say("talk.switched", dataset=dataset.name, rows=dataset.rows))
        match question.route:
            case AnalystRoute.STRUCTURED | AnalystRoute.OPEN_ENDED:
                return self._look_up()
            case AnalystRoute.SUGGESTION:
                return self._suggest()
            case AnalystRoute.ABOUT_USER:
                return self._about_user()
            case AnalystRoute.SMALL_TALK:
                return BuiltinAnswer(self._help())
            case AnalystRoute.OUT_OF_SCOPE:
                return BuiltinAnswer(say("talk.out_of_scope"))

    def note_plan(self) -> None:
        """When a model has answered, so that a follow-up works even if it then fails."""
        question = self.question
        plan = resolve(question.parsed, question.state.last, question.dataset)
        self._keep(suggestion=None)
        if plan and not question.parsed.unknown:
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
        plan = resolve(parsed, state.last, question.dataset)
        if plan and plan.action is Operation.SEARCH and parsed.action is None:
            return self._run(plan)
        is_empty = not (parsed.conditions or parsed.parts.keys() & {"groups", "measure"})
        if parsed.unknown and (is_empty or parsed.unknown_column or plan is None):
            return self._without_a_match(plan)
        if plan is None:
            return BuiltinAnswer(f"{say('talk.unclear')} {self._help()}")
        said = self._run(plan)
        lines = [*_left_out(parsed), *parsed.remarks, said.text]
        if parsed.rivals and plan.action is Operation.COUNT:
            lines.append(say("remark.rivals", rivals=", ".join(parsed.rivals)))
        return BuiltinAnswer("\n".join(lines), said.filter)

    def _without_a_match(self, plan: QueryPlan | None) -> BuiltinAnswer:
        """No figure is given as the answer. What reads messages falls back on their meaning."""
        question, parsed = self.question, self.question.parsed
        dataset, words = question.dataset, " ".join(parsed.unknown)
        if parsed.unknown_column:
            columns = [c.name for c in dataset.columns if c.kind is not ColumnKind.TEXT]
            return BuiltinAnswer(
                say("remark.no_column", word=parsed.unknown_column, columns=", ".join(columns))
            )
        if dataset.roles.message and (
            plan is None or plan.action in (Operation.EXAMPLES, Operation.SUMMARY)
        ):
            found = self._run(
                QueryPlan(action=Operation.SEARCH, topic=words, limit=plan and plan.limit)
            )
            return BuiltinAnswer(f"{say('remark.searched', words=_quoted(parsed))}\n{found.text}")
        return BuiltinAnswer(
            "\n".join([say("remark.unknown", words=_quoted(parsed)), *self._hints()])
        )

    def _hints(self) -> Iterator[str]:
        question, dataset = self.question, self.question.dataset
        if question.parsed.needs_dates:
            yield say("remark.no_time")
            return
        if dataset.roles.message and len(question.parsed.unknown) == 1:
            arguments = {"keyword": question.parsed.unknown[0][:300], "dataset": dataset.name}
            found = question.use(count_records, arguments)
            yield say("remark.mentioned", word=found.filter.keyword, count=found.count)
        if values := list(dataset.categories())[:MAX_LISTED]:
            yield say("remark.labels", column=dataset.roles.category, values=", ".join(values))

    def _run(self, plan: QueryPlan) -> BuiltinAnswer:
        runner = PlanRunner(self.question, self.question.dataset, self.wait_for_index)
        try:
            text = runner.answer(plan)
        except ShopclerkError as error:
            return BuiltinAnswer(str(error), in_words(plan.conditions))
        self._remember(plan, runner.count if plan.action is Operation.COUNT else None)
        whole, part = plan.conditions[: plan.out_of], plan.conditions[plan.out_of :]
        among = say("talk.among", part=in_words(part), whole=in_words(whole))
        return BuiltinAnswer(text, among if whole else in_words(runner.conditions or part))

    def _remember(self, plan: QueryPlan, count: int | None) -> None:
        question, state = self.question, self.question.state
        counted = [] if count is None else [(in_words(plan.conditions) or "any", count)]
        self._keep(
            last=plan,
            asked=(*state.asked, as_question(plan))[-REMEMBERED_QUESTIONS:],
            counts=(*state.counts, *counted)[-REMEMBERED_COUNTS:],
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
            plan = refine(open_one, question.parsed, question.dataset)
            self._keep(suggestion=plan)
            refined = say("suggest.refined", question=as_question(plan))
            return BuiltinAnswer("\n".join([*_left_out(question.parsed), refined]))
        if (next_one := self._next()) is None:
            return BuiltinAnswer(say("suggest.exhausted"))
        asked = (*question.state.asked, as_question(next_one))[-REMEMBERED_QUESTIONS:]
        self._keep(suggestion=next_one, asked=asked)
        return BuiltinAnswer(say("suggest.offer", question=as_question(next_one)))

    def _next(self) -> QueryPlan | None:
        question, last = self.question, self.question.state.last
        interests = [f.value for f in question.profile.facts if f.key is FactKey.INTERESTS]
        subjects = [
            question.parsed.conditions,
            last.conditions if last else (),
            *(read(each, question.lexicon, question.today).conditions for each in interests[::-1]),
        ]
        return suggest(question.dataset, list(filter(None, subjects)), question.state.asked)

    def _help(self) -> str:
        plan = self._next() or QueryPlan(action=Operation.SCHEMA)
        return say("talk.help", question=as_question(plan))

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


def _left_out(parsed: ParsedQuestion) -> list[str]:
    return [say("remark.left_out", words=_quoted(parsed))] if parsed.unknown else []


def _quoted(parsed: ParsedQuestion) -> str:
    return format_list([f"“{words}”" for words in parsed.unknown], locale="en")
