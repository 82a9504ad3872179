"""The ways in which a conversation leaves its path, each handled once for every flow."""

from dataclasses import replace
from typing import Any

from shopclerk.agent.builtin.dialogue_acts import (
    SURE,
    answers_preview,
    continues_task,
    gives_up,
    interrupts,
)
from shopclerk.agent.builtin.flows import small_talk
from shopclerk.agent.builtin.flows.registry import FLOWS, TASKS
from shopclerk.agent.builtin.formatting import ResultFormatter, paragraphs
from shopclerk.agent.builtin.slots import EVERYTHING, Ask, NothingNew, Slots, pick
from shopclerk.agent.turn import Reply, Turn
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.agent.understanding.product_matching import ProductMatcher
from shopclerk.agent.understanding.understanding import Understanding
from shopclerk.models.actions import Stage
from shopclerk.models.conversations import PendingQuestion, Task
from shopclerk.models.errors import NotFound
from shopclerk.models.fields import folded
from shopclerk.models.hand_offs import HandOffCause, HandOffResult
from shopclerk.models.intent import Intent, Route, Topic
from shopclerk.models.proposals import Eligibility, OrderReport, Proposal
from shopclerk.models.rules import Refused, Rule
from shopclerk.models.shop import Customer, Product
from shopclerk.models.tickets import Ticket
from shopclerk.tools.orders import OrderList

ASKS_NOTHING = (Intent.UNCLEAR, Intent.OUT_OF_SCOPE, Intent.SMALL_TALK, Intent.COMPLAINT)


class Responder:
    """Answers a customer with no model, by running the flow of the message's topic."""

    def __init__(self, understanding: Understanding, product_matcher: ProductMatcher) -> None:
        self._understanding = understanding
        self._product_matcher = product_matcher

    def answer(self, turn: Turn) -> Reply:
        task = turn.dialogue.task
        if answers_preview(turn):
            return self._settle(turn)
        if task and continues_task(turn, task) and (reply := self._continue(turn, task)):
            return reply
        if gives_up(turn):
            return self._give_up(turn)
        if turn.route.topic is Topic.NEVER_MIND and turn.keys_just_stated:
            return self._start(turn, Task(topic=Topic.FORGET_PROFILE))
        if turn.address:
            return self._start(turn, Task(topic=Topic.CHANGE_ADDRESS))
        if turn.open_proposal or (task and task.question and task.question.slot != "topic"):
            return self._step_aside(turn, task)
        if turn.cause is HandOffCause.NOT_HELPED and turn.route.topic.intent in ASKS_NOTHING:
            return _choose(turn, "ask.person", [Topic.HUMAN])
        if not turn.route.plain and (requests := self._understanding.requests_in(turn.text)):
            return self._answer_each(turn, requests)
        return self._start(turn, Task(topic=turn.route.topic))

    def stand_in(self, turn: Turn) -> Reply:
        """Takes over from a model, keeping what its tool calls have already found or done."""
        if len(turn.steps) == turn.looked_ahead:
            turn.steps, turn.results = [], []
            return self.answer(turn)
        formatter, proposal = ResultFormatter(turn), turn.new_proposal
        has_written = any(
            isinstance(result, Proposal | Ticket | HandOffResult) for result in turn.results
        )
        findings = [
            result
            for result in turn.results
            if result is not proposal
            and not _is_made_up(result, turn)
            and not (has_written and _only_led_up(result, turn))
        ]
        told = list(dict.fromkeys(filter(None, map(formatter.describe, findings))))
        told += [each.notice for each in turn.results if isinstance(each, HandOffResult)][:1]
        if proposal:
            text = paragraphs(*told, formatter.proposal(proposal))
            return Reply(text, intent=proposal.request.facts.intent, proposal=proposal)
        was_refused = any(isinstance(result, Refused) for result in findings)
        is_useful = has_written or was_refused or turn.route.topic not in (*TASKS, Topic.POLICY)
        return Reply(paragraphs(*told)) if told and is_useful else self.answer(turn)

    def _settle(self, turn: Turn) -> Reply:
        """A yes counts only straight after the preview. Later, it brings the preview back."""
        assert turn.last_proposal
        call, proposal = turn.call, turn.last_proposal
        if turn.text.says_no():
            proposal = call.services.proposals.decline(
                call.caller, proposal.action_id, announce=False
            )
        elif turn.dialogue.previewed and not (
            turn.dialogue.needs_clear_yes and turn.text.only_nods()
        ):
            proposal = call.services.proposals.confirm(
                call.caller, proposal.action_id, announce=False
            )
        pending = proposal.replacement or proposal
        is_open = pending.status is Stage.PROPOSED
        return Reply(
            ResultFormatter(turn).proposal(proposal),
            intent=proposal.request.facts.intent,
            proposal=pending if is_open else None,
            settled=None if is_open else pending,
            task=turn.dialogue.task if is_open else None,
        )

    @staticmethod
    def _give_up(turn: Turn) -> Reply:
        call = turn.call
        if proposal := turn.open_proposal:
            declined = call.services.proposals.decline(
                call.caller, proposal.action_id, announce=False
            )
            return Reply(str(declined.outcome), intent=Intent.SMALL_TALK)
        text = paragraphs(
            call.translator.say("talk.dropped"), small_talk.confirmed_request_note(turn)
        )
        return Reply(text, intent=Intent.SMALL_TALK)

    def _continue(self, turn: Turn, task: Task) -> Reply | None:
        """An answer or a correction. `None` when the message turns out to be neither."""
        chosen = pick(task.question, turn.text) if task.question else None
        if chosen == Topic.HUMAN or (task.question and task.question.slot == "topic"):
            if chosen is None:
                return None
            label_only = replace(
                turn, text=turn.text.but(turn.text.raw if chosen == Topic.HUMAN else "")
            )
            return self._start(label_only, Task(topic=chosen, said=task.said, slots=task.slots))
        try:
            return self._run(turn, task, is_new=False)
        except NothingNew:
            return None

    def _step_aside(self, turn: Turn, task: Task | None) -> Reply:
        """Answers a side question and comes back; a new request replaces the old one."""
        topic, say = turn.route.topic, turn.call.translator.say
        is_same = task is not None and FLOWS.get(topic) is FLOWS.get(task.topic)
        if topic in TASKS and not is_same and (task is None or interrupts(turn, task)):
            return self._start(turn, Task(topic=topic, slots=_carried_over(turn, task)))
        is_aside = topic not in (*TASKS, Topic.UNCLEAR) and not is_same
        if is_aside and (turn.text.is_question or turn.route.confidence >= SURE):
            aside = self._start(turn, Task(topic=topic))
            if aside.task and aside.task.question and aside.task.question.slot != "topic":
                return aside
        else:
            lead = say("talk.not_confirmed" if turn.open_proposal else "talk.missed")
            aside = Reply(lead, intent=task.topic.intent if task else None, understood=False)
        if turn.open_proposal:
            resumed = ResultFormatter(turn).proposal(turn.open_proposal)
        else:
            assert task is not None
            assert task.question is not None
            resumed = _spelt_out(task.question)
        text = paragraphs(aside.text, resumed)
        return replace(aside, text=text, task=task, proposal=turn.open_proposal)

    def _answer_each(self, turn: Turn, requests: list[tuple[ParsedMessage, Route]]) -> Reply:
        """Questions first, so that the one change comes last and a yes can only mean it."""
        asides = [request for request in requests if request[1].topic not in TASKS]
        tasks = [request for request in requests if request[1].topic in TASKS]
        replies = []
        for text, route in (*asides, *tasks[:1]):
            focus = turn.dialogue.but(order_id=turn.order_in_focus)
            part = replace(turn, text=text, route=route, dialogue=focus)
            replies.append(self._start(part, Task(topic=route.topic)))
        *earlier, last = replies
        put_off = turn.call.translator.explain(Refused(Rule.ONE_AT_A_TIME, "ask_again"))
        whole = paragraphs(
            *(reply.text for reply in earlier), put_off if tasks[1:] else "", last.text
        )
        return replace(
            last, text=whole, sources=tuple(s for reply in replies for s in reply.sources)
        )

    def _start(self, turn: Turn, task: Task) -> Reply:
        if task.topic is Topic.UNCLEAR:
            return self._clarify(turn)
        return self._run(turn, task, is_new=True)

    def _run(self, turn: Turn, task: Task, *, is_new: bool) -> Reply:
        slots = Slots(turn, task, self._product_matcher, self._understanding.alarms, is_new=is_new)
        intent = slots.topic.intent
        try:
            reply = FLOWS.get(slots.topic, small_talk.talk)(slots)
        except Ask as ask:
            slots.require_progress()
            said = ask.question.but(text=ask.instead or ask.question.text)
            return Reply(_spelt_out(said), intent, task=slots.task(ask.question))
        except (Refused, NotFound) as refusal:
            slots.require_progress()
            text = turn.call.translator.explain(refusal)
            rule = refusal.rule if isinstance(refusal, Refused) else None
            # The task stays, so that "then the blue one" can correct it.
            return Reply(text, intent, task=slots.task(), refusal=rule)
        return replace(reply, intent=reply.intent or intent)

    def _clarify(self, turn: Turn) -> Reply:
        likely = [topic for topic in turn.route.choices if topic in FLOWS]
        topics = likely or [Topic.TRACK_ORDER, Topic.RETURN_ITEMS, Topic.CANCEL_ORDER]
        return _choose(turn, "ask.topic", topics)


