"""Code's wording of what a model's tool calls have found or done. It proposes nothing itself."""

from collections.abc import Iterator

from shopclerk.agent.builtin.flows.knowledge import quote
from shopclerk.agent.builtin.formatting import ResultFormatter, paragraphs
from shopclerk.agent.model.model_loop import look_up_named_orders
from shopclerk.agent.shortcuts import is_proving
from shopclerk.agent.turn import Reply, Turn
from shopclerk.models.conversations import PendingQuestion, Task
from shopclerk.models.errors import NotFound
from shopclerk.models.fields import folded
from shopclerk.models.hand_offs import HandOffResult
from shopclerk.models.intent import Intent, Topic
from shopclerk.models.proposals import OrderReport, Proposal
from shopclerk.models.rules import Refused, Rule
from shopclerk.models.shop import Parcel
from shopclerk.models.tickets import Ticket
from shopclerk.tools.knowledge import Passages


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


def what_was_found(turn: Turn) -> Reply:
    """In place of a reply that did not pass. Unless it surely answers, it offers staff."""
    look_up_named_orders(turn)
    formatter, say = ResultFormatter(turn), turn.call.translator.say
    results = [result for result in turn.results if not _is_made_up(turn, result)]
    told = list(dict.fromkeys(filter(None, map(formatter.describe, results))))
    quoted = next(filter(None, _quotes(turn)), Reply(""))
    is_status = turn.route.topic.intent in (Intent.ORDER_STATUS, Intent.REFUND_STATUS)
    is_refused = any(isinstance(result, Refused) for result in results)
    if quoted.text or (told and (is_status or is_refused or turn.has_filed)):
        return Reply(paragraphs(*told, quoted.text), sources=quoted.sources)
    if turn.open_proposal or is_proving(turn):
        # A question of its own would take the place of the one that is open.
        return Reply(paragraphs(*told, say("talk.unanswered")), understood=False)
    question = PendingQuestion(
        slot="topic", text=say("talk.unsure"), options={say("choice.human"): Topic.HUMAN}
    )
    task = Task(topic=Topic.UNCLEAR, said=(turn.text.raw,), question=question)
    return Reply(paragraphs(*told, question.text), task=task, understood=False)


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
