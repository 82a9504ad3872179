"""A database that is stopped, hangs or has no room. No server is restarted in these."""

import resource
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import func, select

from shopclerk.db import postgres
from shopclerk.db.database import Database
from shopclerk.models.caller import Role
from tests.support.cluster import running_cluster
from tests.support.desk import PASSWORD, Desk
from tests.support.process import ServerProcess
from tests.support.relay import Relay
from tests.support.serving import client_of, eventually, missing
from tests.support.shops import Chat, bearer, token_for
from tests.support.small_shop import order

# Each brings its own database, so one pass of the suite is enough.
pytestmark = [pytest.mark.faults, pytest.mark.sqlite]


@pytest.fixture
def cluster():
    with running_cluster() as cluster:
        yield cluster


def live_through(outage, shop, url, backend, *, can_read=False):
    """Asks by every way in during the outage, and carries on afterwards."""
    key = bearer(shop.services.access.create_key(Role.STAFF)[1])
    shop.services.staff.add("Mia", PASSWORD, is_admin=True)
    with client_of(url, follow_redirects=True) as http:
        chat, desk = Chat(http, bearer(token_for("ann"))), Desk(http)
        desk.sign_in("Mia").raise_for_status()
        form = {"csrf_token": desk.token()}
        # A webhook that is turned away leaves a job waiting when the outage begins.
        backend.statuses.extend([500] * 99)
        chat.say("I want to complain, the courier was rude")
        action_id = chat.say("Cancel order A1")["pending_action"]["action_id"]
        call = {"name": "cancel_order", "arguments": {"order_id": "A1"}}
        rpc = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        accept = {"Accept": "application/json, text/event-stream"}

        with outage:
            refusals = [
                chat.post("/api/chat", json={"message": "Hello"}),
                chat.post("/api/chat/stream", json={"message": "Hello"}),
                chat.post(f"/api/actions/{action_id}/confirm"),
                http.post("/staff/sign-out", data=form),
                http.get("/health"),
            ]
            reads = [
                chat.get("/api/orders/A1"),
                desk.get("/staff/orders"),
                http.post("/mcp", json=rpc, headers=key | accept),
            ]
        backend.statuses.clear()
        backend.calls.clear()

        for each in refusals if can_read else refusals + reads:
            assert (each.status_code, each.headers.get("Retry-After")) == (503, "5"), each.url
            assert "cannot be reached, or its disk is full" in each.text
        if can_read:
            assert [each.status_code for each in reads] == [200] * 3
            assert "its disk is full" in reads[-1].text
        eventually(lambda: http.get("/health").is_success)
        assert "cancelled" in chat.say("yes")["reply"]
        assert desk.get("/staff/orders").is_success
        eventually(lambda: len(dict(backend.calls)) == 2, seconds=120)
    assert {event["type"] for _, event in backend.calls} == {"ticket.opened", "action.done"}


def test_stopped_database_gives_503_until_it_is_back(open_shop, start, cluster, backend):
    @contextmanager
    def stopped():
        cluster.stop()
        yield
        cluster.start()

    shop = open_shop(order("pending"), database_url=cluster.url)
    served = start(demo=False, database_url=cluster.url, **backend.settings)

    live_through(stopped(), shop, served.url, backend)


@pytest.fixture
def relay(cluster, monkeypatch):
    monkeypatch.setattr(postgres, "SILENCE_SECONDS", 0.2)
    with Relay(cluster.port) as relay:
        relay.url = cluster.url.replace(str(cluster.port), str(relay.port)) + "?connect_timeout=2"
        yield relay


def test_hung_database_gives_503_until_it_answers(relay, open_shop, start, cluster, backend):
    shop = open_shop(order("pending"), database_url=cluster.url)
    served = start(demo=False, database_url=relay.url, **backend.settings)

    live_through(relay.silent(), shop, served.url, backend)


def test_crowd_does_not_queue_up_behind_a_hung_database(relay, start):
    demo = start(database_url=relay.url)
    demo.http.get("/health").raise_for_status()

    with relay.silent(), ThreadPoolExecutor(50) as pool:
        statuses = set(pool.map(lambda _: demo.http.get("/health").status_code, range(500)))

    assert statuses == {503}


def test_slow_statement_is_not_taken_for_a_hung_database(relay):
    with closing(Database(relay.url)) as database, database.read() as connection:
        assert connection.execute(select(func.pg_sleep(1), 7)).one()[1] == 7


def test_full_disk_gives_503_for_writes_until_there_is_room(open_shop, backend):
    """With no room for any file of the process: the database, the logs and the console."""
    if not hasattr(resource, "prlimit"):
        missing("this system cannot limit the files of a running process")

    @contextmanager
    def full(pid):
        before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, before[1]))
        yield
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)

    shop = open_shop(order("pending"))
    with ServerProcess(shop.application.home, **backend.settings) as server:
        live_through(full(server.process.pid), shop, server.url, backend, can_read=True)

    logs = (shop.application.home / "logs").glob("shopclerk_*.log")
    assert any("'/health' 200" in file.read_text() for file in logs)
