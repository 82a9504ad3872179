"""Finds a sheet's header, and which field each of its columns holds."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Any

from shopclerk.files.spreadsheets import Row, text
from shopclerk.models.errors import BadInput
from shopclerk.services.imports.amounts import currency_of, read_amount
from shopclerk.services.imports.sheets.shown_cells import ERRORS
from shopclerk.services.imports.times import ZONE_HOURS, is_date
from shopclerk.services.imports.vocabulary import (
    PATTERN_RANK,
    HeadingMeaning,
    Qualifier,
    lookup_key,
    vocabulary,
)
from shopclerk.text.characters import HAN

ORDER_NUMBERS = ("order_number", "platform_id", "reference")
LINE_AMOUNTS = ("price", "line_subtotal", "line_total", "line_discount", "line_tax")
LINE_FIELDS = ("item", "variant", "sku", "quantity", "taxable", *LINE_AMOUNTS)
ORDER_AMOUNTS = (
    *("subtotal", "discount", "tax", "shipping", "shipping_tax", "fees", "fee_tax"),
    *("line_shipping", "total", "paid", "outstanding", "refunded"),
)
TIMES = (
    *("placed_at", "updated_at", "paid_at", "shipped_at", "completed_at", "delivered_at"),
    *("cancelled_at", "estimated_delivery"),
)
MAX_NAME_LENGTH = 60
LOOSE_MATCH = 100
"""Added to the rank of a name that is known only in part."""
DECISIVE = {
    *(*LINE_AMOUNTS, *ORDER_AMOUNTS, *TIMES, "quantity", "taxable", "currency", "tracking_number"),
    *("status", "payment_status", "fulfilment_status", "email", "billing_email", "customer_id"),
    *("is_cancelled", "is_refunded"),
}
"""The fields that decide an order's status, amounts or owner. Resembling one is not enough."""

_REMARK = re.compile(r"([^(（\[]*)[(（\[](.*)", re.S)
_ZONE = re.compile(rf"[\W_]({'|'.join(zone for zone in ZONE_HOURS if len(zone) > 1)})\W*$", re.I)


@dataclass
class SheetLayout:
    """Where a sheet's header is, and which field each column holds."""

    header: Row
    row: int
    columns: dict[str, int] = field(default_factory=dict)
    """By field. Where items stand side by side, the second one's fields end in `#2`."""
    language: str = "en"
    platform: str | None = None
    discount_covers_shipping: bool = False
    """So does its tax, and its subtotal is after the discount."""
    currency_sign: str | None = None
    is_certain: bool = True
    """False if its orders' numbers stand under a name as vague as "ID"."""
    zones: dict[str, tzinfo] = field(default_factory=dict)
    """By field, where a heading such as `date_paid_gmt` names one."""
    look_alikes: dict[str, str] = field(default_factory=dict)
    """Headings that are not read, each with the missing field that it resembles."""

    def has(self, *fields: str) -> bool:
        return any(name.partition("#")[0] in fields for name in self.columns)

    def says(self, name: str, qualifier: Qualifier) -> bool:
        """Whether the field's heading has that qualifier, as "Price incl. VAT" has `with_tax`."""
        at = self.columns.get(name)
        return at is not None and _says(text(self.header[at]), qualifier)

    def name_of(self, name: str) -> str:
        """As a message shows it, such as `D (Total)`."""
        if name not in self.columns:
            return ""
        column, letters = self.columns[name] + 1, ""
        while column:
            column, letter = divmod(column - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters} ({' '.join(text(self.header[self.columns[name]]).split())})"


def chosen_columns(typed: Mapping[str, str]) -> dict[str, str]:
    """The fields that the user gave, by the `key` of each heading."""
    fields = {lookup_key(name): name for name in vocabulary().fields} | {"ignore": ""}
    fields |= {"id": "order_number", "orderid": "order_number"}
    chosen = {}
    for heading, meant in typed.items():
        if lookup_key(meant) not in fields and lookup_key(heading) in fields:
            heading, meant = meant, heading
        if lookup_key(meant) not in fields:
            choices = ", ".join(vocabulary().fields)
            raise BadInput(f"--column: {meant!r} is not a field. Use ignore, or one of {choices}.")
        chosen[lookup_key(heading)] = fields[lookup_key(meant)]
    return chosen


def rate_header(rows: Sequence[Row], chosen: Mapping[str, str]) -> int:
    """How many different columns the best of these rows names."""
    return max((_known_names(row, chosen) for row in rows), default=0)


