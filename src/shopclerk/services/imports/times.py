"""Dates and times in their usual spellings, with month names in the sheets' languages."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache, lru_cache

from babel.dates import get_day_names, get_month_names

from shopclerk.models.imports import DateOrder
from shopclerk.services.imports.vocabulary import lookup_key, vocabulary

YEARS = range(1970, 2201)
SPREADSHEET_EPOCH = date(1899, 12, 30)
ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "mez": 1, "cest": 2, "mesz": 2}
ZONE_HOURS |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
MAX_LENGTH = 80

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)? ?(?:Z|[+-][\d:]+)?)?")
_CLOCK = re.compile(
    r"(?:(?P<before>凌晨|早上|上午|中午|下午|傍晚|晚上)\s*)?(?<!\d)(?P<hour>\d\d?)"
    r"(?:(?:[:h时点]| h )(?P<minute>\d\d?)分?(?::?(?P<second>\d\d?)(?:\.\d+)?秒?)?"
    r"|(?=\s*(?:[ap]\.?m|uhr)\b)| ?h\b|[时点])"
    r"\s*(?:(?P<after>[ap])\.?m\b\.?|uhr)?\s*\(?(?P<zone>[a-z]{1,4}\b)?"
    r"\s*(?:(?P<offset>[+-]\d\d?(?::?\d\d)?)(?=\)?$| \d{4}$))?"
)
_ZONE_NAME = re.compile(r"(?<=[+-]\d{4}) \(.*")
"""JavaScript spells the zone out after its offset."""
_DAY_AND_MONTH = re.compile(r"(?<![\d/.-])(\d\d?)[/.-](\d\d?)[/.-]\d\d")
_COMMON = re.compile(r"(\d\d?[/.-]\d\d?[/.-]\d{4})(?: (\d\d:\d\d(?::\d\d)?))?")
_PARTS = re.compile(r"\d+|[^\W\d_]+")


@lru_cache(maxsize=16)
def read_time(text: str, order: DateOrder | None, zone: tzinfo) -> datetime:
    """In `zone` unless it names its own. Raises ValueError with the cause."""
    readings = _readings(text)
    if not readings:
        raise ValueError("is not a date")
    if None in readings or order in readings:
        found = readings.get(None) or readings[order]
    else:
        found, *others = {readings[each] for each in _likely(readings)}
        if others:
            raise ValueError("may have the day or the month first. Set --dates dmy or --dates mdy")
    return found if found.tzinfo else found.replace(tzinfo=zone)


def order_shown_by(text: str) -> DateOrder | None:
    """The order of day and month, if this date can be read in only one."""
    numbers = None if text[:4].isdigit() else _DAY_AND_MONTH.search(text)
    if numbers is None or (int(numbers[1]) > 12) == (int(numbers[2]) > 12):
        return None
    return "dmy" if int(numbers[1]) > 12 else "mdy"


def is_date(text: str) -> bool:
    return not text.replace(".", "", 1).isdigit() and bool(_readings(text))


def _likely(readings: dict[DateOrder | None, datetime]) -> list[DateOrder | None]:
    """A year of two digits stands first only where the language or a flag says so."""
    return [order for order in readings if order != "ymd"] or list(readings)


def _readings(text: str) -> dict[DateOrder | None, datetime]:
    """By the order of its parts, or under `None` where that is plain."""
    with suppress(ValueError):
        if _ISO.fullmatch(text):
            found = datetime.fromisoformat(text.replace(" +", "+").replace(" -", "-"))
            return {None: found} if found.year in YEARS else {}
        if common := _COMMON.fullmatch(text):
            return _at(common[1], time.fromisoformat(common[2] or "00:00"))
        text = unicodedata.normalize("NFKC", text[:MAX_LENGTH]).lower()
        text = _ZONE_NAME.sub("", text)
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):
            seconds = round(float(text.replace(",", ".")) * 86_400)
            found = datetime.combine(SPREADSHEET_EPOCH, time()) + timedelta(seconds=seconds)
            return {None: found} if found.year in YEARS else {}
        if re.fullmatch(r"1\d{9}(\d{3})?", text):
            return {None: datetime.fromtimestamp(int(text[:10]), UTC)}
        text = re.sub(r"^(\d{4})(\d\d)(\d\d)[t ]?(\d\d)(\d\d)(\d\d)", r"\1-\2-\3 \4:\5:\6", text)
        text = re.sub(r"^(\d{4})(\d\d)(\d\d)\b", r"\1-\2-\3", text)
        text = re.sub(r"(?<=\d\d)(,? \d\d?)\.(\d\d)(?= uhr$|$)", r"\1:\2", text)
        clock = time()
        if match := _CLOCK.search(text):
            clock, text = _clock(match), f"{text[: match.start()]} {text[match.end() :]}"
        return _at(text, clock)
    return {}


def _at(day_text: str, clock: time) -> dict[DateOrder | None, datetime]:
    return {order: datetime.combine(day, clock) for order, day in _days(day_text).items()}


def _clock(match: re.Match[str]) -> time:
    hour = int(match["hour"])
    if half := match["before"] or match["after"]:
        is_morning = half in ("a", "凌晨", "早上", "上午") or (half, hour) == ("中午", 11)
        hour = hour % 12 + (0 if is_morning else 12)
    zone = None
    if offset := match["offset"]:
        hours, minutes = divmod(int(offset[1:].replace(":", "")), 100 if len(offset) > 3 else 1)
        zone = timezone(int(f"{offset[0]}1") * timedelta(hours=hours, minutes=minutes))
    elif match["zone"] in ZONE_HOURS:
        zone = timezone(timedelta(hours=ZONE_HOURS[match["zone"]]))
    return time(hour, int(match["minute"] or 0), int(match["second"] or 0), tzinfo=zone)


@lru_cache(maxsize=4096)
def _days(text: str) -> dict[DateOrder | None, date]:
    months, weekdays = _calendar_words()
    parts = _PARTS.findall(re.sub(r"(星期|周).", "", text))
    numbers = [part for part in parts if part.isdigit()]
    words = [lookup_key(part) for part in parts if not part.isdigit()]
    if not set(words) <= months.keys() | weekdays | vocabulary().date_fillers:
        return {}
    named = [months[word] for word in words if word in months]
    choices: dict[DateOrder | None, tuple[str, str | int, str]] = {}
    if named and len(numbers) == 2:
        day, year = sorted(numbers, key=lambda number: len(number) == 4)
        choices[None] = (year, named[-1], day)
    elif len(numbers) == 3:
        first, second, third = numbers
        if len(first) == 4 or "年" in words:
            choices[None] = (first, second, third)
        elif re.match(r"\W*\d+\.\s*\d+\.", text):
            # Nobody puts the month first between full stops, unless it can be nothing else.
            is_month = int(second) <= 12
            choices[None] = (third, second, first) if is_month else (third, first, second)
        else:
            choices = {"dmy": (third, second, first), "mdy": (third, first, second)}
            choices |= {"ymd": (first, second, third)} if len(third) <= 2 else {}
    days = {}
    for order, (year, month, day) in choices.items():
        full_year = int(year) + (2000 if len(year) == 2 else 0)
        with suppress(ValueError, OverflowError):
            if full_year in YEARS:
                days[order] = date(full_year, int(month), int(day))
    return days


@cache
def _calendar_words() -> tuple[dict[str, int], set[str]]:
    months, weekdays = dict(vocabulary().months), set[str]()
    for language in vocabulary().languages:
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                named = get_month_names(width, context, language)
                months |= {lookup_key(name): number for number, name in named.items()}
                weekdays.update(map(lookup_key, get_day_names(width, context, language).values()))
    return months, weekdays
