"""Acting for a customer, and deciding about an action that waits."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Depends, Form
from fastapi.responses import Response

from shopclerk.app.desk.errors import explain
from shopclerk.app.desk.request_forms import override_in, request_in, units_in
from shopclerk.app.desk.visit import TheForm, TheVisit, Visit
from shopclerk.models.actions import Action, PaidLine
from shopclerk.models.errors import BadInput, Busy, NotFound
from shopclerk.models.fields import Id
from shopclerk.models.money import ZERO, Money
from shopclerk.models.proposals import Proposal, RefundAnswer
from shopclerk.models.queues import queue_of
from shopclerk.models.requests import REQUEST_TYPES, Prose
from shopclerk.models.rules import Refused, Rule
from shopclerk.models.shop import Variant, sum_of
from shopclerk.services.actions.notify import WHY_HELD
from shopclerk.services.actions.receiving import can_be_reduced
from shopclerk.services.orders.ledger import FULFILMENT
from shopclerk.services.orders.line_values import units

MAX_RECORD_ENTRIES = 100

router = APIRouter(prefix="/actions")

Note = Annotated[Prose, Form()]


class SwappableItem(NamedTuple):
    """All the units of one variant, and what they could be swapped for."""

    line: PaidLine
    variant: Variant | None
    others: list[Variant]


@router.get("/new")
def request_form(
    visit: TheVisit, kind: str, order: Id | None = None, customer: Id | None = None
) -> Response:
    services = visit.services
    if kind not in REQUEST_TYPES:
        raise NotFound("kind of action", kind[:40])
    facts = REQUEST_TYPES[kind].facts
    is_about_account = facts.about == "account" or (facts.about == "either" and order is None)
    if (customer if is_about_account else order) is None:
        raise BadInput("Start this from the page of an order or of a customer.")
    found = None if is_about_account else services.orders.get(visit.caller, str(order))
    customer = found.customer_id if found else customer
    obstacle = _obstacle(visit, kind, found.id) if found else None
    return visit.render(
        "request.html",
        kind=kind,
        order=found,
        customer_id=customer,
        customer=visit.customer(customer),
        goods=_goods(visit, services.orders.held_lines(visit.caller, found.id)) if found else [],
        statuses=FULFILMENT,
        obstacle=obstacle and explain(obstacle),
        obstacle_rule=obstacle and obstacle.rule,
        waivable=_in_force(visit, facts.waivable_rules),
        language=_language_of(visit, customer),
    )


@router.post("")
def propose(
    visit: TheVisit,
    form: TheForm,
    customer: Annotated[Id | None, Form()] = None,
    language: Annotated[Id | None, Form()] = None,
) -> Response:
    caller = visit.speaking_for(customer) if customer else visit.caller
    proposal = visit.services.proposals.propose(
        caller, request_in(form), language, override=override_in(form)
    )
    return _show(visit, proposal)


@router.get("/{action_id}")
def action_page(visit: TheVisit, action_id: Id) -> Response:
    services = visit.services
    action = services.action_queues.action(visit.caller, action_id)
    return visit.render(
        "action.html",
        action=action,
        queue=queue_of(action),
        question=action.doubt and services.proposals.get(visit.caller, action.id).question,
        why_held=WHY_HELD,
        can_reduce=can_be_reduced(action),
        seen=_fingerprint(action),
        customer=visit.customer(action.customer_id),
        goods=_goods(visit, action.plan.lines),
        waivable=_in_force(visit, action.facts.waivable_rules),
        record=services.action_review.record(visit.caller, action.id, None, MAX_RECORD_ENTRIES, 0),
    )


def _as_seen(visit: TheVisit, action_id: Id, seen: Annotated[str, Form()]) -> str:
    """A decision is about what the page showed, and a colleague may have got there first."""
    if _fingerprint(visit.services.action_queues.action(visit.caller, action_id)) != seen:
        raise Busy("This action has changed since you opened it. Reload the page and look again.")
    return action_id


Unchanged = Annotated[str, Depends(_as_seen)]


@router.post("/{action_id}/confirm")
def confirm(visit: TheVisit, action: Unchanged) -> Response:
    proposal = visit.services.proposals.confirm(visit.caller, action)
    if proposal.replacement:
        return _show(visit, proposal.replacement, "The details changed. This is the new preview.")
    return _show(visit, proposal)


@router.post("/{action_id}/decline")
def decline(visit: TheVisit, action: Unchanged) -> Response:
    proposal = visit.services.proposals.decline(visit.caller, action, announce=False)
    return _show(visit, proposal, "Discarded. Nothing has changed.")


@router.post("/{action_id}/approve")
def approve(visit: TheVisit, action: Unchanged, form: TheForm, note: Note = "") -> Response:
    proposal = visit.services.action_review.approve(visit.caller, action, note, override_in(form))
    return _show(visit, proposal, "Approved.")


@router.post("/{action_id}/reject")
def reject(visit: TheVisit, action: Unchanged, note: Note = "") -> Response:
    proposal = visit.services.action_review.reject(visit.caller, action, _required(note))
    return _show(visit, proposal, "Rejected.")


@router.post("/{action_id}/receive")
def receive(
    visit: TheVisit,
    action: Unchanged,
    form: TheForm,
    deduction: Annotated[Money | None, Form()] = None,
    note: Note = "",
    shown_refund: Annotated[Money | None, Form()] = None,
) -> Response:
    """A refund that would change is shown first, and the same form is then sent again."""
    is_counted = any(name.startswith("units:") for name in form)
    accepted = list(units_in(form)) if is_counted else None
    action_review = visit.services.action_review
    before = visit.services.action_queues.action(visit.caller, action)
    after = action_review.receipt(visit.caller, action, accepted, deduction or ZERO)
    is_reduced = deduction or units(after.plan.lines) != units(before.plan.lines)
    if (
        is_reduced or after.plan.refund != before.plan.refund
    ) and shown_refund != after.plan.refund:
        return visit.render(
            "receipt.html",
            action=after,
            before=before.plan.refund,
            note=_required(note) if is_reduced else note,
            accepted=units(after.plan.lines),
            seen=_fingerprint(before),
        )
    proposal = action_review.receive(visit.caller, action, accepted, deduction or ZERO, note)
    return _show(visit, proposal, "The goods are received.")


@router.post("/{action_id}/done")
def mark_done(
    visit: TheVisit,
    action: Unchanged,
    note: Note = "",
    refunded: Annotated[Money | None, Form()] = None,
) -> Response:
    proposal = visit.services.action_review.mark_done(visit.caller, action, note, refunded)
    return _show(visit, proposal, "Marked as done.")


@router.post("/{action_id}/answer")
def answer(
    visit: TheVisit,
    action: Unchanged,
    question: Annotated[Id, Form()],
    answer: Annotated[RefundAnswer, Form()],
) -> Response:
    proposal = visit.services.action_review.answer(visit.caller, action, question, answer)
    return _show(visit, proposal, "Answered.")


@router.post("/{action_id}/failed")
def mark_failed(visit: TheVisit, action: Unchanged, note: Note = "") -> Response:
    proposal = visit.services.action_review.mark_failed(visit.caller, action, _required(note))
    return _show(visit, proposal, "Marked as failed.")


def _show(visit: Visit, proposal: Proposal, flash: str = "") -> Response:
    return visit.redirect(f"/staff/actions/{proposal.action_id}", flash)


def _required(note: str) -> str:
    if not note.strip():
        raise BadInput("Give a note that tells the customer why.")
    return note.strip()


def _fingerprint(action: Action) -> str:
    due = sum_of(action.due, "refund")
    return f"{action.stage} {action.plan.refund} {action.plan.charge} {due}"


def _obstacle(visit: Visit, kind: str, order_id: str) -> Refused | None:
    try:
        visit.services.proposals.require_possible(visit.caller, kind, order_id)
    except Refused as refusal:
        return refusal
    return None


def _in_force(visit: Visit, rules: Sequence[Rule]) -> list[Rule]:
    """Leaves out the rules that this shop has not switched on."""
    settings = dict(visit.services.config.rules)
    always = (Rule.CANCEL_WHEN, Rule.CHANGE_WHEN)
    return [rule for rule in rules if rule in always or settings.get(rule, True)]


def _goods(visit: Visit, lines: Sequence[PaidLine]) -> list[SwappableItem]:
    found, by_variant = [], {line.variant_id: line for line in lines}
    for variant_id, quantity in units(lines).items():
        product = visit.services.products.find(variant_id)
        variant = product.variant(variant_id) if product else None
        variants = product.variants if product and variant else ()
        others = [other for other in variants if other.available and other.id != variant_id]
        found.append(SwappableItem(by_variant[variant_id].but(quantity=quantity), variant, others))
    return found


def _language_of(visit: Visit, customer_id: str | None) -> str | None:
    """That of their latest conversation."""
    if customer_id is None:
        return None
    latest = visit.services.conversations.latest(visit.speaking_for(customer_id), 1)
    return next(filter(None, (each.dialogue.language for each in latest)), None)
