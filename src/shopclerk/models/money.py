"""Amounts of money: exact decimals, never floats."""

from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from typing import Annotated, NamedTuple

from babel.numbers import get_currency_precision
from pydantic import Field, StringConstraints

Money = Annotated[Decimal, Field(ge=0, max_digits=18, decimal_places=4)]
Currency = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True)]

ZERO = Decimal(0)


def total(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, ZERO)


def rounded(amount: Decimal, currency: str) -> Decimal:
    """To the currency's smallest unit: cents for USD, whole yen for JPY."""
    return amount.quantize(_smallest_unit(currency), ROUND_HALF_UP)


@cache
def _smallest_unit(currency: str) -> Decimal:
    return Decimal(1).scaleb(-get_currency_precision(currency))


def share_out(amount: Decimal, weights: Sequence[Decimal], currency: str) -> list[Decimal]:
    """Splits an amount in proportion to the weights. The shares add up to it exactly."""
    if not any(weights):
        weights = [Decimal(1)] * len(weights)
    whole, unit = total(weights), _smallest_unit(currency)
    shares, reached, given = [], ZERO, ZERO
    for weight in weights:
        reached += weight
        mark = (amount * reached / whole).quantize(unit, ROUND_HALF_UP)
        shares.append(mark - given)
        given = mark
    return shares


class Amount(NamedTuple):
    """A sum with its currency, on its way into a sentence."""

    value: Decimal
    currency: str
