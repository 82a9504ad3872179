"""Works out which order a customer means. The item comes first, and settles the order."""

import re
from collections.abc import Callable, Sequence
from datetime import timedelta

from shopclerk.agent.builtin.flows.guest_proof import prove_order
from shopclerk.agent.builtin.reading.selection import NamedItem
from shopclerk.agent.builtin.reading.stances import Stance
from shopclerk.agent.builtin.slots import Ask, Slots
from shopclerk.agent.understanding.message import ParsedMessage, any_of
from shopclerk.models.errors import NotFound
from shopclerk.models.proposals import OrderReport
from shopclerk.models.shop import Address, OrderStatus
from shopclerk.services.orders.ledger import ON_ITS_WAY_BACK
from shopclerk.tools.orders import list_orders, query_logistics, query_order_status

Fits = Callable[[OrderReport], bool]


def which_order(slots: Slots, fits: Fits) -> OrderReport:
    """`fits` tells the orders that the request makes sense for."""
    before = slots.values.get("order")
    order_id = OrderChooser(slots, fits).run()
    if before and order_id != before:
        slots.values.clear()
    slots.values["order"] = order_id
    order = slots.turn.use(query_order_status, {"order_id": order_id})
    slots.purchases.include(order)
    return order


def is_with_customer(order: OrderReport) -> bool:
    is_partly_back = order.status in ON_ITS_WAY_BACK and bool(order.requests)
    return order.status is OrderStatus.DELIVERED or is_partly_back or order.may_have_arrived


def holds(order: OrderReport, item: NamedItem) -> bool:
    return any(each.name in item.names for each in order.items)


