"""Card numbers that customers type, which must never be stored, logged or sent to a model."""

import re
from collections.abc import Callable

# 13 to 19 digits that start as the card networks' numbers do, whole or in a card's groups.
_CANDIDATE = re.compile(
    r"(?<![0-9A-Za-z#])(?:\d{4}(?P<gap>[\s.-]{1,3})"
    r"(?:\d{6}(?P=gap)\d{4,5}|\d{4}(?P=gap)\d{4}(?P=gap)\d{1,4}(?P<tail>(?P=gap)\d{3})?)"
    r"|\d{13,19})(?![0-9A-Za-z])"
)


def mask_cards(text: str, is_other_number: Callable[[str], bool] = lambda number: False) -> str:
    """Leaves the last four digits. One long tracking number in ten looks like a card, too."""

    def mask(found: re.Match[str]) -> str:
        # Three more digits are either the end of a long number or the card's security code.
        for number in (found[0], found[0].removesuffix(found["tail"] or "")):
            digits = [int(character) for character in number if character.isdecimal()]
            if 2 <= digits[0] <= 6 and _passes_luhn(digits) and not is_other_number(number):
                return "•••• " + "".join(map(str, digits[-4:]))
        return found[0]

    return _CANDIDATE.sub(mask, text)


def _passes_luhn(digits: list[int]) -> bool:
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return (sum(digits[::-2]) + sum(doubled)) % 10 == 0
