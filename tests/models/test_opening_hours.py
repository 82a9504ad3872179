from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from pydantic import ValidationError

from shopclerk.models.opening_hours import OpeningHours

BERLIN = ZoneInfo("Europe/Berlin")
WEEK = {"Mon-Fri": "9:00-12:30, 13:30-17:00", "saturday": "10am-2pm", "sun": "closed"}


@pytest.mark.parametrize(
    ("week", "now", "opens"),
    [
        (WEEK, "2027-03-24 10:00", "2027-03-24 10:00"),
        (WEEK, "2027-03-24 12:30", "2027-03-24 13:30"),
        (WEEK, "2027-03-25 17:00", "2027-03-27 10:00"),
        (WEEK, "2027-03-27 14:00", "2027-03-29 09:00"),
        ({"sat-mon": "22:00-06:00"}, "2027-03-23 05:00", "2027-03-23 05:00"),
        ({"mon, wed": ["0-24"]}, "2027-03-23 05:00", "2027-03-24 00:00"),
        ({"mon-sat": "9-17", "wed": "closed"}, "2027-03-24 10:00", "2027-03-25 09:00"),
        ({"wed": "closed", "mon-sat": "9-17"}, "2027-03-24 10:00", "2027-03-25 09:00"),
        ({"mon-sun": "closed", "thu": "9-17"}, "2027-03-24 10:00", "2027-03-25 09:00"),
    ],
)
def test_next_opening_minds_breaks_nights_holidays_and_summer_time(week, now, opens):
    def at(text):
        return datetime.fromisoformat(text).replace(tzinfo=BERLIN)

    hours = OpeningHours(hours=week, closed=["2027-03-26"])

    assert hours.next_open(at(now), BERLIN) == at(opens)


@pytest.mark.parametrize(
    ("week", "cause"),
    [
        ("9-17", "must look like"),
        ({"weekdays": "9-17"}, "is not a day"),
        ({"mon-sun": "9-17", "weekend": "closed"}, "is not a day"),
        ({"mon": "morning"}, "is not a span"),
        ({"mon": "1-5pm"}, "a day or a night"),
        ({"mon": "9-5"}, "a day or a night"),
        ({"mon": "9:00-5:00"}, "a day or a night"),
    ],
)
def test_unclear_hours_are_refused_with_the_cause(week, cause):
    with pytest.raises(ValidationError, match=cause):
        OpeningHours(hours=week)
