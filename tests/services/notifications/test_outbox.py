import asyncio

import pytest

from shopclerk.models.caller import Caller
from shopclerk.models.errors import BadInput
from shopclerk.services.background import job_queries
from shopclerk.services.notifications.outbox import DELIVER
from tests.support.serving import free_port
from tests.support.small_shop import STAFF, order


def run_jobs(shop):
    asyncio.run(shop.application.jobs.run_due())


def test_confirmed_action_is_mailed_with_replies_going_to_the_shop(open_shop, mailbox):
    shop = open_shop(order("pending"), shop='email = "help@shop.example"', **mailbox.settings)
    proposal = shop.use("cancel_order", language="zh")
    run_jobs(shop)
    assert mailbox.letters == []

    outcome = shop.confirm(proposal).outcome
    run_jobs(shop)

    [letter] = mailbox.letters
    assert (letter.recipients, letter["Reply-To"]) == (["ann@example.com"], "help@shop.example")
    assert "订单 A1 已取消" in letter.get_content()
    assert "邮件" in outcome


def test_with_no_mail_server_the_letter_stays_in_the_outbox_and_no_reply_claims_it(
    open_shop, mailbox
):
    shop = open_shop(order("pending"))

    assert "mail" not in shop.do("cancel_order").outcome
    [letter] = shop.outbox()
    assert (letter.status, letter.recipient) == ("unsent", "ann@example.com")
    with pytest.raises(BadInput):
        shop.services.outbox.retry(STAFF, letter.id)

    set_up = open_shop(**mailbox.settings)
    set_up.services.outbox.retry(STAFF, letter.id)
    run_jobs(set_up)
    assert len(mailbox.letters) == 1


@pytest.mark.parametrize("step", ["MAIL", "RCPT", "DATA"])
@pytest.mark.parametrize(("refusal", "status"), [("451 Later", "sent"), ("550 Unknown", "failed")])
def test_mail_is_retried_unless_it_is_refused_for_good(
    open_shop, mailbox, clock, step, refusal, status
):
    shop = open_shop(order("pending"), **mailbox.settings)
    mailbox.answers[step].append(refusal)
    mailbox.answers["QUIT"].append("421 Closing")
    shop.do("cancel_order")

    run_jobs(shop)
    [stuck] = shop.services.outbox.undelivered(STAFF, 9, 0)
    clock.advance(seconds=3)
    run_jobs(shop)

    assert refusal.replace(" ", ". ") in stuck.error
    assert shop.outbox()[0].status == status
    assert shop.services.outbox.count_undelivered(STAFF) == (status == "failed")


def test_no_outcome_says_that_a_refused_mail_is_on_its_way(open_shop, mailbox):
    shop = open_shop(order("pending"), **mailbox.settings)
    mailbox.refusals.extend(["550 Unknown"] * 2)
    told = shop.do("send_notification", STAFF, subject="Hello", message="Hello")
    cancelled = shop.do("cancel_order")

    run_jobs(shop)

    now = shop.services.proposals.get
    assert "is being sent" in cancelled.outcome
    assert "is being sent" not in now(STAFF, cancelled.action_id).outcome
    assert "has not been sent" in now(STAFF, told.action_id).outcome


def test_mail_that_was_taken_is_sent_however_the_server_says_goodbye(open_shop, mailbox, clock):
    shop = open_shop(order("pending"), **mailbox.settings)
    mailbox.answers["QUIT"].append("421 Closing")
    shop.do("cancel_order")

    run_jobs(shop)
    clock.advance(minutes=1)
    run_jobs(shop)

    assert (shop.outbox()[0].status, len(mailbox.letters)) == ("sent", 1)


def test_retry_sends_at_once_what_waits_for_its_next_try(open_shop, mailbox, clock):
    shop = open_shop(order("pending"), **mailbox.settings)
    mailbox.refusals.extend(["451 Later"] * 12)
    shop.do("cancel_order")
    for _ in range(12):
        clock.advance(hours=2)
        run_jobs(shop)

    shop.services.outbox.retry(STAFF, shop.outbox()[0].id)
    run_jobs(shop)

    assert (shop.outbox()[0].status, len(mailbox.letters)) == ("sent", 1)


