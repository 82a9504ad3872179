import json
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import takewhile
from zipfile import ZipFile

import pytest
from sqlalchemy import event, select

from shopclerk.db import copying
from shopclerk.db.database import Database
from shopclerk.db.tables import jobs, metadata
from shopclerk.models.caller import Caller
from shopclerk.services.backups.backups import DATABASE, MANIFEST
from tests.support.serving import eventually
from tests.support.shops import bearer, token_for
from tests.support.small_shop import SmallShop, order

FILES = {"intents.toml": "", "datasets/mail/dataset.json": "{}", "datasets/mail/1.duckdb": "rows"}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.zip"


@pytest.fixture
def new_home(tmp_path):
    return tmp_path / "新 home"


@pytest.fixture
def backed_up(open_shop, home, shopclerk, file, new_home, configure):
    """A small shop's backup. Commands then work on a new home."""
    shop = open_shop(order("pending"))
    shop.do("cancel_order", order_id="A1")
    for name, text in (FILES | {".env": "", "datasets/live/1.duckdb": "cache"}).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    assert shopclerk("backup", file)[0] == 0
    configure(home=new_home)
    return shop


def every_row(database):
    with database.read() as connection:
        return {
            table.name: sorted(map(repr, connection.execute(select(table))))
            for table in metadata.sorted_tables
        }


@pytest.fixture
def is_untouched(databases):
    def is_untouched(home):
        with closing(databases.open(home / DATABASE)) as database, database.read() as connection:
            rows = copying.row_counts(connection)
        left = [path for path in home.rglob("*") if path.is_file() and path.parent.name != "logs"]
        return not rows and {path.name for path in left} <= {DATABASE, ".start.lock"}

    return is_untouched


def rewrite(file, change):
    with ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with ZipFile(file, "w") as archive:
        for name, content in (members | change(members)).items():
            archive.writestr(name, content)


def in_manifest(**fields):
    return lambda members: {MANIFEST: json.dumps(json.loads(members[MANIFEST]) | fields)}


def test_backup_is_private_and_holds_the_shops_files_and_no_others(backed_up, file):
    with ZipFile(file) as archive:
        assert set(archive.namelist()) == {MANIFEST, DATABASE, "shop.toml", *FILES}
    assert file.stat().st_mode & 0o777 == 0o600
    assert list(file.parent.glob(".backup*")) == []


@pytest.mark.sqlite
def test_restore_brings_back_every_row_and_file(
    backed_up, shopclerk, file, home, new_home, database_url, configure
):
    configure(database_url=database_url)

    status, out, _ = shopclerk("restore", file)

    assert (status, "orders 1," in out) == (0, True)
    with closing(Database(database_url or new_home / DATABASE)) as restored:
        after, before = every_row(restored), every_row(backed_up.application.database)
    # The restore notes itself in these two.
    for name in ("alerts", "marks"):
        assert set(after.pop(name)) > set(before.pop(name))
    assert after == before
    for name in ("shop.toml", *FILES):
        assert (new_home / name).read_bytes() == (home / name).read_bytes()


@pytest.mark.sqlite
@pytest.mark.parametrize("direction", ["from", "into"])
def test_live_shop_moves_between_databases_and_goes_on_counting(
    open_shop, start, shopclerk, file, new_home, database_url, configure, direction
):
    old_url, new_url = (database_url, None) if direction == "from" else (None, database_url)
    shop = open_shop(order("pending"), order("pending", id="A2"), database_url=old_url)
    shop.services.knowledge.add("wrapping.md", "We offer gift wrapping for free.")
    shop.do("cancel_order", order_id="A1")
    live = start(demo=False, database_url=old_url, identity_secret=None)
    signed_in = bearer(token_for("ann", live.application.services.access.identity_secret))
    kept, deleted = (
        live.http.post("/api/chat", json={"message": "Hello"}, headers=signed_in).json()
        for _ in range(2)
    )
    live.http.delete(f"/api/chat/session/{deleted['conversation_id']}", headers=signed_in)

    configure(database_url=old_url)
    assert shopclerk("backup", file)[0] == 0
    configure(home=new_home, database_url=new_url)
    assert shopclerk("restore", file)[0] == 0

    moved = start(demo=False, home=new_home, database_url=new_url, identity_secret=None)
    chat = moved.chat("ann")
    chat.headers, chat.conversation_id = signed_in, kept["conversation_id"]
    answer = chat.say("Do you offer gift wrapping?")
    assert answer["sources"][0]["source"] == "wrapping.md"
    assert chat.messages()[2]["id"] > deleted["message_id"]
    chat.say("Cancel order A2")
    chat.say("yes")
    assert [moved.order(each)["status"] for each in ("A1", "A2")] == ["cancelled"] * 2


