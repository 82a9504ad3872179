"""Picks a postal address out of a message. The preview shows it, so a misreading is seen.

A recipient's name or telephone number has no field of its own, and is kept in the second line.
"""

import re
from contextlib import suppress
from functools import cache

from babel import Locale
from pydantic import ValidationError

from shopclerk.agent.understanding.message import (
    ParsedMessage,
    any_of,
    phrases,
    words_in_any_language,
    words_of,
)
from shopclerk.data import LANGUAGES
from shopclerk.models.shop import Address
from shopclerk.text.characters import HAS_HAN, plain, unaccented
from shopclerk.text.patterns import either, one_of

MAX_LENGTH = 280
IN_A_SENTENCE = ("subject", "copula", "want", "negation")
JOINERS = ("and", "contrast", "link", "article")
MAX_WORDS_OF_A_COUNTRY = 6
SENTENCE_END = r"[?!]|(?<=\w{4})\.(?=\s)|\n|\s[-–—](?=\s)"
POSTAL_CODE = re.compile(
    r"(?<![\dA-Z-])(?:\d{5}-\d{4}|\d{4} ?[A-Z]{2}|\d{4,6}"
    r"|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)(?![\dA-Z-])"
)
TELEPHONE = re.compile(
    rf"(?:{one_of(words_in_any_language('telephone'))}[.:]?\s*)?"
    r"(?<![\d-])(?!\d{5}-\d{4}\b)(?:\+\d[\d ()-]{8,16}\d|\(?\d{3}\)?[ -]\d{3}-\d{4}"
    r"|0\d(?: ?\d){8,10}|\d{10,11})(?!\d)",
    re.IGNORECASE,
)
ADDRESS_PATTERNS = words_in_any_language("address_pattern")
POSTAL_CODE_IN_STREET = re.compile(either(words_in_any_language("postal_code_pattern")))
PERSON = re.compile(r"[A-ZÀ-Ý][\w'.-]+(?: [A-ZÀ-Ý][\w'.-]+){1,2}")


@cache
def _words(kind: str) -> str:
    return any_of(words_in_any_language(kind))


@cache
def _countries() -> frozenset[str]:
    names = (name for language in LANGUAGES for name in Locale(language).territories.values())
    return frozenset(map(unaccented, [*names, *words_in_any_language("country")]))


def find_address(text: ParsedMessage) -> tuple[Address | None, ParsedMessage]:
    """The address, if there is a street and a city, and the message without it."""
    message, lead = plain(text.raw), _words("before_address")
    # With a capital letter such a word is the street's own, as in "An der Alster 7".
    leads = rf"{lead}|(?i:{lead})(?= \d)|{SENTENCE_END}"
    starts = [found.end() for found in re.finditer(leads, message)]
    # The shortest tail that is a whole address leaves the request's own words out.
    for start in reversed([0, *starts]):
        if len(message) - start > MAX_LENGTH:
            break
        telephones = [found[0] for found in TELEPHONE.finditer(message, start)]
        tail = TELEPHONE.sub(" ", message[start:]).strip(" :,")
        # A line may be too long for an address, or hold a control character.
        with suppress(ValidationError):
            if found := _by_pattern(tail) or _street_first(tail):
                address, rest = found
                line2 = ", ".join(filter(None, [address.line2, *telephones]))
                return address.but(line2=line2), text.but(f"{message[:start]} {rest}")
    return None, text


def postal_code_in(text: ParsedMessage) -> str | None:
    """Of a message that gives nothing else, such as "the zip is 97205"."""
    found = POSTAL_CODE.search(plain(text.raw).upper())
    is_alone = found and (text.has("postal_code") or found[0] == text.raw.strip(" .").upper())
    return found[0] if found and is_alone else None


def country_in(text: ParsedMessage) -> str | None:
    """Of a message that gives nothing else, such as "it's in Germany"."""
    words = plain(text.raw).strip(" .!。").split()
    tails = (" ".join(words[start:]) for start in range(len(words)))
    country = next((tail for tail in tails if unaccented(tail) in _countries()), None)
    return country if country and len(words) <= MAX_WORDS_OF_A_COUNTRY else None


def is_in_country_of(address: Address, current: Address) -> bool:
    """Only if it is in the same place, or is written just as the current one is."""
    if _code_form(address) not in ("", _code_form(current)):
        return False
    places = [(address.city, current.city), (address.region, current.region)]
    if any(new and unaccented(new) == unaccented(old) for new, old in places):
        return True
    has_states = all(re.fullmatch("[A-Z]{2,3}", each.region) for each in (address, current))
    if has_states or (HAS_HAN.match(address.line1) and HAS_HAN.match(current.line1)):
        return True
    new, old = _street_languages(address), _street_languages(current)
    return bool(new & old) and (new <= old or bool(address.region) == bool(current.region))


def _code_form(address: Address) -> str:
    code = address.postal_code.partition("-")[0]
    return re.sub(r"\d", "9", code) if code.isdigit() else "letters" if code else ""


def _street_languages(address: Address) -> set[str]:
    line = unaccented(address.line1)
    return {
        language
        for language in LANGUAGES
        if phrases("street", language).search(line)
        or re.search(rf"{one_of(map(unaccented, words_of('street_ending', language)))}\b", line)
    }


