"""A shop goes on after its backup. What it did meanwhile must not happen twice."""

import asyncio

import pytest

from shopclerk.models.caller import Caller, Role
from shopclerk.models.hand_offs import HandOffCause, HandOffRequest
from shopclerk.settings import Settings
from shopclerk.wiring import build_application
from tests.support.desk import PASSWORD
from tests.support.small_shop import ANN, BOB, STAFF, SmallShop, item, order


def run_jobs(shop):
    for _ in range(2):  # One job may write the mail that another sends.
        asyncio.run(shop.application.jobs.run_due())


@pytest.fixture
def settings(mailbox, backend):
    return mailbox.settings | backend.settings


@pytest.fixture
def shop(open_shop, settings):
    orders = [
        order("pending", email="ann@example.com"),
        order("pending", id="A2"),
        order("delivered", [item("desk-oak", 2)], id="A3"),
    ]
    return open_shop(*orders, applied_by="shop", shop='email = "help@shop.example"', **settings)


@pytest.fixture
def restore(shopclerk, configure, tmp_path, settings, clock, models, request):
    """Backs the shop up and restores it. Gives the restored shop, and what the command said."""

    def restore():
        file, home = tmp_path / "backup.zip", tmp_path / "restored"
        assert shopclerk("backup", file)[0] == 0
        configure(home=home)
        status, out, _ = shopclerk("restore", file)
        assert status == 0
        application = build_application(Settings(home=home, **settings), clock=clock, models=models)
        request.addfinalizer(application.database.close)
        return SmallShop(application), out

    return restore


def test_mail_and_webhooks_wait_until_staff_send_them(shop, restore, mailbox, backend):
    shop.do("cancel_order")
    shop.services.guests.send_code(Caller.guest("g"), "A1", "ann@example.com", None)

    restored, out = restore()
    run_jobs(restored)

    held = restored.services.outbox.undelivered(STAFF, 9, 0)
    assert (mailbox.letters, backend.calls) == ([], [])
    assert {(each.channel, each.status) for each in held} == {
        ("email", "held"),
        ("webhook", "held"),
    }
    assert all(each.id in out for each in held)

    for each in held:
        restored.services.outbox.retry(STAFF, each.id)
    restored.do("cancel_order", order_id="A2")
    run_jobs(restored)
    assert (len(mailbox.letters), len(backend.calls)) == (2, 2)


def test_mail_that_was_yet_to_be_written_waits_too(shop, restore, mailbox, backend, clock):
    clock.advance(days=-2)
    talk = shop.services.conversations.start(ANN).id
    shop.services.hand_offs.request(
        ANN, talk, HandOffRequest(cause=HandOffCause.ASKED, reason="Help")
    )
    shop.services.staff_replies.reply(STAFF, talk, "Here I am.")
    shop.services.hand_offs.request(
        BOB,
        shop.services.conversations.start(BOB).id,
        HandOffRequest(cause=HandOffCause.ASKED, reason="Help"),
    )
    shop.do("cancel_order")
    clock.advance(days=2)

    restored, _ = restore()
    run_jobs(restored)

    held = " ".join(each.body for each in restored.outbox() if each.status == "held")
    assert all(each in held for each in ("Here I am.", "needs a person", "Overdue: cancel order"))
    assert (mailbox.letters, backend.calls) == ([], [])

    restored.services.staff_replies.reply(STAFF, talk, "Anything else?")
    clock.advance(seconds=11)
    run_jobs(restored)
    assert [each.get_content().splitlines()[0] for each in mailbox.letters] == ["Anything else?"]


def test_staff_hear_at_once_that_an_old_hand_off_has_become_urgent(shop, restore, mailbox):
    talk = shop.services.conversations.start(ANN).id
    shop.services.hand_offs.request(
        ANN, talk, HandOffRequest(cause=HandOffCause.ASKED, reason="Help")
    )
    restored, _ = restore()
    run_jobs(restored)

    restored.services.hand_offs.request(
        ANN, talk, HandOffRequest(cause=HandOffCause.SAFETY, reason="Fire")
    )
    run_jobs(restored)

    assert ["urgent" in each["Subject"] for each in mailbox.letters] == [True]


def test_what_waited_for_staff_is_marked_and_listed(shop, restore):
    to_pay, done = shop.do("cancel_order"), shop.do("cancel_order", order_id="A2")
    to_approve = shop.do("request_refund", order_id="A3")
    shop.decide("mark_done", done)

    restored, out = restore()

    for proposal, is_open in ((to_pay, True), (to_approve, True), (done, False)):
        action = restored.services.action_queues.action(STAFF, proposal.action_id)
        assert (action.needs_check, f"{action.id}  " in out) == (is_open, is_open)
    assert "cancel order on order A1, requested, refund 100.00 USD" in out
    [alert] = restored.services.alerts.open(STAFF)
    assert "was restored" in alert.text


def test_keys_and_accounts_that_work_are_listed_and_sessions_end(shop, restore):
    access, staff = shop.services.access, shop.services.staff
    (working, _), (revoked, _) = (access.create_key(Role.SHOP, name) for name in ("erp", "old"))
    access.revoke_key(revoked.id)
    for name in ("Mia", "Tom"):
        staff.add(name, PASSWORD, is_admin=False)
    staff.disable("Tom")
    session = staff.sign_in("Mia", PASSWORD, "127.0.0.1")

    restored, out = restore()

    assert [each in out for each in (working.id, revoked.id, "Mia", "Tom")] == [True, False] * 2
    assert staff.in_session(session)
    assert restored.services.staff.in_session(session) is None
