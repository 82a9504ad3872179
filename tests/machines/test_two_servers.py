import asyncio
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from shopclerk.models.caller import Caller
from shopclerk.services.background import job_queries
from shopclerk.services.background.runner import JobRunner
from tests.support.desk import PASSWORD, Desk, text_of
from tests.support.hand_offs import PERSON, Staff
from tests.support.scripted_model import KEY
from tests.support.serving import client_of, eventually
from tests.support.shops import Chat, events_of
from tests.support.small_shop import SmallShop

pytestmark = pytest.mark.postgres


def at_once(*tasks):
    barrier = threading.Barrier(len(tasks))

    def run(task):
        barrier.wait()
        return task()

    with ThreadPoolExecutor(len(tasks)) as pool:
        return list(pool.map(run, tasks))


def on(server, chat):
    return Chat(server.http, chat.headers, chat.conversation_id)


def test_two_first_starts_at_once_migrate_seed_and_make_secrets_once(start_machine):
    servers = at_once(
        *(partial(start_machine, name, demo=True, identity_secret=None) for name in ("one", "two"))
    )

    one, two = (server.application.services for server in servers)
    assert one.access.identity_secret == two.access.identity_secret
    assert len(one.conversations.latest(Caller.customer("U10086"), 9)) == 1
    assert len(Staff(servers[0]).get("actions")["actions"]) == 2
    assert one.knowledge.search("Who pays for returns?") == two.knowledge.search(
        "Who pays for returns?"
    )


def test_each_turn_of_a_task_can_go_to_either(start_two):
    one, two = start_two()
    chat = one.chat("ann")

    chat.say("Where is order A1001?")
    proposal = on(two, chat).say("Cancel it")["pending_action"]
    chat.say("yes")

    assert proposal["order_id"] == "A1001"
    assert two.order("A1001")["status"] == "cancelled"
    assert on(two, chat).messages() == chat.messages()


@pytest.mark.parametrize("carrier", ["cookie", "pass"])
def test_guest_who_proves_an_order_on_one_is_known_to_the_other(start_two, mailbox, carrier):
    one, two = start_two(**mailbox.settings)
    own = {"X-Guest-Pass": "new"} if carrier == "pass" else {}

    asked = one.http.post(
        "/api/guest/code", json={"order_id": "A1001", "email": "ann@example.com"}, headers=own
    )
    code = re.search(r"\d{6}", eventually(lambda: mailbox.letters)[0].get_content())[0]
    own = {name: asked.headers[name] for name in own}
    assert two.http.get("/api/orders/A1001").status_code == 404
    two.http.cookies = one.http.cookies
    two.http.post("/api/guest/verify", json={"code": code}, headers=own).raise_for_status()

    assert [each.http.get("/api/orders/A1001", headers=own).status_code for each in (one, two)] == [
        200,
        200,
    ]


def test_desk_session_and_its_forms_hold_on_both_until_one_ends_it(start_two):
    one, two = start_two()
    one.application.services.staff.add("Mia", PASSWORD, is_admin=True)

    with client_of(one.url, follow_redirects=True) as browser:
        desk = Desk(browser)
        desk.sign_in("Mia")
        assert "A1001" in text_of(desk.get(f"{two.url}/staff/orders"))
        desk.post(f"{two.url}/staff/sign-out").raise_for_status()
        assert "A1001" not in text_of(desk.get("/staff/orders"))


def test_confirmation_sent_to_both_at_once_happens_and_is_told_once(start_two, backend):
    one, two = start_two(**backend.settings)
    chat = one.chat("ann")
    path = f"/api/actions/{chat.say('Cancel order A1001')['pending_action']['action_id']}/confirm"

    answers = at_once(*(partial(on(server, chat).post, path) for server in (one, two) * 3))

    assert {answer.json()["status"] for answer in answers} == {"done"}
    record = SmallShop(two.application).record()
    assert [entry.event for entry in record] == ["proposed", "confirmed", "applied"]
    assert SmallShop(two.application).net("A1001") == {}
    assert len(chat.messages()) == 3
    eventually(lambda: "sent" in {each.status for each in SmallShop(two.application).outbox()})
    assert [event["type"] for _, event in backend.calls] == ["action.done"]


def test_turns_sent_to_both_at_once_each_see_all_before_them(start_two, model):
    model.will(*["Hello!"] * 7)
    one, two = start_two(deepseek_api_key=KEY, deepseek_api_base=model.url, shortcuts=False)
    chat = one.chat("ann")
    chat.say("Hello")

    at_once(*(partial(on(server, chat).say, "Hello") for server in (one, two) * 3))

    assert [len(request["messages"]) for request in model.requests] == [2, 4, 6, 8, 10, 12, 14]
    assert [message["role"] for message in chat.messages()] == ["user", "assistant"] * 7


def test_job_that_one_holds_is_left_alone_by_the_other(start_two, clock):
    runs, servers = [], start_two()
    one, two = (
        JobRunner(s.application.database, clock, s.application.services.meter) for s in servers
    )

    async def on_one(job):
        await two.run_due()
        runs.append(("one", job.subject))

    async def on_two(job):
        runs.append(("two", job.subject))

    one.register("note", on_one)
    two.register("note", on_two)
    with servers[0].application.database.write() as connection:
        for subject in ("first", "second"):
            job_queries.add(connection, "note", subject, clock())

    asyncio.run(one.run_due())

    assert runs == [("two", "second"), ("one", "first")]


def test_staff_reply_on_one_reaches_a_stream_on_the_other(start_two):
    one, two = start_two()
    chat = two.chat("ann")
    chat.say(PERSON)

    url = f"/api/chat/session/{chat.conversation_id}/events"
    with two.http.stream("GET", url, headers=chat.headers) as response:
        stream = events_of(response)
        assert next(stream) == ("hand_off", {"hand_off": "waiting"})
        Staff(one).do("reply", chat, "I am here")
        event, message = next(stream)

    assert (event, message["text"]) == ("message", "I am here")
    assert chat.say("Where is order A1001?")["reply"] == ""


def test_document_that_is_added_changed_or_removed_on_one_is_so_on_the_other(start_two):
    one, two = start_two()

    def reply_of(server):
        return server.chat("ann").say("Do you offer gift wrapping?")["reply"]

    assert "USD" not in reply_of(two)
    one.application.services.knowledge.add("gifts.md", "We offer gift wrapping for 3 USD.")
    assert "3 USD" in reply_of(two)
    two.application.services.knowledge.add("gifts.md", "We offer gift wrapping for 5 USD.")
    assert "5 USD" in reply_of(one)
    one.application.services.knowledge.remove("gifts.md")
    assert "USD" not in reply_of(two)
