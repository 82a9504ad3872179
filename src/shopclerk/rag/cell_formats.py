"""Shows a workbook's value as its cell's number format does: 0.15 as 15%, and 3.5 as $3.50."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

from babel.dates import format_datetime

SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])+|(?<=;)(?=;)')
TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]|General|AM/PM|([ymdhs])\1*|.', re.IGNORECASE)
CURRENCY = re.compile(r"\[\$([^]-]*)")
CONDITION = re.compile(r"\[([<>=]+)(-?[\d.]+)]")
FRACTION = re.compile(r"[#0?]*\\? ?[#0?]+/([#0?]+|\d+)")
DIGITS = {"0", "#", "?"}
# Excel shows these two in the reader's own order of day and month, whatever the file says.
LOCAL_DATES = ("mm-dd-yy", "m/d/yy", "m/d/yy h:mm", "General")
DATE_FIELDS = {"ddd": "EEE", "dddd": "EEEE", "am/pm": "a", "yyy": "yyyy", "y": "yy"}
SIGNIFICANT_DIGITS = 15


def shown(value: object, number_format: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(Decimal(f"{value:.{SIGNIFICANT_DIGITS}g}"), number_format)
        case timedelta():
            hours, minutes = divmod(round(value.total_seconds() / 60), 60)
            return f"{hours}:{minutes:02}"
        case datetime():
            return _moment(value, number_format)
        case date():
            return _moment(datetime.combine(value, time()), number_format)
        case time():
            return _moment(datetime.combine(date.min, value), number_format)
        case _:
            return str(value).strip()


def _tokens(section: str) -> list[str]:
    return [found[0] for found in TOKEN.finditer(section)]


def _literal(token: str) -> str:
    """What a token prints as it stands. Padding, colours and locales print nothing."""
    if currency := CURRENCY.match(token):
        return currency[1]
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": "", "[": ""}.get(token[0], token)


def _number(value: Decimal, number_format: str) -> str:
    section, value = _section_for(value, SECTION.findall(number_format) or ["General"])
    sign, value = "-" if value < 0 else "", abs(value)
    section = FRACTION.sub(lambda found: f'"{_fraction(value, found[1])}"', section)
    tokens = _tokens(section)
    value *= 100 ** tokens.count("%")
    places = [place for place, token in enumerate(tokens) if token in DIGITS]
    if re.search(r"[0#]E[-+]0", section, re.IGNORECASE):
        tokens = ["General"]
    elif places and not any(tokens[place] != "?" for place in places) and not value:
        tokens = [token for token in tokens if token != "?"]
    elif places:
        end = places[-1] + 1
        while tokens[end : end + 1] == [","]:  # Each comma after the digits divides by 1,000.
            value, tokens = value / 1000, tokens[:end] + tokens[end + 1 :]
        first = places[0] - (tokens[places[0] - 1 : places[0]] == ["."])
        tokens[first:end] = [f'"{_digits(value, tokens[first:end])}"']
    plain = f"{value.normalize():f}"
    printed = (plain if token.lower() in ("general", "@") else _literal(token) for token in tokens)
    return sign + " ".join("".join(printed).split())


def _section_for(value: Decimal, sections: list[str]) -> tuple[str, Decimal]:
    """A format has a section each for positive, negative and zero, or else states conditions."""
    if any(map(CONDITION.search, sections)):
        for section in sections:
            if not (condition := CONDITION.search(section)):
                return section, value
            limit = Decimal(condition[2])
            if ("<" if value < limit else ">" if value > limit else "=") in condition[1]:
                return section, value
        return "General", value
    if value < 0 and len(sections) > 1:
        return sections[1], -value
    return sections[2 if value == 0 and len(sections) > 2 else 0], value


def _digits(value: Decimal, pattern: list[str]) -> str:
    point = pattern.index(".") if "." in pattern else len(pattern)
    whole_pattern, decimal_pattern = pattern[:point], pattern[point + 1 :]
    with localcontext(rounding=ROUND_HALF_UP):
        rounded = f"{value:.{sum(token in DIGITS for token in decimal_pattern)}f}"
    whole, _, decimals = rounded.partition(".")
    whole = whole.lstrip("0").zfill(whole_pattern.count("0"))
    decimals = decimals.rstrip("0").ljust(decimal_pattern.count("0"), "0")
    if "," in whole_pattern:
        whole = f"{int(whole or 0):,}"
    else:
        # From the right, around what stands between the digits of a telephone number.
        left, parts = list(whole), []
        for token in reversed(whole_pattern):
            parts.append(_literal(token) if token not in DIGITS else left.pop() if left else "")
        whole = "".join([*left, *reversed(parts)])
    return f"{whole or 0}.{decimals}" if decimals else whole or "0"


def _fraction(value: Decimal, denominator: str) -> str:
    if denominator.isdecimal() and int(denominator):
        exact = Fraction(round(value * int(denominator)), int(denominator))
    else:
        exact = Fraction(value).limit_denominator(10 ** len(denominator) - 1)
    whole, rest = divmod(exact, 1)
    return " ".join(str(part) for part in (whole, rest) if part) or "0"


def _moment(value: datetime, number_format: str) -> str:
    if number_format in LOCAL_DATES:
        return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    tokens = _tokens(SECTION.findall(number_format)[0])
    fields = [token.lower() for token in tokens if re.fullmatch("[ymdhs]+|am/pm", token.lower())]
    printed, place = [], 0
    for token in tokens:
        if place == len(fields) or token.lower() != fields[place]:
            printed.append(_literal(token))
            continue
        field, around = fields[place], ["", *fields, ""][place : place + 3]
        if field[0] == "m" and not (around[0].startswith("h") or around[2].startswith("s")):
            field = field.upper()  # An "m" is the minute only beside an hour or a second.
        elif field[0] == "h" and "am/pm" not in fields:
            field = field.upper()
        printed.append(format_datetime(value, DATE_FIELDS.get(field, field), locale="en"))
        place += 1
    return "".join(printed).strip()
