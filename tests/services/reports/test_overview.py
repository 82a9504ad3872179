from datetime import UTC, date, datetime, timedelta

import pytest

from shopclerk.llm.usage import ModelCall
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Conversation, Message, Mode
from shopclerk.models.errors import Forbidden
from shopclerk.models.hand_offs import HandOff
from shopclerk.models.intent import Intent
from shopclerk.models.value import new_id, utc_now
from shopclerk.services.conversations import hand_off_queries
from shopclerk.services.demo import demo_queries

STAFF = Caller.staff("test")
# Berlin's clocks went forward the day before.
NOW = datetime(2027, 3, 29, 10, tzinfo=UTC)


def minutes_ago(minutes):
    return NOW - timedelta(minutes=minutes)


@pytest.fixture
def application(open_shop, database_url, clock):
    clock.ahead = NOW - utc_now()
    return open_shop(shop='timezone = "Europe/Berlin"', database_url=database_url).application


def talk(application, start=NOW, rating=None, **fields):
    fields = {"owner": "guest:g", "title": "Hello", "updated_at": start} | fields
    conversation = Conversation(id=new_id("conv"), started_at=start, **fields)
    said = Message(id=0, role="assistant", text="Hello", created_at=start, rating=rating)
    with application.database.write() as connection:
        demo_queries.add_conversations(connection, [(conversation, [said])])
    return conversation.id


def test_silence_is_counted_apart_from_every_known_outcome(application):
    for outcome in ("solved", "solved", "handed_off", "unsolved", None, None, None):
        talk(application, minutes_ago(90), outcome=outcome, intent="question")
    talk(application, minutes_ago(90), updated_at=minutes_ago(5))
    talk(application, title="")
    talk(application, owner="analyst:staff:Mia")

    figures = application.services.overviews.of_last(STAFF, 7)

    expected = {"solved": 2, "handed_off": 1, "left": 3, "unsolved": 1, "going_on": 1}
    assert figures.endings == expected
    assert figures.intents == {"question": 7, None: 1}


def test_days_and_thumbs_follow_the_shops_clock(application):
    for day, hour, minute in ((26, 22, 59), (27, 22, 59), (27, 23, 0), (28, 21, 59), (28, 22, 0)):
        talk(application, datetime(2027, 3, day, hour, minute, tzinfo=UTC), rating="up")

    figures = application.services.overviews.of_last(STAFF, 3)

    counts = {each.day: sum(each.endings.values()) for each in figures.days}
    assert counts == {date(2027, 3, 27): 1, date(2027, 3, 28): 2, date(2027, 3, 29): 1}
    assert (figures.thumbs_up, figures.thumbs_down) == (4, 0)


def test_change_to_an_earlier_day_shows_once_its_turn_to_be_counted_comes(application, clock):
    overviews, ten_days_ago = application.services.overviews, NOW - timedelta(days=10)

    def counted_after_a_recount():
        clock.advance(minutes=1)
        overviews.recount()
        return overviews.of_last(STAFF, 30).conversations

    talk(application, ten_days_ago)
    assert [counted_after_a_recount(), counted_after_a_recount()] == [1, 1]

    talk(application, ten_days_ago)
    talk(application)
    assert overviews.of_last(STAFF, 30).conversations == 2
    counted_after_a_recount()
    assert counted_after_a_recount() == 3


def test_first_reply_is_timed_from_the_call_for_staff(application):
    def called(start, answered, status="resolved", cause="asked"):
        hand_off = HandOff(
            id=new_id("hand"),
            conversation_id=talk(application),
            status=status,
            cause=cause,
            created_at=minutes_ago(start),
            answered_at=answered and minutes_ago(answered),
            since=NOW,
        )
        with application.database.write() as connection:
            hand_off_queries.save(connection, hand_off)

    called(90, 80)
    called(60, 30, "claimed")
    called(5, None, "waiting")
    called(100, None)
    called(9, 9, "claimed", cause="stepped_in")
    called(99_999, 2)

    staff = application.services.overviews.of_last(STAFF, 7).staff

    assert (staff.answered, staff.waiting, staff.never_answered) == (2, 1, 1)
    assert (staff.median, staff.most_within) == (timedelta(minutes=20), timedelta(minutes=30))


def test_response_times_and_tokens_are_those_of_the_period(application, clock):
    meter = application.services.meter
    meter.turn(Intent.QUESTION, Mode.MODEL, "answered", 50, [])
    meter.model_call(ModelCall("old", tokens_in=999))
    clock.advance(days=7)
    for seconds in [0.9] * 19 + [6.9]:
        meter.turn(Intent.QUESTION, Mode.MODEL, "answered", seconds, [])
    meter.turn(Intent.QUESTION, Mode.HUMAN, "silent", 0.01, [])
    meter.model_call(ModelCall("flash", tokens_in=100, tokens_out=10, tokens_cached=64))

    figures = application.services.overviews.of_last(STAFF, 7)

    [speed], [spent] = figures.agent, figures.spending
    assert (speed.mean, speed.most_within) == (timedelta(seconds=1.2), timedelta(seconds=1))
    assert (spent.tokens_in, spent.tokens_cached, spent.tokens_out) == (100, 64, 10)
    assert [day.tokens_in for day in figures.days] == [0] * 6 + [100]


def test_overview_is_for_staff(application):
    with pytest.raises(Forbidden):
        application.services.overviews.of_last(Caller.customer("U1"), 7)
