from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.hand_offs import PERSON, Staff


class Talk:
    """A customer who has asked for a person, and staff's requests about that."""

    def __init__(self, shop):
        self.chat, self.staff = shop.chat("ann"), Staff(shop)
        self.chat.say(PERSON)

    def write(self, where, text, key=None):
        headers = self.staff.headers | ({"Idempotency-Key": key} if key else {})
        if where == "timeline":
            url = f"/api/staff/tickets/{self.staff.thread(self.chat)['ticket']['id']}"
            return self.chat.http.patch(url, json={"note": text}, headers=headers)
        url = f"/api/staff/conversations/{self.chat.conversation_id}/{where}"
        return self.chat.http.post(url, json={"text": text}, headers=headers)

    def written(self, where):
        thread = self.staff.thread(self.chat)
        entries = {
            "reply": [each for each in thread["messages"] if each["role"] == "staff"],
            "notes": thread["notes"],
            "timeline": thread["ticket"]["timeline"][1:],
        }
        return [each["text"] for each in entries[where]]


@pytest.fixture
def talk(staffed):
    return Talk(staffed())


@pytest.fixture(params=["reply", "notes", "timeline"])
def where(request):
    return request.param


@pytest.mark.parametrize("key", ["one", None])
def test_tries_that_arrive_together_are_stored_once(talk, where, key):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: talk.write(where, "On it.", key), range(4)))

    assert [each.json() for each in answers] == [answers[0].raise_for_status().json()] * 4
    assert talk.written(where) == ["On it."]


def test_key_tells_a_retry_from_the_same_words_said_again(talk, where, clock):
    talk.write(where, "Yes.", "one")
    talk.write(where, "Yes.", "two")
    talk.write(where, "Bye.", "three")
    clock.advance(hours=20)

    assert talk.write(where, "Yes.", "one").status_code == 200
    assert talk.write(where, "No.", "one").status_code == 422
    assert talk.written(where) == ["Yes.", "Yes.", "Bye."]


def test_retry_gets_the_first_answer_and_does_not_claim_again(talk):
    first = talk.write("reply", "Yes.", "one").json()
    talk.write("reply", "Yes.", "two")
    talk.staff.do("release", talk.chat)

    assert talk.write("reply", "Yes.", "one").json() == first
    assert talk.staff.thread(talk.chat)["hand_off"]["status"] == "released"


def test_same_words_with_no_key_are_new_after_another_message_or_a_while(talk, clock):
    talk.write("reply", "Yes.")
    talk.chat.say("And in blue?")
    talk.write("reply", "Yes.")
    clock.advance(minutes=11)
    talk.write("reply", "Yes.")

    assert talk.written("reply") == ["Yes."] * 3