def find_layout(rows: Sequence[Row], chosen: Mapping[str, str]) -> SheetLayout | None:
    if not rows:
        return None
    number = max(range(len(rows)), key=lambda number: _known_names(rows[number], chosen))
    header, below = rows[number], [row for row in rows[number + 1 :] if row != rows[number]]
    layout, names = SheetLayout(header, number + 1), list(map(text, header))
    for platform, export in vocabulary().platforms.items():
        if _is_export(export, names):
            layout.platform = platform
            layout.discount_covers_shipping = export.get("discount_covers_shipping", False)
            chosen = {lookup_key(name): meant for name, meant in export["columns"].items()} | dict(
                chosen
            )

    ranked: list[tuple[int, int, str]] = []
    languages: Counter[str] = Counter()
    for column, name in enumerate(names):
        if lookup_key(name) in chosen:
            ranked.append(
                (-1 - list(chosen).index(lookup_key(name)), column, chosen[lookup_key(name)])
            )
        elif meanings := _meanings(name):
            cells = [text(row[column]) for row in below if column < len(row) and row[column] != ""]
            cells = [
                c for c in cells if lookup_key(c) not in vocabulary().blank and c not in ERRORS
            ]
            meaning = _fitting(meanings, cells)
            if meaning:
                ranked.append((meaning.rank, column, meaning.field))
                languages[meanings[0].language] += 1
    for rank, column, name in sorted(ranked):
        # A further address, such as a contact's, must not take the order from its buyer.
        if name and not (rank >= PATTERN_RANK and name == "billing_email" and layout.has("email")):
            layout.columns.setdefault(name, column)
    foreign = [(count, language) for language, count in languages.items() if language != "en"]
    if foreign and max(foreign)[0] * 3 >= languages.total():
        layout.language = max(foreign)[1]
    priced = (names[at] for name, at in layout.columns.items() if name in ("price", *ORDER_AMOUNTS))
    layout.currency_sign = next(filter(None, map(_currency_in, priced)), None)
    for name in layout.columns.keys() & TIMES:
        if zone := _ZONE.search(names[layout.columns[name]]):
            layout.zones[name] = timezone(timedelta(hours=ZONE_HOURS[zone[1].lower()]))
    for column, name in enumerate(names):
        if (
            column not in layout.columns.values()
            and lookup_key(name) not in chosen
            and "%" not in name
        ):
            remark = _REMARK.fullmatch(name)
            alike = _known(remark[1]) if remark and not _meanings(name) else []
            if alike and not layout.has(*(each.field for each in alike)):
                layout.look_alikes[name] = alike[0].field
    return _with_order_number(layout)


def _is_export(export: Mapping[str, Any], names: Sequence[str]) -> bool:
    keys = set(map(lookup_key, names))
    if keys.issuperset(map(lookup_key, export["marks"])):
        return True
    is_numbered = any(each.field == "order_number" for name in names for each in _meanings(name))
    return (
        "marks_without_items" in export
        and not is_numbered
        and keys.issuperset(map(lookup_key, export["marks_without_items"]))
    )


def _with_order_number(layout: SheetLayout) -> SheetLayout | None:
    columns = layout.columns
    found = next((name for name in ORDER_NUMBERS if name in columns), None)
    layout.is_certain = found != "reference"
    is_of_orders = layout.has("status", "fulfilment_status", "total", "quantity", "tracking_number")
    if found is None or len(columns) < 2 or not (layout.is_certain or is_of_orders):
        return None
    columns["order_number"] = columns.pop(found)
    columns.pop("reference", None)
    if not any(name.startswith(("item#", "sku#")) for name in columns):
        layout.columns = {name: at for name, at in columns.items() if "#" not in name}
    return layout


def _known_names(row: Row, chosen: Mapping[str, str]) -> int:
    return sum(
        lookup_key(name) in chosen or bool(_meanings(name)) for name in set(map(text, row)) if name
    )


@lru_cache(maxsize=4096)
def _meanings(name: str) -> list[HeadingMeaning]:
    if len(name) > MAX_NAME_LENGTH:
        return []
    if meanings := _known(name):
        return meanings
    if len(numbers := re.findall(r"\d+", name)) == 1:
        return [
            HeadingMeaning(f"{meaning.field}#{int(numbers[0])}", meaning.rank, meaning.language)
            for meaning in vocabulary().columns.get(lookup_key(name.replace(numbers[0], "")), ())
            if meaning.field in LINE_FIELDS
        ]
    loose = [] if "%" in name else _without_remark(name) or _in_two_languages(name)
    return [HeadingMeaning(each.field, each.rank + LOOSE_MATCH, each.language) for each in loose]


