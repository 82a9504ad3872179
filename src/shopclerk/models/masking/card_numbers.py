"""Finds payment cards' numbers in text, however they are written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from shopclerk.models.masking.secret_words import (
    LATIN,
    LINK,
    TABLES,
    IsKnown,
    any_word,
    names_goods,
    nothing_is_known,
)

SHORTEST, LONGEST = 13, 19
BARCODE_LENGTH = 13
LOOKED_BACK = 60
# The first digits and the lengths of Visa, Mastercard and Mir, Amex, Diners, and all the others.
# Thirteen digits that start with 49 are a German phone number.
_ISSUED = re.compile(
    r"4[0-8]\d{11}|4\d{15}(?:\d{3})?|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}(?:\d\d)?"
    r"|(?:35|5[06-8]|6\d|8[12])\d{14,17}|9792\d{12}"
)
_PRINTED = {(4, 6, 4), (4, 6, 5), (8, 8), (6, 13), *((4, 4, 4, last) for last in range(1, 8))} | {
    (4, 4, 4, 4, last) for last in range(1, 4)
}
"""The lengths of the groups in which cards show their numbers."""

_NAMED = {
    name: str(digit)
    for table in TABLES
    for digit, names in enumerate(table["digits"])
    for name in names.split()
}
_GROUP = re.compile(
    rf"\d+|[{''.join(name for name in _NAMED if len(name) == 1)}]"
    rf"|\b(?a:(?i:{'|'.join(name for name in _NAMED if len(name) > 1)}))\b"
)
_GAP = re.compile(r"\s*+(?:(?:[^\w\s]|_)\s*+){0,3}")
# An IBAN, a long parcel number in fours, and a phone number with its country's code.
_LOOKALIKE = re.compile(
    r"\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){3,7}\b|(?<![\d/])(?:9[1-6]|00)\d\d(?: \d{4}){4,7}\b"
    r"|(?<![\d+])\+\d(?:[ ()./-]{0,2}\d){7,13}+(?![ .-]?\d)"
)

_AFTER_CARD_WORD = re.compile(rf"{any_word('card')}{LINK}$")
_AFTER_OTHER_WORD = re.compile(rf"{any_word('reference')}{LINK}(?<!/)$")
_BEFORE_OTHER_WORD = re.compile(rf" ?(?:{any_word('is_my')} ?|\(){any_word('reference')}")
_CODE_BEFORE = re.compile(rf"(?:(?<![{LATIN}])(?!N[OR]$)[A-Z]{{1,3}}|[\d_][{LATIN}]+)$")
_CODE_AFTER = re.compile(rf"[A-Z]{{1,3}}\b|[{LATIN}]+\d")
_NAMES_A_DETAIL = re.compile(rf"\W{{0,3}}(?:{any_word('security_code', 'expiry')}|\d\d?/\d\d)")


def mask_card_numbers(text: str, is_known: IsKnown = nothing_is_known) -> str:
    """Leaves the last four digits.

    Where two readings overlap, both are masked, and the first says which digits are left.
    """
    cards = [each for each in _numbers(text) if each.is_card and not each.is_known(is_known)]
    pieces, done = [], 0
    for card in cards:
        if card.start >= done:
            valid = (
                each for each in cards if each.is_valid and card.start <= each.start < card.end
            )
            # Past 16 digits, a number that fails the checksum may end in the security code.
            shown = next(valid, None)
            last_four = (shown.digits if shown else card.digits[:16])[-4:]
            pieces += [text[done : card.start], f"•••• {last_four}"]
        done = max(done, card.end)
    return "".join([*pieces, text[done:]])


@dataclass
class _Number:
    """Groups of digits that follow each other, and that may be one card's number."""

    text: str
    groups: list[re.Match[str]]
    digits: str
    gaps: set[str]
    """What stands between the groups, without spaces."""
    is_whole: bool
    """No further group is joined to it in the way that its own are."""

    @property
    def start(self) -> int:
        return self.groups[0].start()

    @property
    def end(self) -> int:
        return self.groups[-1].end()

    @cached_property
    def is_valid(self) -> bool:
        return bool(_ISSUED.fullmatch(self.digits)) and _passes_luhn(self.digits)

    @property
    def is_card(self) -> bool:
        """One long number in ten passes the checksum, so the words around it count as well."""
        is_unbroken = len(self.groups) == 1
        is_printed = tuple(len(group[0]) for group in self.groups) in _PRINTED
        if not (self.is_valid or (self.is_whole and (is_unbroken or is_printed))):
            return False
        before = self.text[max(self.start - LOOKED_BACK, 0) : self.start]
        is_called_other = bool(_AFTER_OTHER_WORD.search(before))
        card_word = _AFTER_CARD_WORD.search(before)
        if is_unbroken and len(self.digits) == BARCODE_LENGTH:
            is_called_other |= bool(_BEFORE_OTHER_WORD.match(self.text, self.end))
            is_called_other |= bool(card_word and names_goods(before, card_word.start()))
        if card_word and not is_called_other:
            return True  # A mistyped number gives away nearly as much.
        if not self.is_valid:
            return False
        if _NAMES_A_DETAIL.match(self.text, self.end):
            return True
        if is_unbroken:
            is_in_a_code = _CODE_BEFORE.search(before) or _CODE_AFTER.match(self.text, self.end)
            return not (is_called_other or is_in_a_code)
        if is_printed:
            return not (is_called_other and self.gaps == {","})
        return self.is_whole and len(self.gaps) == 1 and not (is_called_other or self._is_a_list)

    @property
    def _is_a_list(self) -> bool:
        """Orders of one shop, or sizes, differ from each other by little."""
        values = sorted(int(group[0]) for group in self.groups if group[0].isdecimal())
        is_distinct = len(set(values)) == len(self.groups)
        return is_distinct and values[-1] - values[0] < values[0] / 5

    def is_known(self, is_known: IsKnown) -> bool:
        written = self.text[self.start : self.end]
        each = (is_known(group[0]) for group in self.groups)
        return any(map(is_known, {self.digits, written})) or all(each)


def _numbers(text: str) -> Iterator[_Number]:
    """Every stretch of digit groups that has a card's length, by its start and then its length."""
    searched = _LOOKALIKE.sub(lambda found: "x" * len(found[0]), text)
    groups = list(_GROUP.finditer(searched))
    digits = [
        _NAMED.get(each[0].lower()) or "".join(str(int(d)) for d in each[0]) for each in groups
    ]
    between = (searched[one.end() : other.start()] for one, other in pairwise(groups))
    # The gap before each group and after the last one. `None` where words stand between.
    gaps = [None, *("".join(gap.split()) if _GAP.fullmatch(gap) else None for gap in between), None]
    for first in range(len(groups)):
        number, inner = "", set[str]()
        for last in range(first, len(groups)):
            number += digits[last]
            following = gaps[last + 1]
            # An unbroken number may have its expiry and security code run into it.
            if len(number) > LONGEST + (0 if inner else len("1228123")):
                break
            if len(number) >= SHORTEST:
                is_whole = gaps[first] not in inner and following not in inner
                yield _Number(text, groups[first : last + 1], number, set(inner), is_whole)
            if following is None:
                break
            inner.add(following)


def _passes_luhn(number: str) -> bool:
    digits = list(map(int, number))
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return (sum(digits[::-2]) + sum(doubled)) % 10 == 0
