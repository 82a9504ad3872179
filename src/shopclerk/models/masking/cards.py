"""Masks payment cards in text: the number, its expiry date and its security code."""

import re

from shopclerk.data import in_any_language
from shopclerk.models.masking.card_numbers import mask_card_numbers
from shopclerk.models.masking.secret_words import (
    LATIN,
    LINK,
    IsKnown,
    any_word,
    hidden,
    names_goods,
    nothing_is_known,
)

_CURRENCY = "|".join(in_any_language("secrets", "currency"))
# Not the start of an amount, a date or a phone number.
_NUMBER_END = rf"(?![\d%]|[.,/:-]\d\d?\b(?!/)|-\d{{3}}-|\s?(?:[$€£¥]|(?i:{_CURRENCY})))"
_CODE = rf"(?<![\d$€£¥])\d{{3,4}}{_NUMBER_END}"
_MONTH, _YEAR = r"(?:0?[1-9]|1[0-2])", r"(?:20)?[2-4]\d"
_SLASHED = rf"(?<![\d/]){_MONTH} ?[/／] ?{_YEAR}(?!\d|/\d\d(?:\d\d)?\b)"
_SPELT = "|".join(in_any_language("secrets", "expiry_date")).format(month=_MONTH, year=_YEAR)
_EXPIRY = (
    rf"(?:{_SLASHED}|(?<!\d)(?:{_MONTH}[ .|/-]?{_YEAR}|20[2-4]\d[/.-]{_MONTH}){_NUMBER_END}"
    rf"|{_SPELT}|{any_word('month')}\.? {_YEAR}\b)"
)
_DETAIL = rf"(?P<secret>{_EXPIRY}|{_CODE})"
_OF_THE_CARD = rf"(?: {any_word('for')}(?: \w+){{0,2}} {any_word('card')})"
_NAMED_CODE = (
    re.compile(rf"{any_word('security_code')}{_OF_THE_CARD}?{LINK}(?P<secret>{_CODE})"),
    re.compile(rf"(?P<secret>{_CODE}) ?{any_word('is_my')} ?{any_word('security_code')}"),
)
_MAY_BE_GOODS = re.compile(r"[Pp]in \d|on the back")
_NAMED_EXPIRY = re.compile(rf"{any_word('expiry')}\.?{LINK}(?P<secret>{_EXPIRY})")
_BESIDE_A_CARD = (
    re.compile(rf"{any_word('card_detail')}{LINK}(?P<secret>{_CODE})"),
    re.compile(rf"(?<!•••• )(?P<secret>{_CODE})\W{{0,2}}{any_word('security_code')}"),
    re.compile(rf"{any_word('day')} {_SLASHED}|(?P<secret>{_SLASHED})"),
    re.compile(
        rf"{any_word('reference', 'other')}{LINK}\d+"
        rf"|(?<=[{LATIN}] )(?P<secret>\d{{3}})(?=[.,;!]?(?:\n|$)|[.,;!] )"
    ),
)
_MASKED_CARD = re.compile(r"•••• \d{4}")
_NEXT_TO_MASKED = (
    re.compile(rf"(?:•••• \d{{4}}|•(?! \d{{4}}(?!\d)))[^\w•#$€£¥]{{1,4}}{_DETAIL}"),
    re.compile(r"(?<![\w#.,-])(?P<secret>\d{3})[\s,/|]{1,3}•"),
)
_ONLY_DETAILS = re.compile(rf"\W*(?:{_SLASHED}|\d{{3}})(?:\W{{1,3}}(?:{_EXPIRY}|\d{{3,4}}))?\W*")
_NAMES_A_CARD = re.compile(
    rf"{any_word('reference')}|(?P<card>{any_word('card', 'security_code')})"
)


def mask_cards(text: str, is_known: IsKnown = nothing_is_known, previous: str = "") -> str:
    """Leaves a card's last four digits. Its other details may follow the `previous` message."""
    follows_a_card = bool(_MASKED_CARD.search(previous))
    if follows_a_card and _ONLY_DETAILS.fullmatch(text) and not is_known(text):
        return hidden(text)
    masked = mask_card_numbers(text, is_known)
    return _mask_details(masked, is_known, has_card=follows_a_card or masked != text)


def _mask_details(text: str, is_known: IsKnown, *, has_card: bool) -> str:
    def mask(found: re.Match[str]) -> str:
        secret = found["secret"]
        if secret is None or (found.re not in _NAMED_CODE and is_known(secret)):
            return found[0]
        if not has_card and _MAY_BE_GOODS.match(found[0]) and names_goods(text, found.start()):
            return found[0]
        start, end = found.span("secret")
        return (
            found.string[found.start() : start] + hidden(secret) + found.string[end : found.end()]
        )

    patterns = [*_NAMED_CODE]
    if has_card or any(found["card"] for found in _NAMES_A_CARD.finditer(text)):
        patterns.append(_NAMED_EXPIRY)
    if has_card:
        # Twice, since a masked expiry puts the code that follows it next to a mask.
        patterns += [*_BESIDE_A_CARD, *_NEXT_TO_MASKED, *_NEXT_TO_MASKED]
    for pattern in patterns:
        text = pattern.sub(mask, text)
    return text