def _known(name: str) -> list[HeadingMeaning]:
    words = vocabulary()
    matching = (
        meaning for pattern, meaning in words.patterns if pattern.fullmatch(lookup_key(name))
    )
    return words.columns.get(lookup_key(name)) or list(matching)


def _without_remark(name: str) -> list[HeadingMeaning]:
    """Of the likes of "Total (EUR)" and "date_paid_gmt", but not of "Refund (requested)"."""
    if remark := _REMARK.fullmatch(name):
        return [each for each in _known(remark[1]) if _leaves_alone(remark[2], each.field)]
    if sign := _currency_in(name):
        return _known(re.sub(rf"(\bin\b|\ben\b)?\W*{re.escape(sign)}\W*$", "", name))
    return [each for each in _known(_ZONE.sub("", name)) if each.field in TIMES]


def _leaves_alone(remark: str, name: str) -> bool:
    """Whether a heading still names the field when this remark follows it."""
    if name not in DECISIVE or any(each.field == name for each in _known(remark)):
        return True
    if name in TIMES and lookup_key(remark) in ZONE_HOURS:
        return True
    if name in (*LINE_AMOUNTS, *ORDER_AMOUNTS):
        remark = " ".join(
            word for word in re.split(r"[\s,()（）\[\]]", remark) if not _currency_in(word)
        )
        if _says(remark, "without_tax"):
            return name in (*LINE_AMOUNTS, "subtotal", "shipping", "discount")
        if lookup_key(remark) in vocabulary().before_currency or _says(remark, "with_tax"):
            return True
    return bool(vocabulary().qualifiers["plain"].fullmatch(lookup_key(remark)))


def _in_two_languages(name: str) -> list[HeadingMeaning]:
    """Of the likes of "Menge/Qty", but not of "Refund/Exchange"."""
    if len(halves := re.split(rf"[/\n]|(?<=[{HAN}]) ", name)) != 2:
        return []
    first, second = map(_known, halves)
    is_translation = _is_latin(halves[0]) != _is_latin(halves[1])
    in_both = {each.field for each in first} & {each.field for each in second}
    return [
        each
        for each in first or second
        if is_translation or each.field in in_both or each.field not in DECISIVE
    ]


def _is_latin(name: str) -> bool:
    return lookup_key(name).isascii()


@lru_cache(maxsize=256)
def _says(name: str, qualifier: Qualifier) -> bool:
    return bool(vocabulary().qualifiers[qualifier].search(lookup_key(name)))


def _currency_in(name: str) -> str | None:
    last = re.split(r"[\s(（\[/_]", name.rstrip(")）] "))[-1]
    is_plain_word = last.isascii() and last.isalpha() and not last.isupper() and len(last) <= 3
    is_common_code = last.upper() in ("EUR", "USD", "GBP", "CHF", "CNY")
    return last if (is_common_code or not is_plain_word) and currency_of(last) else None


def _fitting(meanings: Sequence[HeadingMeaning], cells: Sequence[str]) -> HeadingMeaning | None:
    """A vague name such as "Shipping" or "Paid" is told by what stands under it."""
    for meaning in meanings:
        if 2 * sum(_fits(meaning.field, cell) for cell in cells) > len(cells):
            return meaning
    if meanings[0].rank >= PATTERN_RANK:
        return None
    meanings = [meaning for meaning in meanings if meaning.field != "email"] or meanings
    is_amount = meanings[0].field in ORDER_AMOUNTS and meanings[0].field != "total"
    is_words = bool(cells) and not any(re.search(r"\d", cell) for cell in cells)
    return None if is_amount and is_words else meanings[0]


def _fits(name: str, cell: str) -> bool:
    words = vocabulary()
    if name in (*ORDER_AMOUNTS, *LINE_AMOUNTS):
        return read_amount(cell) is not None or lookup_key(cell) in words.free or cell.endswith("%")
    if name in TIMES:
        return is_date(cell)
    match name:
        case "status":
            return lookup_key(cell) in words.statuses
        case "fulfilment_status":
            return lookup_key(cell) in words.statuses or words.answer(cell) is not None
        case "payment_status":
            return lookup_key(cell) in words.payment_statuses or words.answer(cell) is not None
        case "is_cancelled" | "is_refunded":
            return words.answer(cell) is not None
        case "email":
            return "@" in cell
        case "tracking_number":
            return "://" not in cell and any(map(str.isdigit, cell))
        case "quantity":
            return cell[0].isdigit()
        case "item" | "payment_method":
            return read_amount(cell) is None
    return True
