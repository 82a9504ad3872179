"""Actions and orders as callers see them."""

from datetime import date
from decimal import Decimal
from typing import Literal

from pydantic import Field

from shopclerk.models.actions import PaidLine, PlanLine, Stage
from shopclerk.models.fields import AsOf
from shopclerk.models.money import ZERO, Money
from shopclerk.models.personal import Kept, Personal
from shopclerk.models.requests import Request
from shopclerk.models.rules import Rule
from shopclerk.models.shop import Order, Payment
from shopclerk.models.value import Moment, Value

RefundAnswer = Literal["same", "separate", "part"]


class RefundReading(Value):
    """One answer to a question, and what follows from it."""

    answer: RefundAnswer
    text: Kept[str]
    refund: Money = Field(description="What is then left for the shop to pay out.")


class RefundQuestion(Value):
    """Whether a refund on the shop's record is the one that an action calls for."""

    id: Kept[str]
    text: Kept[str]
    shop_refund: Payment
    readings: tuple[RefundReading, ...]


class Proposal(Value):
    """An action as callers see it, at any stage."""

    action_id: Kept[str]
    kind: Kept[str]
    status: Stage
    summary: Personal[str] = Field(description="The preview that is confirmed. Code writes it.")
    outcome: Personal[str | None] = Field(
        description="What has really happened since, in a few sentences."
    )
    order_id: Kept[str | None]
    customer_id: Kept[str | None]
    request: Request
    items: tuple[PlanLine, ...]
    currency: Kept[str | None]
    refund: Money = Field(description="On a to-do, only what is left to pay out.")
    charge: Money
    movements: tuple[Payment, ...]
    refunded: Money = Field(default=ZERO, description="What the shop has paid out for it.")
    deduction: Money = Field(default=ZERO, description="What staff took off the refund.")
    question: RefundQuestion | None = Field(
        default=None, description="For staff and the shop. No money is asked for until answered."
    )
    needs_check: bool = Field(
        default=False, description="It comes from a backup, and may have been carried out since."
    )
    needs_approval: bool
    reference: Kept[str | None]
    expires_at: Moment | None
    replacement: "Proposal | None" = Field(
        default=None, description="The fresh proposal, when this one's preview stopped being true."
    )


class Eligibility(Value):
    """What a return of everything returnable would come to, or why there can be none."""

    order_id: str
    eligible: bool
    explanation: str
    rule: Rule | None = None
    items: tuple[PaidLine, ...] = ()
    currency: str | None = None
    refund: Money = ZERO
    needs_approval: bool = False
    return_by: date | None = None


class ActionProgress(Value):
    action_id: str
    kind: str
    status: Stage
    moves_money: bool
    outcome: str


class OrderReport(Order):
    """An order as it stands, with what has been asked for on it."""

    paid: Decimal = Field(description="Payments less refunds.")
    refunded: Money
    owed: Money = Field(default=ZERO, description="What the shop has yet to pay the customer.")
    requests: tuple[ActionProgress, ...]
    as_of: AsOf = None
