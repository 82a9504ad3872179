"""Amounts of money as people write them: `1.049,50`, `$1,200.00`, `1 049,50 €`, `12€50`, `88元`."""

import re
import unicodedata
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from babel.numbers import get_currency_name, is_currency

from shopclerk.models.imports import DecimalMark
from shopclerk.services.imports.vocabulary import lookup_key, vocabulary

SIGNS = {
    **{"€": "EUR", "£": "GBP", "₹": "INR", "RS": "INR", "₩": "KRW", "ZŁ": "PLN", "FR": "CHF"},
    **{"元": "CNY", "RMB": "CNY", "CN¥": "CNY", "円": "JPY", "JP¥": "JPY", "EUROS": "EUR"},
    **{"US$": "USD", "$US": "USD", "C$": "CAD", "CA$": "CAD", "$CA": "CAD", "A$": "AUD"},
    **{"AU$": "AUD", "NZ$": "NZD", "HK$": "HKD", "NT$": "TWD", "S$": "SGD", "R$": "BRL"},
    **{"₫": "VND", "RP": "IDR", "FT": "HUF"},
}
SHARED_SIGNS = {
    "$": ("USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN", "ARS", "CLP", "COP"),
    "¥": ("CNY", "JPY"),
    "KR": ("SEK", "NOK", "DKK", "ISK"),
}
"""Each means the shop's own currency if that is listed, and otherwise the first."""
SIGNS_WITH_A_POINT = ("$", "£", "¥", "元", "₹")
MAX_LENGTH = 40
MAX_AMOUNT = Decimal(10**12)
FINEST = Decimal("0.0001")

_AMOUNT = re.compile(r"([a-z]+\.\s*|[^\d.,]*)([\d.,](?:[\d.,'’ ]*\d)?)(?:[.,][-–]*)?(\D*)", re.I)
_SIMPLE = re.compile(r"(\d{1,9})([.,])(\d\d) ?([€£]?)", re.ASCII)
_SCIENTIFIC = re.compile(r"-?\d(?:(?:[.,]\d+)?[eE][+-]|[.,]\d+[eE])\d\d?", re.ASCII)
_SIGN_AS_MARK = re.compile(r"(?<=\d) ?(€) ?(\d\d)$")
_GROUPED = re.compile(r"\d*|[1-9]\d{0,2}(?:([.,'’ ])(?:\d{2,3}\1)*\d{3})")


class ParsedAmount(NamedTuple):
    """An amount, read with a point and with a comma as its decimal mark."""

    with_point: Decimal
    with_comma: Decimal
    """The two differ only for the likes of `1.234`."""
    mark: DecimalMark | None
    """The decimal mark that this spelling proves."""
    sign: str


@lru_cache(maxsize=16_384)
def read_amount(text: str) -> ParsedAmount | None:
    if simple := _SIMPLE.fullmatch(text):
        whole, between, cents, sign = simple.groups()
        number = Decimal(f"{whole}.{cents}")
        return ParsedAmount(number, number, "point" if between == "." else "comma", sign)
    if len(text) > MAX_LENGTH:
        return None
    if is_scientific(text):
        number = Decimal(f"{Decimal(text.replace(',', '.')):f}")
        return ParsedAmount(number, number, None, "")
    match = _AMOUNT.fullmatch(_SIGN_AS_MARK.sub(r",\2\1", unicodedata.normalize("NFKC", text)))
    if not match:
        return None
    before, digits, after = match.groups()
    around = before + after
    sign = re.sub(r"[\s()+'.−–-]", "", around).upper()
    if sign and currency_of(sign) is None and currency_of(sign := sign.strip("$€£¥")) is None:
        return None
    point, comma = _number(digits, "."), _number(digits, ",")
    mark: DecimalMark | None = None
    if point is None:
        point, mark = comma, "comma"
    elif comma is None:
        comma, mark = point, "point"
    if point is None or comma is None:
        return None
    if re.search(r"[(−–-]", around):
        point, comma = -point, -comma
    return ParsedAmount(point, comma, mark, sign)


@lru_cache(maxsize=16_384)
def amount(text: str, mark: DecimalMark | None, *, is_whole: bool = False) -> Decimal:
    """`is_whole` is for a currency with no decimals. Raises ValueError with the cause."""
    written = read_amount(text)
    if written is None:
        raise ValueError("is not an amount")
    if written.with_point == written.with_comma:
        return storable(written.with_point)
    if is_whole:
        return max(written[:2], key=abs)
    if mark is None and written.sign.endswith(SIGNS_WITH_A_POINT):
        mark = "point"
    if mark is None:
        low, high = sorted(written[:2])
        raise ValueError(f"may be {low} or {high}. Set --decimal point or --decimal comma")
    return written.with_point if mark == "point" else written.with_comma


@lru_cache(maxsize=16_384)
def is_scientific(text: str) -> bool:
    return bool(_SCIENTIFIC.fullmatch(text))


@lru_cache(maxsize=16_384)
def has_thousandths(text: str) -> bool:
    """Whether it unmistakably has three decimal places, as in `1200.000` and `0.000`."""
    written = read_amount(text)
    return bool(written and written.mark and written.with_point.as_tuple().exponent == -3)


def storable(number: Decimal) -> Decimal:
    """Shops and spreadsheets work to more decimal places than the four that are kept."""
    if not abs(number) < MAX_AMOUNT:
        raise ValueError("is too large")
    return round(number, 4) if number % FINEST else number


@lru_cache(maxsize=256)
def currency_of(written: str, own: str | None = None) -> str | None:
    """From a code, a sign or a name."""
    written = unicodedata.normalize("NFKC", written).upper()
    if choices := SHARED_SIGNS.get(written):
        return own if own in choices else choices[0]
    if written in SIGNS or is_currency(written):
        return SIGNS.get(written, written)
    return _currency_names().get(lookup_key(written))


def _number(digits: str, mark: str) -> Decimal | None:
    whole, _, fraction = digits.partition(mark)
    if not _GROUPED.fullmatch(whole) or not (fraction.isdecimal() or (whole and not fraction)):
        return None
    return Decimal(re.sub(r"\D", "", whole) + (f".{fraction}" if fraction else ""))


@cache
def _currency_names() -> dict[str, str]:
    codes = {*SIGNS.values(), *(code for codes in SHARED_SIGNS.values() for code in codes)}
    return {
        lookup_key(get_currency_name(code, locale=language)): code
        for code in codes
        for language in vocabulary().languages
    }
