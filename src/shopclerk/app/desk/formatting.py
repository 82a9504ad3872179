"""Times, sums and names as the desk's templates show them."""

import json
from datetime import date, datetime, timedelta
from decimal import Decimal
from urllib.parse import quote

from babel import Locale
from babel.dates import format_date, format_datetime, format_timedelta
from babel.numbers import format_currency

from shopclerk.settings import Shop

LOCALE = "en"
RECENT = timedelta(days=7)


class DeskFormatter:
    def __init__(self, shop: Shop, now: datetime) -> None:
        self._zone = shop.timezone
        self.now = now

    def time(self, moment: datetime) -> str:
        return format_datetime(moment, "d MMM y, HH:mm", self._zone, LOCALE)

    def day(self, moment: date) -> str:
        day = moment.astimezone(self._zone).date() if isinstance(moment, datetime) else moment
        return format_date(day, "d MMM y", LOCALE)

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

    def who(self, actor: str) -> str:
        """`staff:Mia` as "Mia", and `customer:U1` as "Customer U1"."""
        role, _, name = actor.partition(":")
        if role == "staff":
            return name
        return "A guest" if role == "guest" else f"{role.capitalize()} {name}".strip()

    def language(self, code: str) -> str:
        return str(Locale(LOCALE).languages.get(code, code))

    def json(self, value: object, indent: int | None = None) -> str:
        return json.dumps(value, indent=indent, ensure_ascii=False)

    def segment(self, key: str) -> str:
        """An id as one part of a path, whatever characters it holds."""
        return quote(key, safe="")
