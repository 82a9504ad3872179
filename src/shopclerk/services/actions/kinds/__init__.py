"""The kinds of action, one module for each. Only these know one kind from another."""

from typing import Any

from shopclerk.services.actions.kinds.cancel_order import CancelOrderKind
from shopclerk.services.actions.kinds.change_default_address import ChangeDefaultAddressKind
from shopclerk.services.actions.kinds.change_order_address import ChangeOrderAddressKind
from shopclerk.services.actions.kinds.change_order_items import ChangeOrderItemsKind
from shopclerk.services.actions.kinds.change_order_payment import ChangeOrderPaymentKind
from shopclerk.services.actions.kinds.exchange_items import ExchangeItemsKind
from shopclerk.services.actions.kinds.protocol import ActionKind
from shopclerk.services.actions.kinds.request_refund import RequestRefundKind
from shopclerk.services.actions.kinds.send_notification import SendNotificationKind
from shopclerk.services.actions.kinds.update_order_status import UpdateOrderStatusKind

KINDS: dict[str, ActionKind[Any, Any]] = {
    "cancel_order": CancelOrderKind(),
    "request_refund": RequestRefundKind(),
    "exchange_items": ExchangeItemsKind(),
    "change_order_items": ChangeOrderItemsKind(),
    "change_order_address": ChangeOrderAddressKind(),
    "change_order_payment": ChangeOrderPaymentKind(),
    "change_default_address": ChangeDefaultAddressKind(),
    "update_order_status": UpdateOrderStatusKind(),
    "send_notification": SendNotificationKind(),
}
