"""Picks a postal address out of a message. The preview shows it, so a misreading is seen."""

import re
from functools import cache

from babel import Locale

from shopclerk.agent.reading import HAN, Text, any_of, plain, unaccented
from shopclerk.models.shop import Address
from shopclerk.settings import LANGUAGES
from shopclerk.wording import catalogue

MAX_LENGTH = 300
POSTAL_CODE = re.compile(
    r"\b(?:\d{5}-\d{4}|\d{4} ?[A-Z]{2}|\d{4,6}"
    r"|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b"
)
CHINESE = re.compile(
    rf"(?P<region>[{HAN}]{{2,6}}?(?:省|自治区))?\s*(?P<city>[{HAN}]{{2,6}}?市)\s*"
    r"(?P<line1>[^,。;!?\d]*\d[^,。;!?]*?)(?:[,\s]*(?:邮编:?\s*)?(?P<postal_code>\d{6}))?(?=[,。;!?]|$)"
)
COMMON_COUNTRY_NAMES = ("usa", "us", "uk", "u.s.", "u.s.a.")


@cache
def _words(kind: str) -> str:
    return any_of(word for language in LANGUAGES for word in catalogue(language)["words"][kind])


@cache
def _countries() -> frozenset[str]:
    names = (name for language in LANGUAGES for name in Locale(language).territories.values())
    return frozenset([*map(unaccented, names), *COMMON_COUNTRY_NAMES])


def find_address(text: Text) -> tuple[Address | None, Text]:
    """The address, if there is a street and a city, and the message without it."""
    message = plain(text.raw)
    # With a capital letter such a word is the street's own, as in "An der Alster 7".
    leads = re.finditer(
        rf"{_words('before_address')}|(?i:{_words('before_address')})(?= \d)", message
    )
    # The shortest tail that is a whole address leaves the request's own words out.
    for start in reversed([0, *(lead.end() for lead in leads)]):
        tail = message[start:].strip(" :,")
        if len(tail) <= MAX_LENGTH and (found := _chinese(tail) or _western(tail)):
            address, rest = found
            return address, text.but(f"{message[:start]} {rest}")
    return None, text


def _chinese(tail: str) -> tuple[Address, str] | None:
    found = CHINESE.match(tail)
    return (Address(**found.groupdict("")), tail[found.end() :]) if found else None


def _western(tail: str) -> tuple[Address, str] | None:
    end = re.search(rf"[!?]|(?<=\w{{5}})\.\s|,?\s*{_words('after_address')}", tail, re.IGNORECASE)
    body, rest = (tail[: end.start()], tail[end.start() :]) if end else (tail, "")
    parts = [
        " ".join(part.split()) for part in re.split(r"[,;\n]", body.rstrip(" .")) if part.strip()
    ]
    if len(parts) == 1:
        parts = _without_commas(parts[0])
    if len(parts) < 2 or re.search(_words("order"), parts[0], re.IGNORECASE):
        return None
    country = parts.pop() if len(parts) > 2 and unaccented(parts[-1]) in _countries() else ""
    postal_code = ""
    for place in reversed(range(1, len(parts))):
        if not _is_unit(parts[place]) and (code := POSTAL_CODE.search(parts[place].upper())):
            part, postal_code = parts[place], code[0]
            parts[place] = f"{part[: code.start()]} {part[code.end() :]}".strip()
            break

    lines = [parts[0], *(part for part in parts[1:] if _is_unit(part) or re.search(r"\d", part))]
    places = [part for part in parts[1:] if part and part not in lines]
    if lines[0].isdigit() and places:  # "12, rue de la Paix"
        lines[0] = f"{lines[0]} {places.pop(0)}"
    if len(places) == 1 and (state := re.fullmatch(r"(.+) ([A-Z]{2,3})", places[0])):
        places = list(state.groups())
    if not places or not re.search(r"\d", " ".join(lines)) or not re.search(r"[^\W\d]", lines[0]):
        return None
    if not postal_code and not re.search(_words("street"), lines[0], re.IGNORECASE):
        return None
    *districts, city = places[:-1] or places
    address = Address(
        line1=lines[0],
        line2=", ".join([*lines[1:], *districts]),
        city=city,
        region=places[-1] if len(places) > 1 else "",
        postal_code=postal_code,
        country=country,
    )
    return address, rest


def _without_commas(line: str) -> list[str]:
    """Cuts after the street's kind ("12 Elm St Boston") or before the code ("Weg 5 10115 Ulm")."""
    cut = re.fullmatch(r"(.*\d\w? |\d.* )(\d{4,5} \D+)", line) or re.fullmatch(
        rf"(\d+\w? .+ {_words('street')}\.?) (.+)", line, re.IGNORECASE
    )
    return [part.strip() for part in cut.groups()] if cut else [line]


def _is_unit(part: str) -> bool:
    return bool(re.match(_words("unit"), part, re.IGNORECASE))
