from datetime import UTC, datetime, timedelta

import pytest

from shopclerk.models.value import utc_now
from shopclerk.tools.definition import Call
from shopclerk.tools.tickets import transfer_to_human
from tests.support.hand_offs import PERSON, Staff
from tests.support.serving import eventually
from tests.support.small_shop import ANN, STAFF

TEAM = "team@shop.example"
OFFICE = 'hours = { mon-fri = "09:00-17:00" }'


def set_to_next(clock, weekday, hour):
    """In winter, when Berlin is an hour ahead."""
    day = datetime(utc_now().year + 1, 1, 10, hour - 1, tzinfo=UTC)
    day += timedelta(days=(weekday - day.weekday()) % 7)
    clock.ahead = day - utc_now()
    return day


def test_staff_get_one_letter_and_one_webhook_with_the_briefing(staffed, letters_to, events):
    shop = staffed(public_url="https://help.shop.example")
    chat = shop.chat("ann")
    chat.say("Where is order #A1?")
    chat.say(PERSON)
    chat.say(PERSON)

    (event,) = eventually(lambda: events("hand_off.opened"))
    (letter,) = eventually(lambda: letters_to(TEAM))

    body = letter.get_content()
    assert (event["conversation_id"], event["cause"]) == (chat.conversation_id, "asked")
    for part in ("ann@example.com", "Where is order #A1?", "looked up order A1", "$100.00 paid"):
        assert part in body
        assert part in event["summary"]
    assert "https://help.shop.example/staff" in body


def test_graver_news_tells_staff_again_and_raises_the_priority(staffed, events):
    shop = staffed()
    chat = shop.chat("ann")
    chat.say(PERSON)
    eventually(lambda: events("hand_off.opened"))

    answer = chat.say("Now the lamp has caught fire!")

    eventually(lambda: len(events("hand_off.opened")) == 2)
    assert "stop using" in answer["reply"]
    assert Staff(shop).thread(chat)["ticket"]["priority"] == "urgent"


@pytest.mark.parametrize(
    ("hours", "weekday", "hour", "told"),
    [
        (OFFICE, 2, 11, "They are in now"),
        (OFFICE, 4, 18, "are back on Monday"),
        ("", 2, 11, "I can't say how soon"),
    ],
)
def test_customer_is_told_the_truth_about_opening_hours(staffed, clock, hours, weekday, hour, told):
    set_to_next(clock, weekday, hour)
    assert told in staffed(staff=hours).chat(None).say(PERSON)["reply"]


def test_hand_off_is_overdue_once_and_not_over_the_weekend(staffed, clock, events, letters_to):
    set_to_next(clock, weekday=5, hour=10)
    shop = staffed(staff=OFFICE)
    chat, staff = shop.chat("ann"), Staff(shop)
    chat.say(PERSON)

    clock.advance(hours=47, minutes=30)
    assert not staff.thread(chat)["overdue"]
    clock.advance(minutes=31)
    eventually(lambda: events("hand_off.overdue"))
    assert staff.thread(chat)["overdue"]

    other = shop.chat("bob")
    other.say(PERSON)
    clock.advance(minutes=61)
    eventually(lambda: len(events("hand_off.overdue")) > 1)
    told = [event["about"] for event in events("hand_off.overdue")]
    assert told == [chat.conversation_id, other.conversation_id]
    eventually(lambda: [each for each in letters_to(TEAM) if "Overdue" in each["Subject"]])


def test_approval_is_announced_and_then_overdue_like_a_ticket(staffed, clock, events, letters_to):
    shop = staffed(rules='approval_above = { USD = "10" }')
    chat = shop.chat("ann")
    chat.say("I want to return everything from order #A1")
    chat.say("yes")
    shop.chat("bob").say("I want to complain, the courier was rude")

    (letter,) = eventually(lambda: letters_to(TEAM))
    assert letter["Subject"] == "Approval needed: request refund on order A1"
    eventually(lambda: events("action.awaiting_approval"))

    clock.advance(hours=25)
    assert "waits for approval" in eventually(lambda: events("action.overdue"))[0]["text"]
    assert len(eventually(lambda: events("ticket.overdue"))) == 1


def test_erasure_takes_the_hand_off_its_notes_and_its_letters(staffed, letters_to, databases):
    shop = staffed(staff="mail_after_seconds = 0")
    chat, staff = shop.chat("ann"), Staff(shop)
    chat.say(f"{PERSON} about my zebrawood lamp")
    staff.do("notes", chat, "zebrawood again")
    staff.do("reply", chat, "About the zebrawood")
    eventually(lambda: letters_to(TEAM) and letters_to("ann@example.com"))

    shop.http.delete("/api/customers/me", headers=chat.headers).raise_for_status()

    assert b"zebrawood" not in databases.stored_in(shop.application.home)
    assert staff.inbox(view="all") == []


def test_transfer_by_a_staff_key_sends_no_mail(staffed, events):
    services = staffed().application.services

    transfer_to_human.run(Call(services, STAFF.but(customer_id="ann")), {"reason": "Call her"})

    eventually(lambda: events("hand_off.opened"))
    assert {each.channel for each in services.outbox.latest(STAFF, None, 50, 0)} == {"webhook"}
    assert "Call her" not in services.privacy.export(ANN).model_dump_json()


def test_guests_ticket_goes_when_staff_delete_the_chat(staffed):
    shop = staffed()
    chat, staff = shop.chat(None), Staff(shop)
    chat.say(f"{PERSON} about my zebrawood lamp, I am nobody@example.org")
    eventually(lambda: staff.thread(chat)["hand_off"]["briefing"])

    shop.http.delete(f"/api/chat/session/{chat.conversation_id}", headers=staff.headers)

    assert "zebrawood" not in str([staff.get("tickets"), staff.get("outbox")])
    assert staff.inbox(view="all") == []
