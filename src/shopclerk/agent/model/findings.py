"""Code's wording of what a model's tool calls have found or done. It proposes nothing itself."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from shopclerk.agent.builtin.flows.knowledge import quote
from shopclerk.agent.builtin.flows.registry import FLOWS, TASKS
from shopclerk.agent.builtin.formatting import ResultFormatter, paragraphs
from shopclerk.agent.builtin.reading.purchases import Purchases
from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.model.look_ahead import look_up_named_orders
from shopclerk.agent.shortcuts import is_proving
from shopclerk.agent.turn import Reply, Turn
from shopclerk.agent.understanding.clauses import clauses_of
from shopclerk.agent.understanding.understanding import Understanding
from shopclerk.models.conversations import PendingQuestion, Task
from shopclerk.models.errors import NotFound
from shopclerk.models.fields import folded
from shopclerk.models.hand_offs import HandOffResult
from shopclerk.models.intent import Topic
from shopclerk.models.proposals import Eligibility, OrderReport, Proposal
from shopclerk.models.rules import Refused, Rule
from shopclerk.models.shop import Parcel
from shopclerk.models.tickets import Ticket
from shopclerk.tools.knowledge import Passages
from shopclerk.tools.orders import OrderList

ONLY_READ = (Topic.TRACK_ORDER, Topic.REFUND_STATUS, Topic.ORDER_DETAILS)
"""The topics whose built-in flows cannot lead to a preview."""
ANSWERED_BY: dict[Topic, tuple[type, ...]] = {
    Topic.TRACK_ORDER: (OrderReport, Parcel, NotFound),
    Topic.REFUND_STATUS: (OrderReport, NotFound),
    Topic.LIST_ORDERS: (OrderList,),
    Topic.RETURN_ELIGIBILITY: (Eligibility,),
}


def what_was_done(turn: Turn, aside: str, later: tuple[str, ...]) -> Reply:
    """After a proposal or a hand-off. The preview comes last, so that a yes can only mean it."""
    formatter, proposal = ResultFormatter(turn), turn.new_proposal
    findings = [result for result in turn.results if _is_news(turn, result, aside)]
    told = [aside, *dict.fromkeys(map(formatter.describe, [*findings, *_other_refusals(turn)]))]
    told += [each.notice for each in turn.results if isinstance(each, HandOffResult)][:1]
    sources = turn.passages if aside else ()
    if proposal is None:
        return Reply(paragraphs(*told), sources=sources)
    put_off = turn.call.translator.say("talk.rest_later") if later else ""
    return Reply(
        paragraphs(*told, put_off, formatter.proposal(proposal)),
        intent=proposal.request.facts.intent,
        sources=sources,
        proposal=proposal,
        needs_clear_yes=bool(aside) or turn.text.is_question,
        later=later,
    )


def what_was_found(turn: Turn, understanding: Understanding) -> Reply:
    """In place of a reply that did not pass. Unless it surely answers, it offers staff."""
    look_up_named_orders(turn)
    formatter, say = ResultFormatter(turn), turn.call.translator.say
    results = [result for result in turn.results if not _is_made_up(turn, result)]
    if detail := _asked_about_an_order(turn, understanding):
        results = [result for result in results if not isinstance(result, OrderList)]
    quoted = next(filter(None, _quotes(turn)), Reply(""))
    told = paragraphs(*dict.fromkeys([*map(formatter.describe, results), detail, quoted.text]))
    if _is_answered(turn, results, has_answer=bool(detail or quoted.text)):
        return Reply(told, sources=quoted.sources)
    if turn.open_proposal or is_proving(turn):
        # A question of its own would take the place of the one that is open.
        text = paragraphs(told, say("talk.unanswered"))
        return Reply(text, sources=quoted.sources, understood=False)
    offer = say("talk.rest_to_staff" if told else "talk.unsure")
    question = PendingQuestion(slot="topic", text=offer, options={say("choice.human"): Topic.HUMAN})
    task = Task(topic=Topic.UNCLEAR, said=(turn.text.raw,), question=question)
    return Reply(paragraphs(told, offer), sources=quoted.sources, task=task, understood=False)


def _asked_about_an_order(turn: Turn, understanding: Understanding) -> str:
    """The built-in answer, where an order's status would not say it or no order was opened."""
    topic = turn.route.topic
    if topic not in ONLY_READ or _any_answers(topic, turn.results) or turn.is_guest:
        return ""
    purchases = Purchases(turn.call, understanding.product_matcher)
    with suppress(Ask, NotFound, Refused):
        slots = Slots(turn, Task(topic=topic), understanding, purchases, is_new=True)
        return FLOWS[topic](slots).text
    return ""


def _is_answered(turn: Turn, results: Sequence[object], *, has_answer: bool) -> bool:
    """No look-up answers a request for a change."""
    if turn.has_filed or any(isinstance(result, Refused) for result in results):
        return True
    topic = turn.route.topic
    is_found = has_answer or _any_answers(topic, results)
    wants_a_change = any(clause.wishes for clause in clauses_of(turn.text))
    return is_found and topic not in TASKS and not wants_a_change


def _any_answers(topic: Topic, results: Sequence[object]) -> bool:
    return any(isinstance(result, ANSWERED_BY.get(topic, ())) for result in results)


def _is_news(turn: Turn, result: object, aside: str) -> bool:
    """Something else that was done, or another order that the customer named."""
    if isinstance(result, OrderReport | Parcel):
        order_id = result.id if isinstance(result, OrderReport) else result.order_id
        is_named = folded(order_id).removeprefix("#") in turn.text.folded
        changed = turn.new_proposal.order_id if turn.new_proposal else turn.order_in_focus
        return is_named and not aside and order_id != changed
    return isinstance(result, Ticket | Proposal) and result is not turn.new_proposal


def _other_refusals(turn: Turn) -> Iterator[Refused]:
    """Without those that the model overcame by calling the same tool better."""
    tried = [(step.name, step.arguments.get("order_id")) for step in turn.steps]
    worked = {str(call) for call, step in zip(tried, turn.steps, strict=True) if not step.failed}
    for call, result in zip(tried, turn.results, strict=True):
        is_final = str(call) not in worked
        if is_final and isinstance(result, Refused) and result.rule is not Rule.ONE_AT_A_TIME:
            yield result


def _is_made_up(turn: Turn, result: object) -> bool:
    """A look-up of something that the model invented, and that the customer never named."""
    return isinstance(result, NotFound) and folded(result.key) not in turn.text.folded


def _quotes(turn: Turn) -> Iterator[Reply | None]:
    """What answers the model's own query is at best the nearest to the customer's question."""
    for step, found in zip(turn.steps, turn.results, strict=True):
        if isinstance(found, Passages):
            is_as_asked = step.arguments["query"] == turn.text.raw
            passages = [
                each.but(verdict="nearest") if each.is_answer and not is_as_asked else each
                for each in found.passages
            ]
            yield quote(passages, turn.text.raw, turn.call.translator)
