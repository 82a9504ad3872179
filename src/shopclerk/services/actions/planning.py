"""Decides a request: either a plan, or a refusal that names its rule. Nothing here writes."""

from collections.abc import Iterator

from shopclerk.models.actions import Plan, Stage
from shopclerk.models.requests import (
    REQUEST_TYPES,
    Effect,
    KindFacts,
    Request,
)
from shopclerk.models.rules import Rule
from shopclerk.services.actions.context import OrderContext, RuleContext
from shopclerk.services.actions.kinds import KINDS
from shopclerk.services.orders.ledger import CLOSED


def require_possible(context: RuleContext, kind: str) -> None:
    """The rules that depend only on the kind of request, and not on its details."""
    context.require(Rule.DISABLED_ACTIONS, kind not in context.rules.disabled_actions)
    if REQUEST_TYPES[kind].facts.about == "order":
        assert isinstance(context, OrderContext)
        status = context.order.status
        context.require(Rule.ORDER_CLOSED, status not in CLOSED, status=status)
    KINDS[kind].check(context)


def plan(context: RuleContext, request: Request) -> Plan:
    require_possible(context, request.kind)
    kind, facts = KINDS[request.kind], request.facts
    draft = kind.plan(context, request)
    if facts.about == "order":
        assert isinstance(context, OrderContext)
        draft = draft.but(
            held_by=(*draft.held_by, *_holds(context, facts, draft)),
            currency=context.order.currency,
            has_prices=context.order.has_prices,
        )
    methods = (context.methods.get(movement.method_id) for movement in draft.movements)
    approval = [Stage.AWAITING_APPROVAL] if draft.held_by else []
    return draft.but(
        method_kinds={method.id: method.kind for method in methods if method},
        checked=tuple(context.checked),
        waived=tuple(context.waived),
        stages=(*approval, *kind.stages(context)),
        applied_by="shopclerk" if facts.staff_only else context.rules.applied_by,
    )


def _holds(context: OrderContext, facts: KindFacts, draft: Plan) -> Iterator[Rule]:
    """Why staff must approve it. These guard the money, so no kind can leave them out."""
    if draft.refund > draft.charge and _exceeds_limit(context, draft):
        yield Rule.APPROVAL_ABOVE
    if _payment_is_unknown(context, facts.effect):
        yield Rule.PAYMENT_UNKNOWN
    elif facts.sends_goods_back and context.current_order.has_unexplained_refund:
        yield Rule.EARLIER_REFUND


def _exceeds_limit(context: OrderContext, draft: Plan) -> bool:
    """The limit is on all of an order's refunds, so several small ones cannot slip under it."""
    so_far = context.current_order.refunded(context.current_order.committed)
    return so_far + draft.refund > context.rules.approval_limit(context.order.currency)


def _payment_is_unknown(context: OrderContext, effect: Effect) -> bool:
    """No payment on record may mean an unpaid order, or a file that leaves payments out."""
    order = context.order
    is_large = order.subtotal > context.rules.approval_limit(order.currency)
    if not (order.knows_payments and order.has_prices):
        return effect in (Effect.REFUND_GOODS, Effect.CANCEL_ORDER)
    return not order.payments and (
        effect is Effect.REFUND_GOODS or (effect is Effect.CANCEL_ORDER and is_large)
    )
