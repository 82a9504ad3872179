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
from shopclerk.services.actions.context import Case, OrderCase
from shopclerk.services.orders.ledger import CLOSED, FULFILMENT


def require_possible(case: Case, kind: str) -> None:
    """The rules that depend only on the kind of request, and not on its details."""
    case.require(Rule.DISABLED_ACTIONS, kind not in case.rules.disabled_actions)
    if not isinstance(case, OrderCase) or kind == "send_notification":
        return
    status = case.order.status
    case.require(Rule.ORDER_CLOSED, status not in CLOSED, status=status)
    if kind == "update_order_status":
        case.require(Rule.IN_PROGRESS, status in FULFILMENT, "wait")
    elif kind in RETURNS:
        returns.require_open(case)
    else:
        changes.require_open(case, kind)


def plan(case: Case, request: Request) -> Plan:
    require_possible(case, request.kind)
    if isinstance(request, SendNotification):
        case.require(Rule.NO_EMAIL_ADDRESS, case.email is not None, "nothing")
        draft = Plan(recipient=case.email)
    elif isinstance(request, ChangeDefaultAddress):
        draft = Plan(address=request.address)
    else:
        assert isinstance(case, OrderCase)
        draft = _plan_on_order(case, request)
    methods = (case.methods.get(movement.method_id) for movement in draft.movements)
    return draft.but(
        method_kinds={method.id: method.kind for method in methods if method},
        checked=tuple(case.checked),
        waived=tuple(case.waived),
        stages=_stages(case, request, draft),
        applied_by="shopclerk" if isinstance(request, STAFF_REQUESTS) else case.rules.applied_by,
    )


def _plan_on_order(
    case: OrderCase,
    request: CancelOrder
    | RequestRefund
    | SwapItems
    | ChangeOrderAddress
    | ChangeOrderPayment
    | UpdateOrderStatus,
) -> Plan:
    match request:
        case CancelOrder():
            draft = changes.plan_cancellation(case)
        case RequestRefund():
            draft = returns.plan_return(case, request)
        case SwapItems(kind="exchange_items"):
            draft = returns.plan_exchange(case, request)
        case SwapItems():
            draft = changes.plan_item_change(case, request)
        case ChangeOrderAddress():
            draft = changes.plan_address_change(case, request)
        case ChangeOrderPayment():
            draft = changes.plan_payment_change(case, request)
        case UpdateOrderStatus():
            case.require(Rule.STATUS_MOVES_MONEY, request.status in FULFILMENT, "nothing")
            draft = Plan()
    if draft.refund > draft.charge and _exceeds_limit(case, draft):
        draft = draft.but(held_by=(*draft.held_by, Rule.APPROVAL_ABOVE))
    if _payment_is_unknown(case, request.kind):
        draft = draft.but(held_by=(*draft.held_by, Rule.PAYMENT_UNKNOWN))
    elif request.kind in RETURNS and case.standing.has_unexplained_refund:
        draft = draft.but(held_by=(*draft.held_by, Rule.EARLIER_REFUND))
    return draft.but(currency=case.order.currency, has_prices=case.order.has_prices)


def _exceeds_limit(case: OrderCase, draft: Plan) -> bool:
    """The limit is on all of an order's refunds, so several small ones cannot slip under it."""
    so_far = case.standing.refunded(case.standing.committed)
    return so_far + draft.refund > case.rules.approval_limit(case.order.currency)


def _payment_is_unknown(case: OrderCase, kind: str) -> bool:
    """No payment on record may mean an unpaid order, or a file that leaves payments out."""
    order = case.order
    is_large = order.subtotal > case.rules.approval_limit(order.currency)
    if not (order.knows_payments and order.has_prices):
        return kind in ("request_refund", "cancel_order")
    return not order.payments and (
        kind == "request_refund" or (kind == "cancel_order" and is_large)
    )


def _stages(case: Case, request: Request, draft: Plan) -> tuple[Stage, ...]:
    approval = [Stage.AWAITING_APPROVAL] if draft.held_by else []
    if request.kind not in RETURNS:
        return (*approval, Stage.REQUESTED)
    if request.kind == "request_refund" and case.rules.refund_when == "confirmed":
        return (*approval, Stage.REQUESTED, Stage.AWAITING_GOODS)
    return (*approval, Stage.AWAITING_GOODS, Stage.REQUESTED)
