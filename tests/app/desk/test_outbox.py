from tests.support.desk import text_of
from tests.support.serving import eventually
from tests.support.small_shop import order


def test_action_whose_e_mail_was_refused_does_not_say_that_it_went(staffed, mailbox):
    shop, desk = staffed(order("pending"), **mailbox.settings)
    mailbox.refusals.append("550 No such user")

    action = shop.do("cancel_order")
    eventually(lambda: shop.outbox()[0].status == "failed")

    page = desk.get(f"/staff/actions/{action.action_id}")
    assert "E-mailed" not in text_of(page)
    assert "550. No such user Failed" in text_of(page, ".letters")


def test_e_mail_that_waits_for_its_next_try_is_listed_and_can_be_sent_now(staffed, mailbox):
    shop, desk = staffed(order("pending"), **mailbox.settings)
    mailbox.refusals.extend(["451 Busy"] * 99)
    shop.do("cancel_order")

    def page_with_retry():
        page = desk.get("/staff/todo/outbox")
        return "451. Busy It will be tried again." in text_of(page) and page

    page = eventually(page_with_retry)
    mailbox.refusals.clear()
    desk.submit(page, "Retry")

    eventually(lambda: shop.outbox()[0].status == "sent")
    assert len(mailbox.letters) == 1
