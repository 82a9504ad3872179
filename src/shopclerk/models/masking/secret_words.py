"""The words around a card's details or a password, from `data/secrets`, in every language."""

import re
import tomllib
import unicodedata
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

IsKnown = Callable[[str], bool]
"""Whether a number is the writer's own order or parcel, and so no secret whatever it looks like."""

HAN = r"\u3400-\u9fff"
LATIN = "A-Za-zÀ-ÿ"


def nothing_is_known(_number: str) -> bool:
    return False


def any_word(*kinds: str) -> str:
    """A pattern for any entry of those lists, as a whole word. Digits or Chinese may touch it."""
    entries = [entry for table in _tables() for kind in kinds for entry in table[kind]]
    edge = rf"(?:(?<![{LATIN}])|(?![{LATIN}]))"
    return rf"(?:{edge}(?i:{'|'.join(entries)}){edge})"


@cache
def plain_words(kind: str) -> frozenset[str]:
    return frozenset(simplified(word) for table in _tables() for word in table[kind].split())


def simplified(word: str) -> str:
    """In lower case and without accents, which people often leave out."""
    decomposed = unicodedata.normalize("NFKD", word.lower().replace("’", "'"))
    return re.sub(r"[\u0300-\u036f]", "", decomposed)


def names_goods(text: str, at: int) -> bool:
    """Whether the word before makes goods of this "card" or "pin", as in "birthday card"."""
    word = re.search(rf"([{LATIN}'’]+)[ -]$", text[max(at - 30, 0) : at])
    if not word or simplified(word[1]) in plain_words("small_words") | plain_words("states"):
        return False
    return not re.fullmatch(any_word("card", "payment", "other", "is", "becomes"), word[1])


def hidden(secret: str) -> str:
    """Dots in place of a secret. They are never longer, so that a text stays within its limit."""
    return "•" * min(len(secret), 4)


@cache
def _tables() -> list[dict[str, Any]]:
    folder = files("shopclerk") / "data" / "secrets"
    found = sorted((file for file in folder.iterdir() if file.name.endswith(".toml")), key=str)
    return [tomllib.loads(file.read_text("utf-8")) for file in found]


LINK = (
    r"(?:[^\w.,;!?，。]|_|(?<=(?i:no|nr))\."
    rf"|{any_word('is', 'filler')}|(?i:n[or°]|number)\b){{0,8}}"
)
"""What may stand between a name and its number, within one clause."""
