"""Decides a request: either a plan, or a refusal that names its rule. Nothing here writes."""

from shopclerk.models.actions import Plan, Stage
from shopclerk.models.requests import (
    RETURNS,
    STAFF_REQUESTS,
    CancelOrder,
    ChangeDefaultAddress,
    ChangeOrderAddress,
    ChangeOrderPayment,
    Request,
    RequestRefund,
    SendNotification,
    SwapItems,
    UpdateOrderStatus,
)
from shopclerk.models.rules import Rule
from shopclerk.services.actions import changes, returns
from shopclerk.services.actions.context import OrderContext, RuleContext
from shopclerk.services.orders.ledger import CLOSED, FULFILMENT


def require_possible(context: RuleContext, kind: str) -> None:
    """The rules that depend only on the kind of request, and not on its details."""
    context.require(Rule.DISABLED_ACTIONS, kind not in context.rules.disabled_actions)
    if not isinstance(context, OrderContext) or kind == "send_notification":
        return
    status = context.order.status
    context.require(Rule.ORDER_CLOSED, status not in CLOSED, status=status)
    if kind == "update_order_status":
        context.require(Rule.IN_PROGRESS, status in FULFILMENT, "wait")
    elif kind in RETURNS:
        returns.require_open(context)
    else:
        changes.require_open(context, kind)


def plan(context: RuleContext, request: Request) -> Plan:
    require_possible(context, request.kind)
    if isinstance(request, SendNotification):
        context.require(Rule.NO_EMAIL_ADDRESS, context.email is not None, "nothing")
        draft = Plan(recipient=context.email)
    elif isinstance(request, ChangeDefaultAddress):
        draft = Plan(address=request.address)
    else:
        assert isinstance(context, OrderContext)
        draft = _plan_on_order(context, request)
    methods = (context.methods.get(movement.method_id) for movement in draft.movements)
    return draft.but(
        method_kinds={method.id: method.kind for method in methods if method},
        checked=tuple(context.checked),
        waived=tuple(context.waived),
        stages=_stages(context, request, draft),
        applied_by="shopclerk" if isinstance(request, STAFF_REQUESTS) else context.rules.applied_by,
    )


def _plan_on_order(
    context: OrderContext,
    request: CancelOrder
    | RequestRefund
    | SwapItems
    | ChangeOrderAddress
    | ChangeOrderPayment
    | UpdateOrderStatus,
) -> Plan:
    match request:
        case CancelOrder():
            draft = changes.plan_cancellation(context)
        case RequestRefund():
            draft = returns.plan_return(context, request)
        case SwapItems(kind="exchange_items"):
            draft = returns.plan_exchange(context, request)
        case SwapItems():
            draft = changes.plan_item_change(context, request)
        case ChangeOrderAddress():
            draft = changes.plan_address_change(context, request)
        case ChangeOrderPayment():
            draft = changes.plan_payment_change(context, request)
        case UpdateOrderStatus():
            context.require(Rule.STATUS_MOVES_MONEY, request.status in FULFILMENT, "nothing")
            draft = Plan()
    if draft.refund > draft.charge and _exceeds_limit(context, draft):
        draft = draft.but(held_by=(*draft.held_by, Rule.APPROVAL_ABOVE))
    if _payment_is_unknown(context, request.kind):
        draft = draft.but(held_by=(*draft.held_by, Rule.PAYMENT_UNKNOWN))
    elif request.kind in RETURNS and context.current_order.has_unexplained_refund:
        draft = draft.but(held_by=(*draft.held_by, Rule.EARLIER_REFUND))
    return draft.but(currency=context.order.currency, has_prices=context.order.has_prices)


def _exceeds_limit(context: OrderContext, draft: Plan) -> bool:
    """The limit is on all of an order's refunds, so several small ones cannot slip under it."""
    so_far = context.current_order.refunded(context.current_order.committed)
    return so_far + draft.refund > context.rules.approval_limit(context.order.currency)


def _payment_is_unknown(context: OrderContext, kind: str) -> bool:
    """No payment on record may mean an unpaid order, or a file that leaves payments out."""
    order = context.order
    is_large = order.subtotal > context.rules.approval_limit(order.currency)
    if not (order.knows_payments and order.has_prices):
        return kind in ("request_refund", "cancel_order")
    return not order.payments and (
        kind == "request_refund" or (kind == "cancel_order" and is_large)
    )


def _stages(context: RuleContext, request: Request, draft: Plan) -> tuple[Stage, ...]:
    approval = [Stage.AWAITING_APPROVAL] if draft.held_by else []
    if request.kind not in RETURNS:
        return (*approval, Stage.REQUESTED)
    if request.kind == "request_refund" and context.rules.refund_when == "confirmed":
        return (*approval, Stage.REQUESTED, Stage.AWAITING_GOODS)
    return (*approval, Stage.AWAITING_GOODS, Stage.REQUESTED)