def test_retry_leaves_alone_what_is_being_sent(open_shop, mailbox, clock):
    shop = open_shop(order("pending"), **mailbox.settings)
    shop.do("cancel_order")
    mailbox.refusals.append("451 Later")
    run_jobs(shop)
    clock.advance(seconds=3)

    class RetriedOnArrival(list):
        def append(self, letter):
            if not self:
                shop.services.outbox.retry(STAFF, shop.outbox()[0].id)
                with shop.application.database.read() as connection:
                    due.append(job_queries.due_kinds(connection, clock()))
            super().append(letter)

    due, mailbox.letters = [], RetriedOnArrival()
    run_jobs(shop)

    assert (DELIVER in due[0], len(mailbox.letters)) == (False, 1)


def test_delivery_that_nobody_sends_shows_as_stuck_after_a_minute(open_shop, mailbox, clock):
    shop = open_shop(order("pending"), **mailbox.settings)
    shop.do("cancel_order")
    assert shop.services.outbox.undelivered(STAFF, 9, 0) == []

    clock.advance(seconds=61)

    assert shop.services.outbox.undelivered(STAFF, 9, 0) == shop.outbox()


@pytest.mark.parametrize("refusal", ["451 Later", "550 Unknown"])
def test_guests_code_that_fails_is_listed_without_the_code(open_shop, mailbox, clock, refusal):
    shop = open_shop(order("pending", email="ann@example.com"), **mailbox.settings)
    mailbox.refusals.extend([refusal] * 9)
    shop.services.guests.send_code(Caller.guest("g"), "A1", "ann@example.com", None)

    listed = []
    for _ in range(10):
        listed += shop.services.outbox.undelivered(STAFF, 9, 0)
        clock.advance(minutes=5)
        run_jobs(shop)

    assert {(each.status, each.body) for each in listed} == {("failed", "")}
    assert not shop.services.outbox.can_send(listed[0])


def test_notification_is_sent_only_once_confirmed_and_its_text_stays_text(open_shop, mailbox):
    shop = open_shop(order("pending"), **mailbox.settings)
    message = "Hello\r\n.\r\nBcc: eve@example.com"

    proposal = shop.use("send_notification", STAFF, subject="Größe\nBcc: x@y.z", message=message)
    run_jobs(shop)
    assert mailbox.letters == []

    shop.confirm(proposal, STAFF)
    run_jobs(shop)
    [letter] = mailbox.letters
    assert (letter.recipients, letter["Subject"]) == (["ann@example.com"], "Größe Bcc: x@y.z")
    assert letter.get_content().strip() == message


def test_webhook_is_signed_and_retried_under_one_id(open_shop, backend, clock):
    shop = open_shop(order("pending"), applied_by="shop", **backend.settings)
    backend.statuses.extend([500, 503])
    requested = shop.do("cancel_order")

    for _ in range(5):
        run_jobs(shop)
        clock.advance(minutes=1)

    assert [call_id for call_id, _ in backend.calls] == [f"{requested.action_id}-requested"] * 3
    event = backend.calls[-1][1]
    assert (event["type"], event["data"]["refund"]) == ("action.requested", "100.00")


def test_webhook_that_never_arrives_ends_as_failed(open_shop, backend, clock):
    nowhere = backend.settings | {"webhook_url": f"http://127.0.0.1:{free_port()}"}
    shop = open_shop(order("pending"), **nowhere)
    shop.do("cancel_order")

    for _ in range(20):
        run_jobs(shop)
        clock.advance(days=1)

    [call] = [delivery for delivery in shop.outbox() if delivery.channel == "webhook"]
    assert call.status == "failed"
    assert "could not be reached" in call.error


def test_demo_sends_nothing(start, mailbox, backend):
    demo = start(**mailbox.settings, **backend.settings)
    chat = demo.chat()
    chat.say("Cancel order 45298")

    chat.say("yes")

    assert [each.status for each in demo.application.services.outbox.latest(STAFF, None, 9, 0)] == [
        "unsent"
    ]