@pytest.mark.sqlite
def test_backup_of_a_busy_server_restores_to_one_moment(
    open_shop, start, shopclerk, file, new_home, database_url, configure
):
    orders = [f"A{number}" for number in range(1000, 1600)]
    open_shop(*(order("pending", id=each) for each in orders))
    live, answered, stop = start(demo=False), [], threading.Event()
    live.chat("bob").say("Hello")

    def cancel(order_ids):
        for order_id in takewhile(lambda _: not stop.is_set(), order_ids):
            chat = live.chat("ann")
            chat.say(f"Cancel order {order_id}")
            answered.append((order_id, chat.say("yes")))

    with ThreadPoolExecutor() as pool:
        shoppers = [pool.submit(cancel, orders[first:-1:3]) for first in range(3)]
        try:
            eventually(lambda: len(answered) > 3, seconds=120)
            before = answered.copy()
            assert shopclerk("backup", file)[0] == 0
        finally:
            stop.set()
    assert [each.result() for each in shoppers] == [None] * 3
    configure(home=new_home, database_url=database_url)
    assert shopclerk("restore", file)[0] == 0

    moved = start(demo=False, home=new_home, database_url=database_url)
    chat, restored = moved.chat("ann"), SmallShop(moved.application)
    for order_id, answer in before:
        chat.conversation_id = answer["conversation_id"]
        assert (chat.messages()[-1]["text"], restored.net(order_id)) == (answer["reply"], {})
    applied = {entry.order_id for entry in restored.record() if entry.event == "applied"}
    assert applied == {each for each, _ in answered if restored.order(each).status == "cancelled"}
    chat.say(f"Cancel order {orders[-1]}")
    assert chat.say("yes")["message_id"] > max(answer["message_id"] for _, answer in before)
    assert restored.net(orders[-1]) == {}


def test_what_is_written_during_a_backup_is_left_out_whole(
    open_shop, shopclerk, file, database_url, configure, monkeypatch
):
    shop = open_shop(order("pending"), database_url=database_url)
    configure(database_url=database_url)
    copy = copying.copy

    def copy_while_the_shop_is_busy(reading, writing):
        @event.listens_for(reading, "after_cursor_execute", once=True)
        def cancel(*_):
            shop.do("cancel_order", order_id="A1")
            shop.services.conversations.start(Caller.customer("ann"))

        copy(reading, writing)

    monkeypatch.setattr(copying, "copy", copy_while_the_shop_is_busy)
    shopclerk("backup", file)

    with ZipFile(file) as archive:
        rows = json.loads(archive.read(MANIFEST))["rows"]
    assert shop.order().status == "cancelled"
    assert {"orders", "actions", "record", "conversations", jobs.name} & set(rows) == {"orders"}


def test_backup_replaces_only_an_earlier_backup(backed_up, shopclerk, file, home, configure):
    configure(home=home)

    assert shopclerk("backup", file)[0] == 0
    for wrong in (home / "shop.toml", home, home / "absent" / "backup.zip"):
        status, _, error = shopclerk("backup", wrong)
        assert (status, str(wrong) in error) == (1, True)
    assert "Test Shop" in (home / "shop.toml").read_text()


def test_restore_refuses_a_home_with_rows_or_with_other_files(backed_up, shopclerk, file, new_home):
    shopclerk("init", "--name", "Another")
    assert "already has data (shop.toml)" in shopclerk("restore", file)[2]
    assert "Another" in (new_home / "shop.toml").read_text()

    (new_home / "shop.toml").unlink()
    assert shopclerk("restore", file)[0] == 0
    status, _, error = shopclerk("restore", file)
    assert (status, "already has data" in error) == (1, True)


def test_damaged_file_restores_nothing(backed_up, shopclerk, file, new_home, is_untouched):
    whole = file.read_bytes()
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]

    for content in (b"", b"name,order\n", whole[:middle], flipped):
        file.write_bytes(content)
        status, _, error = shopclerk("restore", file)
        assert (status, "is damaged" in error, is_untouched(new_home)) == (1, True, True)


def test_file_that_names_a_place_outside_the_home_is_refused(
    backed_up, shopclerk, file, new_home, is_untouched
):
    rewrite(file, lambda _: {"datasets/../../escaped": "text"})
    rewrite(file, in_manifest(files=["datasets/../../escaped"]))

    assert "is damaged" in shopclerk("restore", file)[2]
    assert is_untouched(new_home)


def test_backup_of_a_newer_version_or_schema_is_refused(
    backed_up, shopclerk, file, new_home, tmp_path, is_untouched
):
    later = shutil.copy(file, tmp_path / "later.zip")
    rewrite(later, in_manifest(version="99.0.0"))
    with ZipFile(file) as archive:
        database = archive.extract(DATABASE, tmp_path)
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        connection.execute("UPDATE alembic_version SET version_num = 'future'")
    rewrite(file, lambda _: {DATABASE: (tmp_path / DATABASE).read_bytes()})
    (tmp_path / DATABASE).unlink()

    for each in (later, file):
        status, _, error = shopclerk("restore", each)
        assert (status, "newer version" in error, is_untouched(new_home)) == (1, True, True)


def test_failure_halfway_leaves_neither_rows_nor_files(
    backed_up, shopclerk, file, new_home, is_untouched
):
    (new_home / "datasets" / "mail" / "dataset.json").mkdir(parents=True)

    status, _, error = shopclerk("restore", file)

    assert (status, "Nothing was restored" in error, is_untouched(new_home)) == (1, True, True)
