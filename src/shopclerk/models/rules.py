"""The rules by which an action is refused or held for staff."""

from enum import StrEnum

from shopclerk.models.errors import ShopclerkError


class Rule(StrEnum):
    """Why an action is refused or held. Each has its sentence in the message catalogues."""

    # The shop's choices, named as in shop.toml.
    DISABLED_ACTIONS = "disabled_actions"
    CANCEL_WHEN = "cancel_when"
    CHANGE_WHEN = "change_when"
    LOCK_AFTER_ITEM_CHANGE = "lock_after_item_change"
    ONE_RETURN_PER_ORDER = "one_return_per_order"
    RETURN_WINDOW_DAYS = "return_window_days"
    NON_RETURNABLE = "non_returnable"
    RETURN_FEE = "return_fee"
    APPROVAL_ABOVE = "approval_above"

    # True in every shop.
    DELIVERED_FIRST = "delivered_first"
    REFUND_DESTINATION = "refund_destination"
    DELIVERY_DATE_UNKNOWN = "delivery_date_unknown"
    PAYMENT_UNKNOWN = "payment_unknown"
    EARLIER_REFUND = "earlier_refund"
    ORDER_CLOSED = "order_closed"
    IN_PROGRESS = "in_progress"
    ITEM_NOT_HELD = "item_not_held"
    NOTHING_TO_RETURN = "nothing_to_return"
    NOTHING_PAID = "nothing_paid"
    NO_CHANGE = "no_change"
    SAME_PRODUCT = "same_product"
    OUT_OF_STOCK = "out_of_stock"
    OWN_PAYMENT_METHOD = "own_payment_method"
    GIFT_CARD_BALANCE = "gift_card_balance"
    STATUS_MOVES_MONEY = "status_moves_money"
    NO_EMAIL_ADDRESS = "no_email_address"
    ONE_AT_A_TIME = "one_at_a_time"


class Refused(ShopclerkError):
    """A request that breaks a rule. `Translator.explain` words it, with what to do instead."""

    code = "refused"

    def __init__(self, rule: Rule, instead: str = "staff", **details: object) -> None:
        super().__init__(f"Refused by the rule {rule}.")
        self.rule = rule
        self.instead = instead
        self.details = details
