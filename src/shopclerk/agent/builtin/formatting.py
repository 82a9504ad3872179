"""Puts tool results into sentences."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal

from babel.dates import format_timedelta

from shopclerk.agent.turn import Turn
from shopclerk.models.actions import Stage
from shopclerk.models.errors import NotFound, ShopclerkError
from shopclerk.models.money import Amount
from shopclerk.models.profiles import FactKey, Profile
from shopclerk.models.proposals import Eligibility, OrderReport, Proposal
from shopclerk.models.rules import Refused
from shopclerk.models.shop import Customer, Order, OrderStatus, Parcel, Product, Shipment
from shopclerk.models.tickets import Ticket
from shopclerk.models.value import Value
from shopclerk.services.actions.descriptions import method_name
from shopclerk.text.translator import catalogue
from shopclerk.tools.orders import OrderList
from shopclerk.tools.tickets import TicketList

MAX_LISTED = 8
MAX_ITEMS_NAMED = 3
NOT_SENT_YET = (OrderStatus.PENDING, OrderStatus.CONFIRMED)
UNDER_WAY = (OrderStatus.SHIPPED, OrderStatus.OUT_FOR_DELIVERY)
NO_ITEMS = "\0"
"""Marks the place of the items in a sentence, so that it can go with its brackets or colon."""
Dated = OrderReport | Parcel

_AROUND_NO_ITEMS = re.compile(rf"\s*[(（]{NO_ITEMS}[)）]|\s*[:：]?\s*{NO_ITEMS}")


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def listing(heading: str, lines: Iterable[str]) -> str:
    return "\n".join([heading, *(f"- {line}" for line in lines)])


class ResultFormatter:
    def __init__(self, turn: Turn) -> None:
        call = turn.call
        self._length = turn.profile.get(FactKey.ANSWER_LENGTH)
        self._translator = call.translator
        self._say = call.translator.say
        self._currency = call.services.config.shop.currency
        self._now = call.services.clock()
        self._today = self._translator.day(self._now)

    def describe(self, result: Value | ShopclerkError) -> str:
        """Empty for a result that is of no use to the customer."""
        match result:
            case OrderReport():
                return self.order(result)
            case Parcel():
                return self.parcel(result)
            case OrderList():
                return self.orders(result.orders)
            case TicketList():
                return self.tickets(result.tickets)
            case Ticket():
                return self.ticket_filed(result)
            case Customer():
                return self.customer(result)
            case Product():
                return self.product(result)
            case Eligibility():
                return result.explanation
            case Proposal():
                return self.proposal(result)
            case Refused() | NotFound():
                return self._translator.explain(result)
            case _:
                return ""

    def age(self, results: Iterable[object]) -> str:
        """How old the data is, if the shop has not sent one of these results' orders for long."""
        records = (r for each in results for r in getattr(each, "orders", [each]))
        oldest = min((r.as_of for r in records if isinstance(r, Dated) and r.as_of), default=None)
        if oldest is None:
            return ""
        age = format_timedelta(self._now - oldest, threshold=1.5, locale=self._translator.language)
        return self._say("order.as_of", time=oldest, age=age)

    def order(self, order: OrderReport) -> str:
        sentences = [self._about(f"order.{order.status}", order)]
        if order.status in UNDER_WAY and (unsent := order.unsent_items):
            sentences = [
                self._say("order.partly_shipped", order=order.id),
                self._say("order.unsent", items=unsent),
            ]
        if order.status is OrderStatus.DELIVERED and order.delivered_at:
            sentences.append(
                self._say("order.delivered_on", date=self._translator.day(order.delivered_at))
            )
        if order.status in NOT_SENT_YET and order.address and self._length != "short":
            sentences.append(self._say("order.goes_to", address=order.address))
        if order.status is not OrderStatus.CANCELLED:
            for shipment in order.shipments:
                sentences += self._contents(shipment, order) + self._shipment(
                    shipment, order.status
                )
        if order.status in UNDER_WAY and not order.shipments:
            sentences.append(self._say("parcel.no_tracking"))
        if not order.requests:
            sentences += self.money(order)
        return paragraphs(
            self._translator.sentences(sentences), *(r.outcome for r in order.requests[-2:])
        )

    def refund(self, order: OrderReport) -> str:
        if outcomes := [request.outcome for request in order.requests if request.moves_money]:
            return paragraphs(*outcomes[-2:])
        status = self._about(f"order.{order.status}", order)
        money = self.money(order) or [self._say("order.no_refund")]
        return self._translator.sentences([status, *money])

    def parcel(self, parcel: Parcel) -> str:
        lead = self._say("parcel.of_order", order=parcel.order_id, status=parcel.order_status)
        return self._translator.sentences([lead, *self._shipment(parcel, parcel.order_status)])

    def orders(self, orders: tuple[OrderReport, ...]) -> str:
        if not orders:
            return self._say("order.none")
        return listing(self._say("order.list"), map(self.label, orders[:MAX_LISTED]))

    def label(self, order: Order) -> str:
        return self._about("order.label", order)

    def tickets(self, tickets: tuple[Ticket, ...]) -> str:
        return paragraphs(*map(self._ticket, tickets[:MAX_ITEMS_NAMED])) or self._say("ticket.none")

    def _ticket(self, ticket: Ticket) -> str:
        status, day = self._say(f"ticket.{ticket.status}"), self._translator.day
        report = self._say("ticket.report", ticket=ticket.id, subject=ticket.subject, status=status)
        if entry := ticket.last_word_from_staff:
            news = self._say("ticket.news", date=day(entry.time), update=entry.text)
        else:
            news = self._say("ticket.no_news", date=day(ticket.created_at))
        return self._translator.sentences([report, news])

    def ticket_filed(self, ticket: Ticket) -> str:
        filed = self._say(
            "ticket.filed" if len(ticket.timeline) == 1 else "ticket.added", ticket=ticket.id
        )
        reach = self._say("ticket.reach", email=ticket.email) if ticket.email else ""
        return self._translator.sentences([filed, reach])

    def customer(self, customer: Customer) -> str:
        methods = [
            method_name(method.id, method.kind, self._translator)
            + (
                ""
                if method.balance is None
                else self._say("account.balance", balance=self._priced(method.balance))
            )
            for method in customer.payment_methods
        ]
        details = {
            "name": customer.name,
            "email": customer.email,
            "address": customer.address,
            "methods": methods,
        }
        lines = (
            self._say(f"account.{key}", value=value) for key, value in details.items() if value
        )
        return listing(self._say("account.heading"), lines)

    def products(self, namesakes: Sequence[Product]) -> str:
        """Products that share a name are told apart by their ids."""
        if len(namesakes) == 1:
            return self.product(namesakes[0])
        return paragraphs(*(self.product(each, f"{each.name} ({each.id})") for each in namesakes))

    def product(self, product: Product, title: str = "") -> str:
        in_stock_first = sorted(product.variants, key=lambda variant: not variant.available)
        lines = (
            self._say(
                "product.in_stock" if variant.available else "product.sold_out",
                variant=variant if variant.options else product.name,
                price=self._priced(variant.price),
            )
            for variant in in_stock_first[: 2 * MAX_LISTED]
        )
        return listing(self._say("product.heading", product=title or product.name), lines)

    def profile(self, profile: Profile) -> str:
        if not profile.facts:
            return self._say("profile.empty")
        lines = (self.fact(fact.key, fact.value) for fact in profile.facts)
        return listing(self._say("profile.heading"), lines)

    def fact(self, key: FactKey, value: str) -> str:
        shown = catalogue(self._translator.language)["fact_value"].get(value, value)
        return self._say("profile.fact", key=self._say(f"fact.{key}"), value=shown)

    def proposal(self, proposal: Proposal) -> str:
        if proposal.status is Stage.PROPOSED:
            return paragraphs(proposal.summary, self._say("ask.confirm"))
        fresh = self.proposal(proposal.replacement) if proposal.replacement else ""
        return paragraphs(str(proposal.outcome), fresh)

    def _shipment(self, shipment: Shipment, status: OrderStatus) -> list[str]:
        sentences = []
        if shipment.carrier:
            sentences.append(self._say("parcel.carrier", carrier=shipment.carrier))
        if shipment.tracking_number:
            sentences.append(self._say("parcel.number", number=shipment.tracking_number))
        if status not in (*NOT_SENT_YET, *UNDER_WAY):
            return sentences
        latest_first = sorted(shipment.checkpoints, key=lambda point: point.time, reverse=True)
        shown = {"short": 0, "detailed": MAX_LISTED}.get(self._length or "", 1)
        for place, point in enumerate(latest_first[:shown]):
            event = ", ".join(filter(None, [point.description, point.location]))
            key = "parcel.earlier" if place else "parcel.latest"
            sentences.append(self._say(key, event=event, time=point.time))
        if shipment.estimated_delivery:
            sentences.append(self._expected(self._translator.day(shipment.estimated_delivery)))
        if shipment.tracking_url:
            sentences.append(self._say("parcel.link", url=shipment.tracking_url))
        return sentences

    def _contents(self, shipment: Shipment, order: Order) -> list[str]:
        """Only where the parcel is not the whole order."""
        items = {item.variant_id: item for item in order.items}
        held = [
            items[each.variant_id].but(quantity=each.quantity)
            for each in shipment.items
            if each.variant_id in items
        ]
        is_a_part = order.unsent_items or len(order.shipments) > 1
        return [self._say("parcel.holds", items=held)] if held and is_a_part else []

    def _priced(self, amount: Decimal) -> Amount | Decimal:
        return Amount(amount, self._currency) if self._currency else amount

    def _expected(self, day: date) -> str:
        return self._say("parcel.late" if day < self._today else "parcel.expected", date=day)

    def money(self, order: OrderReport) -> list[str]:
        amounts = {
            "order.refund_on_record": order.refunded,
            "order.refund_pending": order.pending_refunds,
            "order.owed": order.owed,
        }
        return [
            self._say(key, amount=Amount(amount, order.currency))
            for key, amount in amounts.items()
            if amount
        ]

    def _about(self, key: str, order: Order) -> str:
        """A sentence that names the order and its items, if it has any on record."""
        more = len(order.items) - MAX_ITEMS_NAMED
        rest = [self._say("order.more_items", count=more)] if more > 0 else []
        items = [*order.items[:MAX_ITEMS_NAMED], *rest] or NO_ITEMS
        sentence = self._say(key, order=order.id, items=items, status=order.status)
        return _AROUND_NO_ITEMS.sub("", sentence)
