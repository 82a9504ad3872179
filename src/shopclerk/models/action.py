"""An action is one change, from its proposal to its end. Confirmed ones make up the ledger."""

from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from typing import Literal, Self

from pydantic import Field

from shopclerk.models.errors import ShopclerkError
from shopclerk.models.fields import AsOf
from shopclerk.models.money import ZERO, Money, rounded
from shopclerk.models.personal import Kept, Personal
from shopclerk.models.requests import RETURNS, Override, Request
from shopclerk.models.rules import Rule
from shopclerk.models.shop import Address, Item, Order, OrderStatus, Payment, Variant, sum_of
from shopclerk.models.value import Moment, Value


class Stage(StrEnum):
    PROPOSED = "proposed"

    AWAITING_APPROVAL = "awaiting_approval"
    AWAITING_GOODS = "awaiting_goods"
    REQUESTED = "requested"
    """A to-do for the shop. Passing this stage is what gives an action its effect."""

    DONE = "done"
    TICKETED = "ticketed"
    DECLINED = "declined"
    EXPIRED = "expired"
    SUPERSEDED = "superseded"
    REFUSED = "refused"
    REJECTED = "rejected"
    FAILED = "failed"


UNDER_WAY = (Stage.AWAITING_APPROVAL, Stage.AWAITING_GOODS, Stage.REQUESTED)
IN_LEDGER = (*UNDER_WAY, Stage.DONE)
LAPSED = (Stage.EXPIRED, Stage.SUPERSEDED, Stage.REFUSED)


class Lot(Value):
    """Units of one variant, and what was paid for them after the discount and with tax."""

    variant_id: Kept[str]
    name: Kept[str]
    price: Money
    quantity: int
    paid: Money

    def part(self, quantity: int, currency: str) -> Self:
        paid = rounded(self.paid * quantity / self.quantity, currency)
        return self.but(quantity=quantity, paid=paid)


class PlanLine(Lot):
    replacement: Variant | None = None
    difference: Decimal = ZERO
    """What the replacement costs more than was paid, or less when negative."""


class Plan(Value):
    """All that an action would do. The preview is written from this alone."""

    currency: Kept[str | None] = None
    lines: tuple[PlanLine, ...] = ()
    address: Personal[Address | None] = None
    recipient: Personal[str | None] = None
    return_by: date | None = None
    shipping: Money = ZERO
    fee: Money = ZERO
    locks_order: bool = False
    movements: tuple[Payment, ...] = ()
    method_kinds: Kept[dict[str, str]] = {}
    """The kind of each payment method that the movements name, where it is known."""
    checked: tuple[Rule, ...] = ()
    waived: tuple[Rule, ...] = ()
    held_by: tuple[Rule, ...] = ()
    """Why staff must approve it."""
    stages: tuple[Stage, ...] = ()
    """What it goes through once confirmed."""
    applied_by: Literal["shop", "shopclerk"] = "shopclerk"

    def previews_like(self, other: "Plan") -> bool:
        return self.but(checked=()) == other.but(checked=())

    @property
    def refund(self) -> Decimal:
        return sum_of(self.movements, "refund")

    @property
    def charge(self) -> Decimal:
        return sum_of(self.movements, "payment")


class Baseline(Value):
    """What the shop's own records said when an action was confirmed.

    A record that has moved on from this has caught up with the action, or overtaken it.
    """

    status: OrderStatus | None = None
    had_left: bool = False
    address: Personal[Address | None] = None
    address_has_changed: bool = False
    items: tuple[Item, ...] = ()
    payments: tuple[Payment, ...] = ()
    balances: Kept[dict[str, Money]] = {}
    """Of the gift cards whose balance the shop has not changed since."""


class Action(Value):
    id: Kept[str]
    stage: Stage
    request: Request
    plan: Plan
    order_id: Kept[str | None]
    customer_id: Kept[str | None]
    conversation_id: Kept[str | None]
    language: Kept[str]
    proposed_by: Kept[str]
    proposed_by_staff: bool
    created_at: Moment
    expires_at: Moment
    override: Override | None = None
    baseline: Baseline = Baseline()
    confirmed_at: Moment | None = None
    applied_at: Moment | None = None
    reference: Kept[str | None] = None
    """A return's reference, or the ticket that a swap became."""
    note: Personal[str] = ""
    """For the customer: why it was refused, rejected, reduced or failed."""
    replaced_by: Kept[str | None] = None
    mailed_to: Personal[str | None] = None
    needs_check: bool = False
    """It comes from a backup, and may have been carried out since that was made."""

    def as_of(self, now: datetime) -> Self:
        """Only a proposal expires. What waits for staff or for the shop never does."""
        has_expired = self.stage is Stage.PROPOSED and now >= self.expires_at
        return self.but(stage=Stage.EXPIRED) if has_expired else self

    @property
    def kind(self) -> str:
        return self.request.kind

    @property
    def label(self) -> str:
        """For staff, with nothing personal in it."""
        subject = f"order {self.order_id}" if self.order_id else "an account"
        return f"{self.kind.replace('_', ' ')} on {subject}"

    @property
    def movements(self) -> tuple[Payment, ...]:
        """With ids that the shop can put on its own record of them."""
        numbered = enumerate(self.plan.movements, start=1)
        return tuple(each.but(id=each.id or f"{self.id}-{number}") for number, each in numbered)

    @property
    def goods_are_back(self) -> bool:
        if not self.sends_goods_back:
            return False
        pays_last = self.plan.stages[-1:] == (Stage.REQUESTED,)
        return self.stage is Stage.DONE or (
            pays_last and self.stage in (Stage.REQUESTED, Stage.FAILED)
        )

    @property
    def is_carried_out_by_shop(self) -> bool:
        return self.applied_at is not None and self.plan.applied_by == "shop"

    @property
    def counts(self) -> bool:
        """Goods that are back stay back, and stay owed for, although the payout has failed."""
        return self.stage in IN_LEDGER or self.goods_are_back

    @property
    def sends_goods_back(self) -> bool:
        return self.kind in RETURNS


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
    refund: Money
    charge: Money
    movements: tuple[Payment, ...]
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
    items: tuple[Lot, ...] = ()
    currency: str | None = None
    refund: Money = ZERO
    needs_approval: bool = False
    return_by: date | None = None


class Progress(Value):
    action_id: str
    kind: str
    status: Stage
    moves_money: bool
    outcome: str


class OrderReport(Order):
    """An order as it stands, with what has been asked for on it."""

    paid: Decimal = Field(description="Payments less refunds.")
    refunded: Money
    requests: tuple[Progress, ...]
    as_of: AsOf = None


class RecordEntry(Value):
    """One line of the append-only record of who did what, when, and under which rule."""

    action_id: Kept[str]
    order_id: Kept[str | None]
    at: Moment
    actor: Kept[str]
    event: Kept[str]
    rules: tuple[Rule, ...] = ()
    movements: tuple[Payment, ...] = ()
    note: Personal[str] = ""


class WrongStage(ShopclerkError):
    code = "wrong_stage"

    def __init__(self, action: Action, needed: Stage) -> None:
        super().__init__(f"Action {action.id} is {action.stage}, not {needed}.")


class PlanChanged(ShopclerkError):
    code = "preview_changed"
