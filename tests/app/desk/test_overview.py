from datetime import timedelta

import pytest

from shopclerk.app.desk.overview import duration
from tests.support.desk import page_of, text_of

PAGE = "/staff/overview"


def ending(page, name):
    return int(text_of(page, f"[data-ending={name}] dd").split()[0])


def test_real_conversations_end_up_in_their_own_figures(start, sign_in, clock):
    shop = start(demo=False)
    desk = sign_in(shop)
    assert "No conversations in this period" in text_of(desk.get(PAGE))
    shop.application.services.knowledge.add(
        "parking.md", "# Parking\n\nYou can park your car behind the shop."
    )
    thankful, silent, insistent = (shop.chat(f"U{n}") for n in range(3))
    for chat in (thankful, silent):
        chat.say("Where can I park my car?")
    thankful.say("Thank you!")
    insistent.say("I want to speak to a person")
    assert ending(desk.get(PAGE), "going_on") == 1

    clock.advance(minutes=31)
    page = desk.get(PAGE, days=7)

    assert [ending(page, name) for name in ("solved", "handed_off", "left")] == [1, 1, 1]
    assert "Question 2 67%" in text_of(page, "#intents")
    assert "0 answered, 1 still waiting" in text_of(page, "#staff")
    assert "Built-in responder 4" in text_of(page, "#agent")


@pytest.mark.parametrize("days", [1, 30, 365])
def test_chart_has_a_column_a_day_that_stays_within_it(desk, days):
    chart = page_of(desk.get(PAGE, days=days)).select_one("#days svg")

    assert len(chart.select("g")) == days
    for part in chart.select("rect[data-series]"):
        top, height = (float(part[name].removesuffix("%")) for name in ("y", "height"))
        assert 0 <= top < top + height < 100.01


def test_period_out_of_range_is_refused(desk):
    assert {desk.get(PAGE, days=days).status_code for days in (0, 10**9, "all")} == {422}


@pytest.mark.parametrize(
    ("seconds", "shown"),
    [(0.025, "25 ms"), (1.26, "1.3 s"), (600, "10 min"), (9000, "2.5 h"), (400_000, "4.6 days")],
)
def test_duration_takes_the_unit_that_reads_best(seconds, shown):
    assert duration(timedelta(seconds=seconds)) == shown
