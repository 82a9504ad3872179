from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from shopclerk.services.imports.times import read_time


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-14", "2026/3/14", "20260314", "14.03.2026", "14.3.26", "14/03/2026", "3/14/26"),
        *("14-Mar-26", "March 14th, 2026", "Sat, 14 Mar 2026", "14. März 2026", "14 mars 2026"),
        *("2026年3月14日", "2026年3月14日 星期六", "2026.03.14", "46095", "mar. 14 mars 2026"),
    ],
)
def test_day_is_read_in_its_usual_spellings(written):
    assert read_time(written, None, UTC) == datetime(2026, 3, 14, tzinfo=UTC)


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-14 15:30", "2026-03-14 09:30:00 -0500", "2026-03-14T14:30:00Z", "1773498600"),
        *("3/14/2026 3:30 PM", "14/03/2026 à 15h30", "14.03.2026, 15:30 Uhr", "20260314153000"),
        *("2026年3月14日 下午3:30", "2026年3月14日 15时30分", "Mar 14, 2026 10:30 am EDT"),
        *("14 Mar 2026 20:00 GMT+5:30", "2026-03-14 14:30:00 UTC", "14.03.2026 15.30"),
        *("14 mars 2026 15 h 30", "2026-03-14 22:30 (UTC+08:00)", "Sat Mar 14 14:30:00 +0000 2026"),
        "Sat Mar 14 2026 09:30:00 GMT-0500 (Central Daylight Time)",
    ],
)
def test_time_is_in_the_shops_zone_unless_it_names_one(written):
    found = read_time(written, None, ZoneInfo("Europe/Berlin"))

    assert found == datetime(2026, 3, 14, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "hour"),
    [("10 Uhr", 10), ("à 9h", 9), ("凌晨1点", 1), ("中午11:00", 11), ("中午1点", 13), ("3 pm", 15)],
)
def test_hour_needs_no_minutes(written, hour):
    assert read_time(f"14.3.2026 {written}", None, UTC) == datetime(2026, 3, 14, hour, tzinfo=UTC)


def test_day_and_month_that_can_be_swapped_need_the_order():
    with pytest.raises(ValueError, match="--dates"):
        read_time("03/04/2026", None, UTC)
    assert [read_time("03/04/2026", order, UTC).month for order in ("dmy", "mdy")] == [4, 3]
    assert read_time("04/04/2026", None, UTC).day == 4


@pytest.mark.parametrize("written", ["soon", "2026-02-30", "31/31/2026", "March 2026", "1.1.1850"])
def test_text_is_no_date(written):
    with pytest.raises(ValueError, match="not a date"):
        read_time(written, "dmy", UTC)
