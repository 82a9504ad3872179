"""The words around a card's details or a password, from `data/secrets`, in every language."""

import re
from collections.abc import Callable
from functools import cache

from shopclerk.data import by_language
from shopclerk.text.characters import plain, strip_accents

IsKnown = Callable[[str], bool]
"""Whether a number is the writer's own order or parcel, and so no secret whatever it looks like."""

LATIN = "A-Za-zÀ-ÿ"
TABLES = by_language("secrets").values()


def nothing_is_known(_number: str) -> bool:
    return False


def any_word(*kinds: str) -> str:
    """A pattern for any entry of those lists, as a whole word. Digits or Chinese may touch it."""
    entries = [entry for table in TABLES for kind in kinds for entry in table[kind]]
    edge = rf"(?:(?<![{LATIN}])|(?![{LATIN}]))"
    return rf"(?:{edge}(?i:{'|'.join(entries)}){edge})"


@cache
def plain_words(kind: str) -> frozenset[str]:
    return frozenset(simplified(word) for table in TABLES for word in table[kind].split())


def simplified(word: str) -> str:
    """In lower case and without accents, which people often leave out."""
    return strip_accents(plain(word).lower())


def names_goods(text: str, at: int) -> bool:
    """Whether the word before makes goods of this "card" or "pin", as in "birthday card"."""
    word = re.search(rf"([{LATIN}'’]+)[ -]$", text[max(at - 30, 0) : at])
    if not word or simplified(word[1]) in plain_words("small_words") | plain_words("states"):
        return False
    return not re.fullmatch(any_word("card", "payment", "other", "is", "becomes"), word[1])


def hidden(secret: str) -> str:
    """Dots in place of a secret. They are never longer, so that a text stays within its limit."""
    return "•" * min(len(secret), 4)


LINK = (
    r"(?:[^\w.,;!?，。]|_|(?<=(?i:no|nr))\."
    rf"|{any_word('is', 'filler')}|(?i:n[or°]|number)\b){{0,8}}"
)
"""What may stand between a name and its number, within one clause."""
