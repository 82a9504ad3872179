"""When the shop's staff are there."""

import re
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from shopclerk.models.value import Value

DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
CLOCK = r"([01]?\d|2[0-4])(?:[:.h]([0-5]\d)?)?\s*([ap]m)?"
SPAN = re.compile(rf"\s*{CLOCK}\s*[-–]\s*{CLOCK}\s*", re.IGNORECASE)
DAYS_AHEAD = 400
NOON = timedelta(hours=12)


class Shift(NamedTuple):
    """One stretch of opening hours on one weekday."""

    weekday: int
    opens: timedelta
    closes: timedelta
    """From that day's midnight, so more than a day for a night shift."""


def _weekdays(days: str) -> list[int]:
    found: list[int] = []
    for run in days.split(","):
        ends = [name.strip().lower()[:3] for name in re.split("[-–]", run)]
        if len(ends) > 2 or not set(ends) <= set(DAYS):
            raise ValueError(f"{days} is not a day such as sat, or a run of days such as mon-fri")
        first, last = DAYS.index(ends[0]), DAYS.index(ends[-1])
        found += [(first + step) % 7 for step in range((last - first) % 7 + 1)]
    return found


def _since_midnight(hour: str, minute: str | None, half: str | None) -> timedelta:
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    return timedelta(hours=hours, minutes=int(minute or 0))


def _shifts(week: Any) -> Any:
    if not isinstance(week, dict):
        raise ValueError('must look like { mon-fri = "09:00-17:00" }')
    closed = [days for days, spans in week.items() if str(spans).strip().lower() == "closed"]
    days_off = {weekday for days in closed for weekday in _weekdays(days)}
    shifts = []
    for days, spans in week.items():
        if days in closed:
            continue
        # A day off is an exception to a run of open days, and an open day to a run of days off.
        weekdays = set(_weekdays(days)) - days_off or set(_weekdays(days))
        for span in spans if isinstance(spans, list) else str(spans).split(","):
            if not (found := SPAN.fullmatch(str(span))):
                raise ValueError(f"{span} is not a span such as 09:00-17:00")
            opens, closes = (
                _since_midnight(*found.groups()[:3]),
                _since_midnight(*found.groups()[3:]),
            )
            if bool(found[3]) != bool(found[6]) or timedelta() < closes < opens < NOON:
                raise ValueError(f"{span} could be a day or a night: write it like 09:00-17:00")
            closes += timedelta(days=closes <= opens)
            shifts += [Shift(weekday, opens, closes) for weekday in weekdays]
    return sorted(shifts)


class OpeningHours(Value):
    hours: Annotated[tuple[Shift, ...], BeforeValidator(_shifts)] = ()
    """With none, customers are promised no time."""
    closed: tuple[date, ...] = Field(default=(), max_length=DAYS_AHEAD - 30)

    def next_open(self, now: datetime, zone: tzinfo) -> datetime | None:
        """`now` itself while staff are there, and `None` when the hours are not known."""
        today = now.astimezone(zone).date()
        for ahead in range(-1, DAYS_AHEAD):
            day = today + timedelta(days=ahead)
            midnight = datetime.combine(day, time(), zone)
            for shift in self.hours if day not in self.closed else ():
                if shift.weekday == day.weekday() and now < midnight + shift.closes:
                    return max(now, midnight + shift.opens)
        return None
