"""Works out which order a customer means, and asks when several fit."""

from collections.abc import Callable, Sequence
from functools import cached_property

from shopclerk.agent.builtin.flows.guest_proof import prove_order
from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.models.errors import NotFound
from shopclerk.models.proposals import OrderReport
from shopclerk.tools.orders import list_orders, query_logistics, query_order_status

Fits = Callable[[OrderReport], bool]

ORDERS_CONSIDERED = 50


def which_order(slots: Slots, fits: Fits) -> OrderReport:
    """`fits` tells the orders that the request makes sense for."""
    before = slots.values.get("order")
    order_id = OrderChooser(slots, fits).run()
    if before and order_id != before:
        slots.values.clear()
    slots.values["order"] = order_id
    return slots.turn.use(query_order_status, {"order_id": order_id})


class OrderChooser:
    def __init__(self, slots: Slots, fits: Fits) -> None:
        self._slots = slots
        self._fits = fits
        self._turn = slots.turn
        self._call = slots.turn.call
        self._settled: str | None = slots.values.get("order")

    def run(self) -> str:
        slots = self._slots
        if slots.asked == "order" and slots.picked:
            return slots.picked
        if self._turn.is_guest and self._needs_proof():
            return prove_order(slots)
        named = self.named_in(slots.text) or self._settled
        named = named or next(filter(None, map(self.named_in, reversed(slots.earlier))), None)
        return named or self._likeliest()

    def named_in(self, text: ParsedMessage) -> str | None:
        return self._by_number(text) or self._by_item(text) or self._by_place(text)

    @cached_property
    def _orders(self) -> Sequence[OrderReport]:
        services, call = self._call.services, self._call
        return services.order_reports.latest(call.caller, ORDERS_CONSIDERED, call.language)

    def _needs_proof(self) -> bool:
        numbers = self._slots.text.numbers
        if self._slots.asked in ("guest_email", "guest_code") or not self._orders:
            return True
        is_named = any(map(self._slots.text.is_marked, numbers)) or not self._settled
        return bool(numbers and is_named and not self._recognised(self._slots.text))

    def _recognised(self, text: ParsedMessage) -> list[str]:
        references = self._call.services.orders.recognise(self._call.caller, text.numbers)
        return list(dict.fromkeys(reference.order_id for reference in references))

    def _by_number(self, text: ParsedMessage) -> str | None:
        if known := self._recognised(text):
            others = [order_id for order_id in known if order_id != self._settled] or known
            if len(others) > 1:
                self._slots.mark_relevant(text)
                raise Ask(
                    "order", self._slots.say("ask.order_first"), {each: each for each in others}
                )
            return others[0]
        unknown = [n for n in text.numbers if text.is_marked(n) or not self._settled]
        unknown = [number for number in unknown if not self._is_something_else(number)]
        if not unknown or (self._slots.asked == "address" and not text.is_marked(unknown[0])):
            return None
        number = next(filter(text.is_marked, unknown), unknown[0])
        try:
            if text.has("parcel") and not text.is_marked(number):
                return self._turn.use(query_logistics, {"tracking_number": number}).order_id
            return self._turn.use(query_order_status, {"order_id": number}).id
        except NotFound as missing:
            self._slots.mark_relevant(text)
            self._slots.text, self._slots.earlier = self._without(number)
            raise Ask("order", self._call.translator.explain(missing)) from None

    def _without(self, number: str) -> tuple[ParsedMessage, list[ParsedMessage]]:
        """A wrong number must not be found again when the task's messages are read once more."""
        *earlier, latest = (
            each.but(each.raw.replace(number, ""))
            for each in (*self._slots.earlier, self._slots.text)
        )
        return latest, earlier

    def _is_something_else(self, number: str) -> bool:
        """Such as a variant's id, a model number in an item's name, or the end of a card."""
        return any(
            any(number == item.variant_id or number in item.name for item in order.items)
            or any((payment.method_id or "").endswith(number) for payment in order.payments)
            for order in self._orders
        )

    def _by_item(self, text: ParsedMessage) -> str | None:
        wanted, _ = text.split_exclusions()
        names = (item.name for order in self._orders for item in order.items)
        groups = [set(group) for group in self._slots.product_matcher.mentions(wanted, names)]

        def covered(order: OrderReport) -> int:
            return sum(any(item.name in group for item in order.items) for group in groups)

        most = max(map(covered, self._orders), default=0)
        if not most:
            return None
        holding = [order for order in self._orders if covered(order) == most]
        if any(order.id == self._settled for order in holding):
            return self._settled
        fitting = [order for order in holding if self._fits(order)] or holding
        in_focus = [order for order in fitting if order.id == self._turn.dialogue.order_id]
        self._slots.mark_relevant(text)
        if text.has("latest"):
            return fitting[0].id
        return self._one_of(in_focus or fitting)

    def _by_place(self, text: ParsedMessage) -> str | None:
        if text.has("latest") and self._orders and self._orders[0].placed_at:
            return self._orders[0].id
        current = self._settled or self._turn.dialogue.order_id
        if current and text.has("other_order") and text is self._slots.text:
            others = [order for order in self._orders if order.id != current]
            if others:
                self._slots.mark_relevant(text)
                return self._one_of([order for order in others if self._fits(order)] or others)
        return None

    def _likeliest(self) -> str:
        if not self._orders:
            raise self._slots.offer_staff(self._slots.say("order.none"))
        fitting = [order for order in self._orders if self._fits(order)]
        if (focus := self._turn.dialogue.order_id) and self._slots.asked != "order":
            is_meant = self._slots.text.has("pronoun") or not fitting
            if is_meant or any(order.id == focus for order in fitting):
                return focus
        if self._slots.asked == "order":
            self._slots.require_progress()
        return self._one_of(fitting or self._orders)

    def _one_of(self, orders: Sequence[OrderReport]) -> str:
        if len(orders) == 1:
            return orders[0].id
        self._turn.use(list_orders)
        options = {self._slots.formatter.label(order): order.id for order in orders}
        raise Ask("order", self._slots.say("ask.order"), options)
