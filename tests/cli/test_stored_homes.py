"""Every later version must open what each release wrote. `tests/stored_homes/make.py` stores it."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from shopclerk.models.value import utc_now
from shopclerk.services.background import job_queries
from shopclerk.settings import Settings
from shopclerk.wiring import build_application
from tests.stored_homes.make import FOLDER, MADE_AT
from tests.support.desk import Desk, text_of
from tests.support.serving import client_of, eventually
from tests.support.shops import Chat, bearer, token_for

pytestmark = pytest.mark.sqlite


@pytest.fixture(params=["0.1.0"])
def stored(request):
    return FOLDER / request.param


@pytest.fixture
def new_home(tmp_path, configure, home):
    configure(home=tmp_path / "stored")
    return tmp_path / "stored"


@pytest.fixture
def check_whole(stored, new_home, start, backend, clock, shopclerk):
    def check_whole(is_restored=False, **settings):
        known = json.loads((stored / "known.json").read_text())
        clock.ahead = MADE_AT - utc_now()
        shop = start(False, home=new_home, identity_secret=None, **backend.settings, **settings)
        staff = Chat(shop.http, bearer(known["key"]))

        def chat(customer, name):
            token = token_for(customer, known["identity_secret"])
            return Chat(shop.http, bearer(token), known[name])

        ann, bob = chat("ann", "cancelled"), chat("bob", "handed_off")
        order = ann.get("/api/orders/A1").json()
        money = [(each["kind"], each["amount"]) for each in order["payments"]]
        assert order["status"] == "cancelled"
        assert money == [("payment", "100.00"), ("refund", "100.00")]
        record = staff.get("/api/staff/record?order_id=A1").json()["entries"]
        assert [entry["event"] for entry in record] == ["proposed", "confirmed", "applied"]
        assert [each["text"] for each in ann.messages()[::2]] == ["Cancel order A1", "yes"]
        facts = ann.get("/api/profile").json()["facts"]
        assert ("carrier", "DHL") in [(fact["key"], fact["value"]) for fact in facts]
        [ticket] = staff.get("/api/staff/tickets").json()["tickets"]
        assert ticket["customer_id"] == "bob"
        assert bob.messages()[-1]["text"] == "Sam here. How can I help?"
        assert bob.say("Thank you")["mode"] == "human"
        deliveries = staff.get("/api/staff/outbox?status=held").json()["deliveries"]
        assert bool(deliveries) == is_restored
        for each in deliveries:
            staff.post(f"/api/staff/outbox/{each['id']}/retry")
        waiting = {"action.done", "ticket.opened"}
        eventually(lambda: waiting <= {event["type"] for _, event in backend.calls})

        newest = bob.messages()[-1]["id"]
        assert chat("ann", "proposed").say("yes")["message_id"] > newest
        orders = [ann.get(f"/api/orders/{each}").json()["status"] for each in ("A2", "A3")]
        assert orders == ["cancelled", "pending"]
        assert ann.say("Do you offer gift wrapping?")["sources"][0]["source"] == "wrapping.md"
        with client_of(shop.url, follow_redirects=True) as http:
            Desk(http).sign_in("Mia").raise_for_status()
            assert "A3" in text_of(http.get("/staff/orders"))
        question = "How many records are in the delivery category?\n"
        assert "2 of 3 records" in shopclerk("analyst", typed=question)[1]

    return check_whole


def test_stored_home_keeps_no_job_that_nothing_runs(stored, new_home, models, clock, backend):
    shutil.unpack_archive(stored / "home.zip", new_home)
    settings = Settings(home=new_home, **backend.settings)
    application = build_application(settings, clock=clock, models=models)
    began = clock()

    with closing(application.database) as database:
        asyncio.run(application.jobs.run_due())
        with database.read() as connection:
            assert job_queries.due_kinds(connection, began) == set()


def test_stored_home_opens_whole(stored, new_home, check_whole):
    shutil.unpack_archive(stored / "home.zip", new_home)

    check_whole()


def test_stored_backup_is_restored_whole(stored, check_whole, shopclerk, configure, database_url):
    configure(database_url=database_url)

    assert shopclerk("restore", stored / "backup.zip")[0] == 0

    check_whole(is_restored=True, database_url=database_url)


def test_home_of_a_newer_version_is_refused_and_left_as_it_is(stored, new_home, shopclerk):
    shutil.unpack_archive(stored / "home.zip", new_home)
    file = new_home / "shopclerk.db"
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.execute("UPDATE alembic_version SET version_num = 'future'")
    before = file.read_bytes()

    status, _, error = shopclerk("serve")

    assert (status, "database is from a newer version of Shopclerk" in error) == (1, True)
    assert file.read_bytes() == before
