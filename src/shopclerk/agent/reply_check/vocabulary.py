"""Brings text into the form that the patterns in `data/reply_check` expect."""

import re
import unicodedata

from shopclerk.text.characters import unaccented

# Of normalised text. In Chinese a word may touch another, so its characters do not count.
LETTER = "[a-zæœø]"
PUNCTUATION = str.maketrans(
    {"，": ", ", "；": "; ", "‑": "-", "‐": "-", "٫": ".", "٬": ",", "№": "#", "*": "", "`": ""}
)
NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def normalised(text: str) -> str:
    """In lower case, with ASCII digits, no accents and no emphasis."""
    text = NOT_ASCII.sub(_plain_character, unaccented(text.translate(PUNCTUATION)))
    return " ".join(text.split())


def _plain_character(match: re.Match[str]) -> str:
    character = match[0]
    if unicodedata.category(character) == "Cf":
        return ""
    return str(unicodedata.digit(character)) if character.isdigit() else character


def whole(pattern: str) -> str:
    """Not as a part of a longer word."""
    edge = rf"(?:(?<!{LETTER})|(?!{LETTER}))"
    return f"{edge}(?:{pattern}){edge}"
