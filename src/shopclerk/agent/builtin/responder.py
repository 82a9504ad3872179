"""The ways in which a conversation leaves its path, each handled once for every flow."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from shopclerk.agent.builtin.dialogue_acts import (
    adds_to_a_ticket,
    answers_preview,
    continues_task,
    gives_up,
    interrupts,
    is_no_choice,
)
from shopclerk.agent.builtin.flows import small_talk
from shopclerk.agent.builtin.flows.registry import FLOWS, TASKS
from shopclerk.agent.builtin.formatting import ResultFormatter, paragraphs
from shopclerk.agent.builtin.reading.purchases import Purchases
from shopclerk.agent.builtin.reading.requests import CustomerRequest, RequestReader
from shopclerk.agent.builtin.slots import EVERYTHING, Ask, NothingNew, Slots, pick
from shopclerk.agent.turn import Reply, Turn
from shopclerk.agent.understanding.understanding import SURE, Understanding
from shopclerk.models.actions import Stage
from shopclerk.models.conversations import PendingQuestion, Task
from shopclerk.models.errors import NotFound
from shopclerk.models.hand_offs import HandOffCause
from shopclerk.models.intent import Intent, Topic
from shopclerk.models.rules import Refused

ASKS_NOTHING = (Intent.UNCLEAR, Intent.OUT_OF_SCOPE, Intent.SMALL_TALK, Intent.COMPLAINT)
MAX_LATER = 6


class Responder:
    """Answers a customer with no model, by running the flow of each request in the message."""

    def __init__(self, understanding: Understanding) -> None:
        self._understanding = understanding

    def answer(self, turn: Turn) -> Reply:
        return TurnResponder(turn, self._understanding).answer()


class TurnResponder:
    """Answers one message. It reads the customer's orders once, and keeps what has to wait."""

    def __init__(self, turn: Turn, understanding: Understanding) -> None:
        self._turn = turn
        self._understanding = understanding
        self._purchases = Purchases(turn.call, understanding.product_matcher)
        self._say = turn.call.translator.say
        self._later = list(turn.dialogue.later)

    def answer(self) -> Reply:
        reply = self._not_a_third_time(self._reply())
        while self._later and not (_is_open(reply) or self._turn.has_handed_off):
            reply = self._then_the_next(reply)
        later = tuple(dict.fromkeys(self._later))[:MAX_LATER] if _is_open(reply) else ()
        is_news = len(later) > len(self._turn.dialogue.later)
        reply = reply.along_with(self._say("talk.rest_later")) if is_news else reply
        return replace(reply, later=later)

    def _reply(self) -> Reply:
        turn, task = self._turn, self._turn.dialogue.task
        if answers_preview(turn):
            return _settle(turn)
        if task and task.question and pick(task.question, turn.text):
            return self._continue(task) or self._step_aside(task)
        requests = self._reader(turn).read(turn.text, turn.route)
        turn.route, is_plain = _main(requests).route, _main(requests).is_plain_change
        # A message with several requests in it is no mere answer.
        goes_on = (
            task and len(requests) == 1 and continues_task(turn, task, is_plain_change=is_plain)
        )
        if task and goes_on and (reply := self._continue(task)):
            return reply
        if gives_up(turn):
            return _give_up(turn)
        if turn.route.topic is Topic.NEVER_MIND and turn.keys_just_stated:
            return self._start(turn, Task(topic=Topic.FORGET_PROFILE))
        if turn.address:
            return self._start(turn, Task(topic=Topic.CHANGE_ADDRESS))
        if len(requests) > 1:
            return self._answer_each(requests)
        if adds_to_a_ticket(turn):
            return self._start(
                turn,
                Task(topic=Topic.COMPLAINT, slots={"story": turn.text.raw, "is_addition": True}),
            )
        is_pending = (
            task and task.question and (task.question.slot != "topic" or is_no_choice(turn))
        )
        if turn.open_proposal or is_pending:
            return self._step_aside(task, is_plain_change=is_plain)
        if turn.cause is HandOffCause.NOT_HELPED and turn.route.topic.intent in ASKS_NOTHING:
            return _choose(turn, self._say("ask.person"), [Topic.HUMAN])
        # Typing what a button says is as good as pressing it.
        is_offered = task and task.question and turn.route.topic in task.question.options.values()
        said = task.said if task and is_offered and turn.route.topic in TASKS else ()
        return self._start(turn, Task(topic=turn.route.topic, said=said))

    def _reader(self, turn: Turn) -> RequestReader:
        return RequestReader(turn, self._understanding, self._purchases)

    def _continue(self, task: Task) -> Reply | None:
        """An answer or a correction. `None` when the message turns out to be neither."""
        turn, question = self._turn, task.question
        chosen = pick(question, turn.text) if question else None
        if chosen == Topic.HUMAN or (question and question.slot == "topic"):
            if chosen is None:
                return None
            label_only = replace(
                turn, text=turn.text.but(turn.text.raw if chosen == Topic.HUMAN else "")
            )
            return self._start(
                label_only,
                Task(topic=chosen, said=task.said, slots=task.slots | {"is_chosen": True}),
            )
        try:
            return self._run(turn, task, is_new=False)
        except NothingNew:
            return None

    def _step_aside(self, task: Task | None, *, is_plain_change: bool = False) -> Reply:
        """Answers a side question and comes back; a new request replaces the old one."""
        turn, topic = self._turn, self._turn.route.topic
        is_same = task is not None and FLOWS.get(topic) is FLOWS.get(task.topic)
        is_new = task is None or interrupts(turn, task, is_plain_change=is_plain_change)
        if topic in TASKS and not is_same and is_new:
            if task and turn.text.adds and not turn.text.has("correction"):
                self._later.append(turn.text.raw)
                return self._resume(Reply("", intent=task.topic.intent), task)
            return self._start(turn, Task(topic=topic, slots=_carried_over(turn, task)))
        is_a_noise = topic is Topic.THANKS and not turn.text.has("courtesy")
        is_a_noise |= topic is Topic.OUT_OF_SCOPE and bool(self._purchases.names_in(turn.text))
        is_aside = topic not in (*TASKS, Topic.UNCLEAR) and not (is_same or is_a_noise)
        if is_aside and (turn.text.is_question or turn.route.confidence >= SURE):
            aside = self._start(turn, Task(topic=topic))
            if aside.question and aside.question.slot != "topic":
                return aside
        else:
            lead = self._say("talk.not_confirmed" if turn.open_proposal else "talk.missed")
            aside = Reply(lead, intent=task.topic.intent if task else None, understood=False)
        return self._resume(aside, task)

    def _resume(self, aside: Reply, task: Task | None) -> Reply:
        proposal = self._turn.open_proposal
        if proposal:
            resumed = ResultFormatter(self._turn).proposal(proposal)
        else:
            assert task is not None
            assert task.question is not None
            resumed = _spelt_out(task.question)
        return replace(aside, text=paragraphs(aside.text, resumed), task=task, proposal=proposal)

    def _answer_each(self, requests: Sequence[CustomerRequest]) -> Reply:
        """Questions first, so that a change comes last and a yes can only mean it."""
        turn, reply = self._turn, None
        waiting = sorted(requests, key=lambda request: request.route.topic in TASKS)
        if named := self._purchases.named_by_number(turn.text):
            turn.dialogue = turn.dialogue.but(order_id=named[0])
        while waiting and not (reply and (_is_open(reply, or_offer=False) or turn.has_handed_off)):
            request = waiting.pop(0)
            part = self._part(request)
            reply = _after(reply, self._start(part, Task(topic=request.route.topic)))
        self._later[:0] = (request.text.raw for request in waiting)
        assert reply
        return reply

    def _then_the_next(self, reply: Reply) -> Reply:
        text = self._turn.text.but(self._later.pop(0))
        turn = self._part(CustomerRequest(text, self._understanding.route(text)))
        requests = self._reader(turn).read(text, turn.route)
        self._later[:0] = (request.text.raw for request in requests[1:])
        following = self._start(self._part(requests[0]), Task(topic=requests[0].route.topic))
        led_in = replace(reply, text=paragraphs(reply.text, self._say("talk.next")))
        return _after(led_in, following)

    def _part(self, request: CustomerRequest) -> Turn:
        """The turn as if the message were only that request."""
        turn = self._turn
        dialogue = turn.dialogue.but(order_id=turn.order_in_focus, task=None)
        return replace(turn, text=request.text, route=request.route, dialogue=dialogue)

    def _not_a_third_time(self, reply: Reply) -> Reply:
        before, question = self._turn.dialogue.question, reply.question
        if not (before and question and reply.task and _is_the_same(before, question)):
            return reply
        if not before.is_repeated:
            return replace(reply, task=reply.task.but(question=question.but(is_repeated=True)))
        if Topic.HUMAN in question.options.values():
            return reply
        offer = _choose(self._turn, self._say("ask.stuck"), [Topic.HUMAN])
        aside = reply.text.removesuffix(_spelt_out(question)).strip() if reply.understood else ""
        text = paragraphs(aside if reply.intent is not reply.task.topic.intent else "", offer.text)
        return replace(reply, text=text, task=offer.task)

    def _start(self, turn: Turn, task: Task) -> Reply:
        if task.topic is Topic.UNCLEAR:
            return _clarify(turn)
        return self._run(turn, task, is_new=True)

    def _run(self, turn: Turn, task: Task, *, is_new: bool) -> Reply:
        slots = Slots(turn, task, self._understanding, self._purchases, is_new=is_new)
        try:
            reply = FLOWS.get(slots.topic, small_talk.talk)(slots)
        except Ask as ask:
            slots.require_progress()
            said = ask.question.but(text=ask.instead or ask.question.text)
            reply = Reply(_spelt_out(said), task=slots.task(ask.question))
        except (Refused, NotFound) as refusal:
            slots.require_progress()
            text = turn.call.translator.explain(refusal)
            rule = refusal.rule if isinstance(refusal, Refused) else None
            # The task stays, so that "then the blue one" can correct it.
            reply = Reply(text, task=slots.task(), refusal=rule)
        self._later[:0] = slots.later
        return replace(reply, intent=reply.intent or slots.topic.intent)


