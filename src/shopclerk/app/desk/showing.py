"""Times, sums and names as the desk's templates show them."""

from datetime import datetime, timedelta
from decimal import Decimal
from urllib.parse import quote

from babel.dates import format_datetime, format_timedelta
from babel.numbers import format_currency

from shopclerk.settings import Shop

LOCALE = "en"
RECENT = timedelta(days=7)


class Show:
    def __init__(self, shop: Shop, now: datetime) -> None:
        self._zone = shop.timezone
        self.now = now

    def time(self, moment: datetime) -> str:
        return format_datetime(moment, "d MMM y, HH:mm", self._zone, LOCALE)

    def day(self, moment: datetime) -> str:
        return format_datetime(moment, "d MMM y", self._zone, LOCALE)

    def ago(self, moment: datetime) -> str:
        age = self.now - moment
        if abs(age) < timedelta(minutes=1):
            return "just now"
        if abs(age) > RECENT:
            return self.day(moment)
        return format_timedelta(-age, threshold=1, add_direction=True, locale=LOCALE)

    def money(self, amount: Decimal, currency: str) -> str:
        return format_currency(amount, currency, locale=LOCALE)

    def count(self, number: int, noun: str) -> str:
        return f"{number:,} {noun}{'' if number == 1 else 's'}"

    def name(self, keyword: str) -> str:
        """`order_status` as "Order status"."""
        return keyword.replace("_", " ").capitalize()

    def segment(self, key: str) -> str:
        """An id as one part of a path, whatever characters it holds."""
        return quote(key, safe="")
