"""Sentences in the customer's language, from the catalogues in `data/messages`."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

from babel.dates import format_date, format_time
from babel.lists import format_list
from babel.numbers import format_currency

from shopclerk.data import read_toml
from shopclerk.models.actions import PaidLine
from shopclerk.models.errors import NotFound, ShopclerkError
from shopclerk.models.money import Amount
from shopclerk.models.rules import Refused
from shopclerk.models.shop import Item, OrderStatus
from shopclerk.settings import Shop


def catalogue(language: str) -> dict[str, Any]:
    return read_toml(f"messages/{language}")


class Translator:
    def __init__(self, shop: Shop, language: str | None = None) -> None:
        """Takes a tag such as `de-AT`, and falls back to the shop's first language."""
        language = (language or "").partition("-")[0].lower()
        self.language = language if language in shop.languages else shop.languages[0]
        self._shop = shop
        self._catalogue = catalogue(self.language)

    def say(self, key: str, /, **values: object) -> str:
        section, name = key.split(".")
        shown = {field: self.show(value) for field, value in values.items()}
        template: str = self._catalogue[section][name]
        return template.format(shop=self.shop_name, persona=self._shop.persona, **shown)

    def maybe(self, key: str) -> str:
        """Empty where the catalogue has nothing to say."""
        section, name = key.split(".")
        return self.say(key) if name in self._catalogue[section] else ""

    def appointment(self, moment: datetime) -> str:
        """With the weekday and the time zone, since the reader may be anywhere."""
        local = moment.astimezone(self._shop.timezone)
        day = format_date(local, "full", locale=self.language)
        return f"{day}, {format_time(local, 'short', locale=self.language)} ({local:%Z})"

    @property
    def shop_name(self) -> str:
        return self._shop.name or str(self._catalogue["format"]["unnamed_shop"])

    def name_for(self, section: str, keyword: str) -> str:
        """For words that a shop's data brings, which the catalogue may not know."""
        return str(self._catalogue[section].get(keyword, keyword.replace("_", " ")))

    def sentences(self, sentences: Iterable[str]) -> str:
        return str(self._catalogue["format"]["between_sentences"]).join(filter(None, sentences))

    def show(self, value: object) -> str:
        match value:
            case Amount(amount, currency):
                return format_currency(amount, currency, locale=self.language)
            case datetime():
                local = value.astimezone(self._shop.timezone)
                time = format_time(local, "short", locale=self.language)
                return f"{self.show(local.date())} {time}"
            case date():
                return format_date(value, "long", locale=self.language)
            case OrderStatus():
                return self.say(f"status.{value}")
            case PaidLine() | Item():
                return value.name if value.quantity == 1 else f"{value.quantity} × {value.name}"
            case list() | tuple():
                return format_list([self.show(each) for each in value], locale=self.language)
            case _:
                return str(value)

    def either(self, values: Iterable[object]) -> str:
        return format_list([self.show(value) for value in values], "or", locale=self.language)

    def day(self, moment: date) -> date:
        """The date in the shop's time zone."""
        if isinstance(moment, datetime):
            return moment.astimezone(self._shop.timezone).date()
        return moment

    def explain(self, error: ShopclerkError) -> str:
        match error:
            case Refused():
                rule = self.say(f"refusal.{error.rule}", **error.details)
                return self.sentences([rule, self.say(f"instead.{error.instead}")])
            case NotFound() if error.kind in self._catalogue["not_found"]:
                return self.say(f"not_found.{error.kind}", key=error.key)
            case _:
                return str(error)