def _carried_over(turn: Turn, task: Task | None) -> dict[str, Any]:
    """In "no, exchange it", "it" is what the task before was about."""
    if task is None or not turn.text.has("pronoun"):
        return {}
    about = ("order", "items", "quantity")
    return {k: v for k, v in task.slots.items() if k.startswith(about) and v != EVERYTHING}


def _choose(turn: Turn, key: str, topics: list[Topic]) -> Reply:
    say = turn.call.translator.say
    options = {say(f"choice.{topic}"): str(topic) for topic in topics}
    question = PendingQuestion(slot="topic", text=say(key), options=options)
    task = Task(topic=Topic.UNCLEAR, said=(turn.text.raw,), question=question)
    return Reply(_spelt_out(question), Intent.UNCLEAR, task=task, understood=False)


def _spelt_out(question: PendingQuestion) -> str:
    """With its choices, for a client that shows no buttons."""
    is_yes_or_no = len(question.options) == 1 and question.slot == "topic"
    if is_yes_or_no or all(label.isdigit() for label in question.options):
        return question.text
    numbered = (f"{place}. {label}" for place, label in enumerate(question.options, start=1))
    return "\n".join([question.text, *numbered])


def _is_made_up(result: object, turn: Turn) -> bool:
    """A look-up of something that the model invented, and that the customer never named."""
    return isinstance(result, NotFound) and folded(result.key) not in turn.text.folded


def _only_led_up(result: object, turn: Turn) -> bool:
    """A look-up that served the change, and that the customer did not ask about."""
    if isinstance(result, OrderReport | Eligibility):
        order_id = result.id if isinstance(result, OrderReport) else result.order_id
        return order_id == turn.order_in_focus
    return isinstance(result, OrderList | Product | Customer)
