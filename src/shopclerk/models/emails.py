"""E-mail addresses: how one is found in running text, and the one spelling in which it is kept."""

import re
import unicodedata
from contextlib import suppress

import idna

from shopclerk.text.characters import ACCENTS, UNSPACED

MAX_EMAIL_LENGTH = 254

# Chinese, Japanese, Korean and Thai words touch an address with no space between.
_TOUCHING = rf"{UNSPACED}\uac00-\ud7af"
_LETTER = rf"(?:[^\W_{_TOUCHING}]|[{ACCENTS}\u0900-\u0963])"
_APOSTROPHES = "‘’ʼ´"
# All that a mailbox's name may hold but `!`, `?` and `|`, which in a message end what came before.
_SIGN = rf"(?:[#$%&'*+/=^_`{{}}~{_APOSTROPHES}-]|\.(?!\.))"
_NAME = rf"(?<!{_LETTER})(?:{_LETTER}|_)(?:{_LETTER}|{_SIGN}){{0,{MAX_EMAIL_LENGTH}}}+"
_TOUCHING_NAME = rf"(?<![{_TOUCHING}])[{_TOUCHING}]++"
_LABEL = rf"(?:{_LETTER}|-)++\."
_ENDING = rf"(?:[Xx][Nn]--[A-Za-z0-9-]+|(?:(?!\d){_LETTER}){{2,}})"
_TOUCHING_ENDING = "中国|中國|公司|网络|香港|台湾|台灣|日本|한국|ไทย"
_DOMAIN = rf"(?:{_LABEL})+{_ENDING}|[{_TOUCHING}]++\.(?:{_TOUCHING_ENDING}|(?:{_LABEL})*{_ENDING})"

EMAIL = re.compile(rf"(?:{_NAME}|{_TOUCHING_NAME})[@＠](?:{_DOMAIN})")
"""An address in running text, without the quotes or the punctuation around it."""

_FIELD_NAME = re.compile(r"^.*mail=\W*", re.IGNORECASE)
_AS_MEANT = str.maketrans(_APOSTROPHES, "'" * len(_APOSTROPHES), "\u00ad\u200b\u2060\ufeff")


def as_meant(text: str) -> str:
    """Without the invisible characters and the variants of signs that pasting brings along."""
    return unicodedata.normalize("NFKC", text.translate(_AS_MEANT))


def find_email(text: str) -> str | None:
    """The first address in a message, in its normal spelling."""
    found = EMAIL.search(as_meant(text))
    if found is None or len(found[0]) > MAX_EMAIL_LENGTH:
        return None
    return normal_email(_FIELD_NAME.sub("", found[0]))


def normal_email(address: str) -> str:
    """The spelling in which addresses are stored and compared.

    It is in lower case, with a plain apostrophe, and with `bücher.example` for the
    `xn--bcher-kva.example` that browsers and some platforms make of it.
    """
    address = address.lower()
    if address.isascii() and "xn--" not in address:
        return address
    name, at, domain = unicodedata.normalize("NFC", address.translate(_AS_MEANT)).rpartition("@")
    with suppress(UnicodeError):
        domain = idna.decode(domain, uts46=True)
    return f"{name}{at}{domain}"