class OrderChooser:
    """Finds the order in a task's messages, and asks when several fit or the item is elsewhere."""

    def __init__(self, slots: Slots, fits: Fits) -> None:
        self._slots = slots
        self._fits = fits
        self._turn = slots.turn
        self._call = slots.turn.call
        self._purchases = slots.purchases
        self._settled: str | None = slots.values.get("order")

    def run(self) -> str:
        slots = self._slots
        if slots.asked == "order" and slots.picked:
            return slots.picked
        if self._turn.is_guest and self._needs_proof():
            return prove_order(slots)
        named = self.named_in(slots.text) or self._settled
        is_one_more = slots.text.adds or slots.text.has("likewise")
        if self._settled and named != self._settled and is_one_more:
            slots.put_off_the_message()
            return self._settled
        named = named or next(filter(None, map(self.named_in, reversed(slots.earlier))), None)
        return named or self._likeliest()

    def named_in(self, text: ParsedMessage) -> str | None:
        return self._by_number(text) or self._by_item(text) or self._by_place(text)

    def _needs_proof(self) -> bool:
        text = self._slots.text
        if self._slots.asked in ("guest_email", "guest_code") or not self._purchases.orders:
            return True
        is_named = any(map(text.is_marked, text.numbers)) or not self._settled
        return bool(text.numbers and is_named and not self._purchases.named_by_number(text))

    def _by_number(self, text: ParsedMessage) -> str | None:
        if known := self._slots.select(text).order_ids if text.numbers else []:
            first, *others = [each for each in known if each != self._settled] or known
            if not text.content_words:
                self._slots.mark_relevant(text)
            order = self._purchases.order(first)
            items = self._slots.select(text).wanted
            here = [item for item in items if order and holds(order, item)]
            if others and not self._slots.select(text).lists_orders:
                self._slots.mark_relevant(text)
                orders = [self._turn.use(query_order_status, {"order_id": each}) for each in known]
                raise Ask("order", self._slots.say("ask.order"), self._labels(orders))
            if others:
                self._put_off(text, first, here)
            elif order and len(here) < len(items):
                self._with_items_elsewhere(text, order, here)
            return first
        if self._purchases.named_by_number(text):
            return None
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
            self._slots.strike(number)
            raise Ask("order", self._call.translator.explain(missing)) from None

    def _with_items_elsewhere(
        self, text: ParsedMessage, order: OrderReport, here: Sequence[NamedItem]
    ) -> None:
        """Either the number or the item is a slip, and only the customer knows which."""
        if here:
            if self._slots.select(text).is_sure:
                self._put_off(text, order.id, here)
            return
        slots, absent = self._slots, self._slots.select(text).wanted
        holding = [each for each in self._purchases.orders if holds(each, absent[0])]
        slots.mark_relevant(text)
        for number in text.numbers:
            slots.strike(number)
        question = slots.say("ask.item_elsewhere", order=order.id, items=sorted(absent[0].names))
        raise Ask("order", question, self._labels([*holding, order]))

    def _put_off(self, text: ParsedMessage, order_id: str, here: Sequence[NamedItem]) -> None:
        """Keeps for later the request as it reads without this order and its items."""
        words = [order_id.casefold(), *(item.mention.words for item in here)]
        rest = re.sub(f"#?{any_of(words)}", "", text.folded).strip()
        address = self._slots.values.get("address")
        self._slots.later.append(f"{rest} {Address(**address)}" if address else rest)

    def _is_something_else(self, number: str) -> bool:
        """Such as a variant's id, a model number in an item's name, or the end of a card."""
        return any(
            any(number == item.variant_id or number in item.name for item in order.items)
            or any((payment.method_id or "").endswith(number) for payment in order.payments)
            for order in self._purchases.orders
        )

    def _by_item(self, text: ParsedMessage) -> str | None:
        selection = self._slots.select(text)
        items = selection.wanted or selection.kept
        if not items:
            return None

        def covered(order: OrderReport) -> int:
            return sum(holds(order, item) for item in items)

        orders = [order for order in self._purchases.orders if covered(order)]
        if any(order.id == self._settled for order in orders):
            return self._settled
        is_a_remark = not text.corrects and all(each.stance is Stance.TELLS for each in items)
        is_an_answer = self._slots.asked == "items" and not text.corrects
        if self._settled and (is_a_remark or is_an_answer or not selection.wanted):
            return None
        fitting = [order for order in orders if self._fits(order)] or orders
        most = max(map(covered, fitting))
        fitting = [order for order in fitting if covered(order) == most]
        if most < len(items):
            fitting = [order for order in fitting if holds(order, items[0])] or fitting
        if len(fitting) > 1 and selection.kept:
            fitting = [o for o in fitting if any(holds(o, k) for k in selection.kept)] or fitting
        in_focus = [order for order in fitting if order.id == self._turn.dialogue.order_id]
        self._slots.mark_relevant(text)
        order_id = self._one_of(in_focus or self._of_that_time(text, fitting) or fitting)
        if most < len(selection.wanted) and selection.is_sure:
            order = self._purchases.order(order_id)
            self._put_off(text, order_id, [item for item in items if order and holds(order, item)])
        return order_id

    def _by_place(self, text: ParsedMessage) -> str | None:
        orders = self._purchases.orders
        if of_that_time := self._of_that_time(text, orders) if not self._settled else []:
            return self._one_of([each for each in of_that_time if self._fits(each)] or of_that_time)
        current = self._settled or self._turn.dialogue.order_id
        if current and text.has("other_order") and text is self._slots.text:
            others = [order for order in orders if order.id != current]
            if others:
                self._slots.mark_relevant(text)
                return self._one_of([order for order in others if self._fits(order)] or others)
        return orders[0].id if text.has("latest") and orders and orders[0].placed_at else None

    def _of_that_time(
        self, text: ParsedMessage, orders: Sequence[OrderReport]
    ) -> list[OrderReport]:
        """For "my latest order", or "the order that I placed yesterday"."""
        if text.has("latest"):
            return [order for order in orders[:1] if order.placed_at]
        day = self._call.translator.day
        ago = 1 if text.has("yesterday") else 0 if text.has("today") else None
        if ago is None or not text.has("placed"):
            return []
        meant = day(self._call.services.clock()) - timedelta(days=ago)
        return [order for order in orders if order.placed_at and day(order.placed_at) == meant]

    def _likeliest(self) -> str:
        slots, orders = self._slots, self._purchases.orders
        if not orders:
            raise slots.offer_staff(slots.say("order.none"))
        fitting = [order for order in orders if self._fits(order)]
        if slots.asked == "order":
            slots.require_progress()
        if unknown := self._unknown_thing():
            lead = slots.say("ask.item_unknown", words=unknown)
            question = self._call.translator.sentences([lead, slots.say("ask.order")])
            self._turn.use(list_orders)
            raise Ask("order", question, self._labels(fitting or orders))
        if (focus := self._turn.dialogue.order_id) and slots.asked != "order":
            is_meant = slots.text.has("pronoun") or not fitting
            if is_meant or any(order.id == focus for order in fitting):
                return focus
        return self._one_of(fitting or orders)

    def _unknown_thing(self) -> str | None:
        """With one, not even the only order that fits may be taken for granted."""
        opening = self._slots.text.but(self._slots.opening)
        articled = (
            each.words
            for each in self._purchases.mentions(opening)
            if not each.names and opening.ends_with("definite", each.start)
        )
        return next(iter(self._slots.select(opening).unknown), None) or next(articled, None)

    def _one_of(self, orders: Sequence[OrderReport]) -> str:
        if len(orders) == 1:
            return orders[0].id
        self._turn.use(list_orders)
        raise Ask("order", self._slots.say("ask.order"), self._labels(orders))

    def _labels(self, orders: Sequence[OrderReport]) -> dict[str, str]:
        return {self._slots.formatter.label(order): order.id for order in orders}