def _by_pattern(tail: str) -> tuple[Address, str] | None:
    """An address in a form that a catalogue describes, such as the Chinese one."""
    found = next(filter(None, (re.match(each, tail) for each in ADDRESS_PATTERNS)), None)
    if found is None:
        return None
    code = POSTAL_CODE_IN_STREET.search(found["street"])
    street = re.sub(_words("after_address"), " ", POSTAL_CODE_IN_STREET.sub(" ", found["street"]))
    lines = [part for part in re.split(r"[,\s]+", street) if part]
    if not lines:
        return None
    address = Address(
        line1=lines[0],
        line2=" ".join(filter(None, [*lines[1:], found["name"]])),
        city=found["city"],
        region=found["region"],
        postal_code="".join(code.groups("")) if code else "",
    )
    return address, tail[found.end() :]


def _street_first(tail: str) -> tuple[Address, str] | None:
    ends = rf"[!?]|(?<=\w{{5}})\.\s(?!\d)|,?\s*{_words('after_address')}"
    end = re.search(ends, tail, re.IGNORECASE)
    body, rest = (tail[: end.start()], tail[end.start() :]) if end else (tail, "")
    parts = [
        " ".join(part.split()) for part in re.split(r"[,;\n]", body.rstrip(" .")) if part.strip()
    ]
    if len(parts) > 2 and (person := PERSON.search(parts[0])) and not re.search(r"\d", parts[0]):
        parts[0] = person[0] if parts[0][0].islower() else parts[0]
    is_named = len(parts) > 2 and PERSON.fullmatch(parts[0]) and re.search(r"\d", parts[1])
    recipient = [parts.pop(0)] if is_named and not _is_unit(parts[1]) else []
    parts, after = _up_to_the_end(parts)
    rest = f"{after} {rest}"
    if len(parts) == 1:
        parts = _without_commas(parts[0])
    if len(parts) < 2 or re.search(_words("order"), parts[0], re.IGNORECASE):
        return None
    country = parts.pop() if len(parts) > 2 and unaccented(parts[-1]) in _countries() else ""
    postal_code = _take_postal_code(parts)

    lines = [parts[0], *(part for part in parts[1:] if _is_unit(part) or re.search(r"\d", part))]
    places = [part for part in parts[1:] if part and part not in lines]
    if lines[0].isdigit() and places:  # "12, rue de la Paix"
        lines[0] = f"{lines[0]} {places.pop(0)}"
    if len(places) == 1 and (state := re.fullmatch(r"(.+) ([A-Z]{2,3})", places[0])):
        places = list(state.groups())
    is_street = postal_code or re.search(_words("street"), lines[0], re.IGNORECASE)
    has_number, has_name = re.search(r"\d", " ".join(lines)), re.search(r"[^\W\d]", lines[0])
    if not (places and is_street and has_number and has_name):
        return None
    if any(_lower_case(*IN_A_SENTENCE).search(part) for part in (lines[0], *places)):
        return None
    *districts, city = places[:-1] or places
    address = Address(
        line1=lines[0],
        line2=", ".join([*lines[1:], *districts, *recipient]),
        city=city,
        region=places[-1] if len(places) > 1 else "",
        postal_code=postal_code,
        country=country,
    )
    return address, rest


def _up_to_the_end(parts: list[str]) -> tuple[list[str], str]:
    """Sets apart what follows the postal code and is a sentence, and no town or country."""
    for place in range(1, len(parts)):
        if not (code := POSTAL_CODE.search(parts[place].upper())) or _is_unit(parts[place]):
            continue
        tails = [parts[place][code.end() :], *parts[place + 1 :]]
        for count, tail in enumerate(tails):
            if unaccented(tail).strip() not in _countries() and (
                word := _lower_case(*IN_A_SENTENCE, *JOINERS).search(tail)
            ):
                kept = [*tails[:count], tail[: word.start()]]
                own = [parts[place][: code.end()] + kept[0], *kept[1:]]
                after = ", ".join([tail[word.start() :], *tails[count + 1 :]])
                return [*parts[:place], *filter(None, map(str.strip, own))], f", {after}"
    return parts, ""


@cache
def _lower_case(*kinds: str) -> re.Pattern[str]:
    """Those words as a sentence has them. In a name they would start with a capital."""
    listed = (word for kind in kinds for word in words_of(kind, *LANGUAGES))
    return re.compile(any_of(word for word in listed if word.isascii()))


def _take_postal_code(parts: list[str]) -> str:
    for place in reversed(range(1, len(parts))):
        part = parts[place]
        if not _is_unit(part) and (code := POSTAL_CODE.search(part.upper())):
            parts[place] = f"{part[: code.start()]} {part[code.end() :]}".strip()
            return code[0]
    return ""


def _without_commas(line: str) -> list[str]:
    """Cuts after the street's kind ("12 Elm St Boston") or before the code ("Weg 5 10115 Ulm")."""
    cut = re.fullmatch(r"(.*\d\w? |\d.* )(\d{4,5} \D+)", line) or re.fullmatch(
        rf"(\d+\w? .+ {_words('street')}\.?) (.+)", line, re.IGNORECASE
    )
    return [part.strip() for part in cut.groups()] if cut else [line]


def _is_unit(part: str) -> bool:
    return bool(re.match(_words("unit"), part, re.IGNORECASE))