def _main(requests: Sequence[CustomerRequest]) -> CustomerRequest:
    return next((each for each in requests if each.route.topic in TASKS), requests[0])


def _is_the_same(one: PendingQuestion, other: PendingQuestion) -> bool:
    return (one.slot, one.text, one.options) == (other.slot, other.text, other.options)


def _is_open(reply: Reply, *, or_offer: bool = True) -> bool:
    """Whether the reply ends in a preview or a question. An offer can be left unanswered."""
    is_offer = reply.question and reply.question.slot == "topic" and len(reply.choices) == 1
    return bool(reply.proposal or (reply.question and (or_offer or not is_offer)))


def _after(earlier: Reply | None, reply: Reply) -> Reply:
    if earlier is None:
        return reply
    return replace(
        reply,
        text=paragraphs(earlier.text, reply.text),
        sources=(*earlier.sources, *reply.sources),
        settled=earlier.settled,
    )


def _settle(turn: Turn) -> Reply:
    """A yes counts only straight after the preview. Later, it brings the preview back."""
    assert turn.last_proposal
    call, proposal = turn.call, turn.last_proposal
    is_too_faint = turn.dialogue.needs_clear_yes and turn.text.only_nods()
    if turn.text.says_no():
        proposal = call.services.proposals.decline(call.caller, proposal.action_id, announce=False)
    elif turn.dialogue.previewed and not is_too_faint:
        proposal = call.services.proposals.confirm(call.caller, proposal.action_id, announce=False)
    pending = proposal.replacement or proposal
    is_open = pending.status is Stage.PROPOSED
    return Reply(
        ResultFormatter(turn).proposal(proposal),
        intent=proposal.request.facts.intent,
        proposal=pending if is_open else None,
        settled=None if is_open else pending,
        task=turn.dialogue.task if is_open else None,
    )


