"""Takes out of a message what must not sway its reading: styling, case, ids and amounts."""

import re
import unicodedata

from shopclerk.models.emails import EMAIL
from shopclerk.rag.language import URL

NUMBER = "123"
"""Stands for every id, amount and date. The embedding models read it better than a made-up tag."""

MAX_CHARACTERS = 2000

TOKEN = re.compile(r"(?:#(?: (?=\d))?)?[a-z0-9]+(?:(?:[-_/]|(?<=\d)[.,:](?=\d))[a-z0-9]+)*")
SHORT_NAME = re.compile(r"[a-z]{1,3}-?\d|\d{1,3}[a-z]{1,2}")
"""Words with a digit in them, such as "ps5", "2fa" and "256gb"."""
GLUED = re.compile(r"([a-z]{5,})[-_]?\d+")
NUMBERS = re.compile(rf"{NUMBER}(?: +{NUMBER})+")
STRETCHED = re.compile(r"(.)\1{3,}")
SMALL_CAPITALS = str.maketrans("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡʏᴢ’‘`", "abcdefghijklmnopqrstuvwyz'''")
UNSPOKEN = {"Cc", "Cf", "Cs", "Co", "Me", "Sc", "Sk", "So"}
"""Unicode categories: controls, invisible characters, currency signs, emoji."""


def normalize(text: str) -> str:
    text = unicodedata.normalize("NFKC", text[:MAX_CHARACTERS]).translate(SMALL_CAPITALS).lower()
    text = "".join(filter(_is_spoken, text))
    text = EMAIL.sub("name@mail.com", URL.sub("link", text))
    text = NUMBERS.sub(NUMBER, TOKEN.sub(_mask, text))
    return " ".join(STRETCHED.sub(r"\1", text).split())


def as_sentence(normalized: str) -> str:
    """For the embedders, which learnt from capitalized text and make too much of a final mark."""
    return normalized.rstrip("?!.。 ").capitalize()


def has_words(normalized: str) -> bool:
    return any(character.isalpha() for character in normalized)


def _is_spoken(character: str) -> bool:
    # Accents are composed by now, so a mark that is left over from these blocks is decoration.
    decoration = "\u0300" <= character <= "\u036f" or "\ufe00" <= character <= "\ufe0f"
    return character.isspace() or not (decoration or unicodedata.category(character) in UNSPOKEN)


def _mask(token: re.Match[str]) -> str:
    if SHORT_NAME.fullmatch(token[0]) or not any(map(str.isdigit, token[0])):
        return token[0]
    glued = GLUED.fullmatch(token[0])
    return f"{glued[1]} {NUMBER}" if glued else NUMBER
