"""An action is one change, from its proposal to its end. Confirmed ones make up the ledger."""

from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from typing import Literal, Self

from shopclerk.models.errors import ShopclerkError
from shopclerk.models.money import ZERO, Money, rounded, total
from shopclerk.models.personal import Kept, Personal
from shopclerk.models.requests import Effect, KindFacts, Request
from shopclerk.models.rules import Rule
from shopclerk.models.shop import Address, Item, OrderStatus, Payment, Variant, sum_of
from shopclerk.models.shop_rules import Override
from shopclerk.models.value import Moment, Value


class Stage(StrEnum):
    """Where an action stands: proposed, waiting for somebody, or at one of its ends."""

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


class PaidLine(Value):
    """Units of one variant, and what was paid for them after the discount and with tax."""

    variant_id: Kept[str]
    name: Kept[str]
    price: Money
    quantity: int
    paid: Money

    def part(self, quantity: int, currency: str) -> Self:
        paid = rounded(self.paid * quantity / self.quantity, currency)
        return self.but(quantity=quantity, paid=paid)


class PlanLine(PaidLine):
    """Units that an action takes off the order, and any variant that replaces them."""

    replacement: Variant | None = None
    difference: Decimal = ZERO
    """What the replacement costs more than was paid, or less when negative."""

    def part(self, quantity: int, currency: str) -> Self:
        difference = rounded(self.difference * quantity / self.quantity, currency)
        return super().part(quantity, currency).but(difference=difference)


class Movement(Payment):
    """A refund or a charge that an action calls for."""

    record: Payment | None = None
    """The shop's own record of this refund, as it was last seen. Several may share one."""
    is_netted: bool = False
    """It shows in what the shop says was charged, and has no refund of its own there."""
    is_late: bool = False
    """It arose after the action took effect, and is yet to be made."""

    @property
    def is_on_record(self) -> bool:
        return self.record is not None or self.is_netted

    def as_payment(self) -> Payment:
        return Payment(id=self.id, kind=self.kind, amount=self.amount, method_id=self.method_id)


class Plan(Value):
    """All that an action would do. The preview is written from this alone."""

    currency: Kept[str | None] = None
    lines: tuple[PlanLine, ...] = ()
    address: Personal[Address | None] = None
    recipient: Personal[str | None] = None
    return_by: date | None = None
    shipping: Money = ZERO
    fee: Money = ZERO
    deduction: Money = ZERO
    """What staff took off when they received the goods."""
    shortfall: Money = ZERO
    """How much less than was asked for the shop has settled it at."""
    has_prices: bool = True
    locks_order: bool = False
    movements: tuple[Movement, ...] = ()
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
    def worth(self) -> Decimal:
        """What the lines of a return come to, whether or not that much is left of the payment."""
        goods = total(line.paid for line in self.lines)
        return max(goods + self.shipping - self.fee - self.deduction - self.shortfall, ZERO)

    @property
    def is_known_to_refund_nothing(self) -> bool:
        return not (self.movements or self.shortfall or Rule.PAYMENT_UNKNOWN in self.held_by)

    @property
    def refund(self) -> Decimal:
        return sum_of(self.movements, "refund")

    @property
    def charge(self) -> Decimal:
        return sum_of(self.movements, "payment")


class RecordAtConfirmation(Value):
    """What the shop's own records said when an action was confirmed.

    A record that has moved on from this has caught up with the action, or overtaken it.
    """

    status: OrderStatus | None = None
    had_left: bool = False
    address: Personal[Address | None] = None
    address_has_changed: bool = False
    items: tuple[Item, ...] = ()
    payments: tuple[Payment, ...] = ()
    """With the refunds that have since turned out not to be this action's."""
    balances: Kept[dict[str, Money]] = {}
    """Of the gift cards whose balance the shop has not changed since."""