def _give_up(turn: Turn) -> Reply:
    call = turn.call
    if proposal := turn.open_proposal:
        declined = call.services.proposals.decline(call.caller, proposal.action_id, announce=False)
        return Reply(str(declined.outcome), intent=Intent.SMALL_TALK)
    text = paragraphs(call.translator.say("talk.dropped"), small_talk.confirmed_request_note(turn))
    return Reply(text, intent=Intent.SMALL_TALK)


def _carried_over(turn: Turn, task: Task | None) -> dict[str, Any]:
    """In "no, exchange it", "it" is what the task before was about."""
    if task is None or not turn.text.has("pronoun"):
        return {}
    about = ("order", "items", "quantity")
    return {k: v for k, v in task.slots.items() if k.startswith(about) and v != EVERYTHING}


def _clarify(turn: Turn) -> Reply:
    say = turn.call.translator.say
    likely = [topic for topic in turn.route.choices if topic in FLOWS]
    if likely == [Topic.HUMAN]:
        return _choose(turn, say("talk.unsure"), likely)
    if len(likely) == 1:
        return _choose(turn, say("ask.sure_of", choice=say(f"choice.{likely[0]}")), likely)
    topics = likely or [Topic.TRACK_ORDER, Topic.RETURN_ITEMS, Topic.CANCEL_ORDER]
    return _choose(turn, say("ask.topic"), topics)


def _choose(turn: Turn, text: str, topics: list[Topic]) -> Reply:
    options = {turn.call.translator.say(f"choice.{topic}"): str(topic) for topic in topics}
    question = PendingQuestion(slot="topic", text=text, options=options)
    task = Task(topic=Topic.UNCLEAR, said=(turn.text.raw,), question=question)
    return Reply(_spelt_out(question), Intent.UNCLEAR, task=task, understood=False)


def _spelt_out(question: PendingQuestion) -> str:
    """With its choices, for a client that shows no buttons."""
    is_yes_or_no = len(question.options) == 1 and question.slot == "topic"
    if is_yes_or_no or all(label.isdigit() for label in question.options):
        return question.text
    numbered = (f"{place}. {label}" for place, label in enumerate(question.options, start=1))
    return "\n".join([question.text, *numbered])
