from shopclerk.models.caller import Caller
from tests.support.desk import page_of, text_of
from tests.support.serving import eventually
from tests.support.small_shop import item, order, paid, refunded

ASSISTANT = Caller.staff("assistant-key")


def open_first(desk, queue):
    return desk.get(page_of(desk.get(f"/staff/todo/{queue}")).select_one(".row-link")["href"])


def waiting(desk):
    return desk.get("/staff/counts").json()["/staff/todo"]


def test_large_return_goes_through_approval_goods_and_payout(staffed, database_url):
    shop, desk = staffed(
        order("delivered", [item("desk-oak", 2)]), applied_by="shop", database_url=database_url
    )
    shop.do("request_refund")
    assert text_of(desk.get("/staff/orders"), '#navigation [href="/staff/todo"]') == "To do 1"

    desk.submit(open_first(desk, "approve"), "Approve")
    assert waiting(desk) == 0
    reduced = {"units:desk-oak": 1, "deduction": "10.50", "note": "One is missing, one scratched."}
    receipt = desk.submit(open_first(desk, "receive"), "Receive", **reduced)
    assert "$150.00 Deduction -$10.50 Refund to Credit card card $139.50" in text_of(receipt)
    assert shop.to_do() == []
    desk.submit(receipt, "Receive with a refund of $139.50")
    to_do = desk.get("/staff/todo")
    assert to_do.url.path == "/staff/todo/carry_out"
    assert "$139.50 refund" in text_of(to_do)
    desk.submit(open_first(desk, "carry_out"), "Mark as done")

    assert (shop.order().refunded, waiting(desk)) == (139.5, 0)
    assert text_of(desk.get("/staff/todo/record", q="#a1"), ".row-link") == (
        "Applied Goods received Approved Confirmed Proposed"
    )


def test_question_shows_both_readings_and_its_answer_sets_the_to_do(staffed):
    shop, desk = staffed(order("delivered"), applied_by="shop")
    shop.decide("receive", shop.do("request_refund", variant_ids=["lamp-white"]))
    shop.push(order("delivered", payments=[paid(100), refunded(15)]))
    assert "Question" in text_of(desk.get("/staff/todo/carry_out"), "tbody")

    page = open_first(desk, "carry_out")
    assert "The refund stands at $15.00, and nothing is left to pay out" in text_of(page)
    assert "$60.00 is left to pay out" in text_of(page)
    assert "Mark as done" not in text_of(page)
    page = desk.submit(page, "A separate refund", answer="separate")
    desk.submit(page, "Mark as done", refunded="50", note="The shade is cracked.")

    assert (shop.order().refunded, waiting(desk)) == (65, 0)


def test_return_is_found_by_the_reference_in_its_parcel(staffed, database_url):
    shop, desk = staffed(
        order("delivered"), order("delivered", id="ORDER-B"), database_url=database_url
    )
    shop.do("request_refund")
    reference = shop.do("request_refund", order_id="ORDER-B").reference

    for search in (reference.lower(), "#order-b"):
        found = desk.get("/staff/todo/receive", q=search)
        assert text_of(found, "tbody td:nth-child(2)") == "ORDER-B"


def test_rejection_needs_a_note_which_the_customer_gets(staffed):
    shop, desk = staffed(order("pending", [item("desk-oak", 2)]))
    shop.do("cancel_order")
    page = open_first(desk, "approve")

    assert "Give a note" in text_of(desk.submit(page, "Reject", note=" "))
    desk.submit(page, "Reject", note="It is being built.")

    assert shop.order().status == "pending"
    assert "It is being built." in shop.outbox()[0].body


def test_decision_from_a_stale_page_is_refused(staffed):
    shop, desk = staffed(order("delivered", [item("desk-oak", 2)]))
    proposal = shop.do("request_refund")
    page = open_first(desk, "approve")
    shop.decide("approve", proposal)

    response = desk.submit(page, "Reject", note="Too much.")

    assert "has changed since you opened it" in text_of(response)
    assert shop.order().requests[0].status == "awaiting_goods"


def test_failed_payout_for_goods_that_are_back_stays_on_the_list(staffed):
    shop, desk = staffed(order("delivered"), applied_by="shop")
    shop.do("request_refund")
    desk.submit(open_first(desk, "receive"), "Receive")

    desk.submit(open_first(desk, "carry_out"), "It failed", note="The card has expired.")
    assert "Failed, still owed" in text_of(desk.get("/staff/todo/carry_out"))

    desk.submit(open_first(desk, "carry_out"), "Mark as done")
    assert (shop.order().refunded, waiting(desk)) == (100, 0)


def test_only_staffs_own_live_proposals_wait_for_a_person(staffed, clock):
    shop, desk = staffed(*(order("pending", id=number) for number in ("A1", "A2", "A3")))
    shop.use("cancel_order", ASSISTANT, order_id="A3")
    clock.advance(minutes=31)
    shop.use("cancel_order", order_id="A2")
    shop.use("cancel_order", ASSISTANT)
    assert waiting(desk) == 1

    page = open_first(desk, "confirm")
    assert "assistant-key proposed this" in text_of(page)
    desk.submit(page, "Confirm")

    assert [shop.order(n).status for n in ("A1", "A2", "A3")] == ["cancelled", "pending", "pending"]
    assert waiting(desk) == 0


def test_unsent_mail_is_sent_by_a_retry_once_there_is_a_server(staffed, start, sign_in, mailbox):
    shop, without = staffed(order("pending"))
    shop.do("cancel_order")
    page = without.get("/staff/todo/outbox")
    assert "E-mail to ann@example.com" in text_of(page)
    assert "Retry" not in text_of(page, "button")
    assert waiting(without) == 0

    desk = sign_in(start(demo=False, **mailbox.settings), "Tom")
    assert waiting(desk) == 1
    desk.submit(desk.get("/staff/todo/outbox"), "Retry")

    eventually(lambda: shop.outbox()[0].status == "sent")
    assert "Nothing is stuck" in text_of(desk.get("/staff/todo/outbox"))


def test_retry_all_sends_what_was_not_dismissed(staffed, start, sign_in, mailbox):
    shop, _ = staffed(*(order("pending", id=number) for number in ("A1", "A2", "A3")))
    for number in ("A1", "A2", "A3"):
        shop.do("cancel_order", order_id=number)
    desk = sign_in(start(demo=False, **mailbox.settings), "Tom")

    page = desk.post("/staff/todo/outbox/dismiss", delivery=shop.outbox()[0].id)
    desk.submit(page, "Retry all")

    eventually(lambda: [each.status for each in shop.outbox()] == ["unsent", "sent", "sent"])
    assert "A3" in text_of(desk.get("/staff/todo/outbox", view="all"))


def test_alert_stays_until_it_is_dismissed(staffed):
    shop, desk = staffed(order("shipped"))
    with shop.application.database.write() as connection:
        shop.services.alerts.notify(connection, "a", "order.overtaken", "A1", "A1 has shipped.")

    page = desk.get("/staff/todo")
    assert "A1 has shipped." in text_of(page)
    assert page_of(page).select('[href="/staff/orders/A1"]')

    assert "No alerts" in text_of(desk.submit(page, "Dismiss"))
