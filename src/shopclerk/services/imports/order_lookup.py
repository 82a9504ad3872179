"""Which stored order a record from the shop is about."""

from collections.abc import Iterable
from datetime import timedelta

from shopclerk.models.fields import folded
from shopclerk.models.shop import Order
from shopclerk.services.imports.merging import RecordSource


class OrderLookup:
    """The stored orders that a batch may be about."""

    def __init__(self, orders: Iterable[Order]) -> None:
        self._by_id: dict[str, Order] = {}
        self._by_number: dict[str, str] = {}
        self._by_platform_id: dict[str | None, str] = {}
        for order in orders:
            self.put(order)

    def put(self, order: Order) -> None:
        self._by_id[order.id] = order
        self._by_number[folded(order.shown_number or order.id)] = order.id
        if order.platform_id:
            self._by_platform_id[order.platform_id] = order.id

    def find(self, new: Order, source: RecordSource) -> Order | None:
        if source.is_shop_file and new.id in self._by_id:
            return self._by_id[new.id]
        found = self._get(self._by_platform_id.get(new.platform_id)) or self._get(new.id)
        if found or source.is_shop_file:
            return found
        if found := self._get(self._by_number.get(folded(new.id))):
            return found
        if (unpadded := self._get(new.id.lstrip("0"))) and _is_same_sale(unpadded, new):
            return unpadded
        # One of the two may come from a file that has the platform's id and no shown number.
        if new.platform_id:
            found = self._get(new.platform_id)
            found = None if found is None or found.platform_id else found
        else:
            found = self._get(self._by_platform_id.get(new.id))
        return found if found and new.email and found.email == new.email else None

    def _get(self, order_id: str | None) -> Order | None:
        return self._by_id.get(order_id or "")


def _is_same_sale(old: Order, new: Order) -> bool:
    """Whatever their numbers."""
    marks = [(o.email, o.customer_id, o.placed_at, o.grand_total) for o in (old, new)]
    return marks[0] == marks[1] and any(marks[0][:3]) and not is_another(old, new)


def is_another(old: Order, new: Order) -> bool:
    """Whether a record has a stored order's number, and is yet about a different sale."""
    if old.platform_id and new.platform_id:
        return old.platform_id != new.platform_id
    pairs = [(old.email, new.email), (old.customer_id, new.customer_id)]
    same_buyer = [theirs == ours for theirs, ours in pairs if theirs and ours]
    if any(same_buyer) or not same_buyer:
        return False
    if old.placed_at and new.placed_at and abs(old.placed_at - new.placed_at) > timedelta(days=1):
        return True
    ours, theirs = ({n for i in o.items for n in (i.variant_id, i.name)} for o in (old, new))
    return bool(ours and theirs) and ours.isdisjoint(theirs)