class Action(Value):
    """A request, with its plan and how far it has got."""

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
    baseline: RecordAtConfirmation = RecordAtConfirmation()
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
    doubt: Payment | None = None
    """A refund on the shop's record that may be this action's or another. Staff must say."""
    resumes_at: Stage | None = None
    """Where it stood before money came to be owed again, which made it a to-do once more."""
    movements_numbered: int = 0
    """How many ids its movements have used. None is used twice."""
    revision: int = 0
    """How often there has been news about it other than a step forward."""

    def as_of(self, now: datetime) -> Self:
        """Only a proposal expires. What waits for staff or for the shop never does."""
        has_expired = self.stage is Stage.PROPOSED and now >= self.expires_at
        return self.but(stage=Stage.EXPIRED) if has_expired else self

    @property
    def kind(self) -> str:
        return self.request.kind

    @property
    def facts(self) -> KindFacts:
        return self.request.facts

    @property
    def cancels_order(self) -> bool:
        return self.facts.effect is Effect.CANCEL_ORDER

    @property
    def refunds_goods(self) -> bool:
        return self.facts.effect is Effect.REFUND_GOODS

    @property
    def replaces_goods(self) -> bool:
        return self.facts.effect is Effect.REPLACE_GOODS

    @property
    def sends_goods_back(self) -> bool:
        return self.facts.sends_goods_back

    @property
    def label(self) -> str:
        """For staff, with nothing personal in it."""
        subject = f"order {self.order_id}" if self.order_id else "an account"
        return f"{self.kind.replace('_', ' ')} on {subject}"

    @property
    def movements(self) -> tuple[Movement, ...]:
        """With ids that the shop can put on its own record of them."""
        numbered = enumerate(self.plan.movements, start=1)
        return tuple(m if m.id else m.but(id=f"{self.id}-{number}") for number, m in numbered)

    def is_due(self, movement: Movement) -> bool:
        """Whether the shop has yet to make it."""
        return not movement.is_on_record and (self.applied_at is None or movement.is_late)

    @property
    def due(self) -> list[Movement]:
        return [movement for movement in self.movements if self.is_due(movement)]

    @property
    def made_off_record(self) -> list[Movement]:
        """Those that were marked as done, and that the shop's record does not show."""
        return [m for m in self.movements if not (m.is_on_record or self.is_due(m))]

    @property
    def open_refunds(self) -> list[Movement]:
        """Those that the shop's record has yet to show."""
        return [m for m in self.movements if m.kind == "refund" and not m.is_on_record]

    @property
    def added_by_shop(self) -> Decimal:
        """How much more the shop has refunded for a return than its lines come to."""
        is_priced = self.refunds_goods and any(each.record for each in self.movements)
        return max(self.plan.refund - self.plan.worth, ZERO) if is_priced else ZERO

    @property
    def progress(self) -> Stage:
        """How far it has got, leaving aside money that is owed again."""
        return self.resumes_at or self.stage

    @property
    def goods_are_back(self) -> bool:
        if not self.sends_goods_back:
            return False
        pays_last = self.plan.stages[-1:] == (Stage.REQUESTED,)
        return self.progress is Stage.DONE or (
            pays_last and self.stage in (Stage.REQUESTED, Stage.FAILED)
        )

    @property
    def is_still_owed(self) -> bool:
        """The payout has failed, but the goods are back or the change is made."""
        return self.stage is Stage.FAILED and (self.goods_are_back or self.applied_at is not None)

    @property
    def is_to_do(self) -> bool:
        return self.stage is Stage.REQUESTED or self.is_still_owed

    @property
    def is_carried_out_by_shop(self) -> bool:
        return self.applied_at is not None and self.plan.applied_by == "shop"

    @property
    def counts(self) -> bool:
        return self.stage in IN_LEDGER or self.is_still_owed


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


class QuestionOpen(ShopclerkError):
    code = "question_open"

    def __init__(self) -> None:
        super().__init__(
            "The shop's record has a refund that may be this one. Answer that question first."
        )
