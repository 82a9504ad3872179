import pytest

from tests.support.desk import page_of, text_of
from tests.support.small_shop import order, paid, refunded

NO_ACCOUNT = {"customer_id": None, "customer_name": "Cy Young"}


def question_of(page):
    return page_of(page).select_one("form[action='/staff/privacy/erase']")["data-confirm"]


@pytest.mark.parametrize("email", ["cy@example.com", None])
def test_buyer_with_no_account_is_exported_and_erased_from_their_order(staffed, email):
    others = order("pending", id="A2", customer_id=None, customer_name="Dee Old")
    shop, desk = staffed(order("pending", email=email, **NO_ACCOUNT), others)

    link = page_of(desk.get("/staff/orders/A1")).find("a", string="Cy Young")
    page = desk.get(link["href"])
    export = desk.get(page_of(page).select_one("a[download]")["href"]).json()
    desk.submit(page, "Erase").raise_for_status()

    assert ("Cy Young" in text_of(page, "h1"), "A1" in text_of(page)) == (True, True)
    assert [each["id"] for each in export["orders"]] == ["A1"]
    assert [shop.order(each).customer_name for each in ("A1", "A2")] == ["", "Dee Old"]


def test_question_before_an_erasure_names_what_is_still_open(staffed):
    shop, desk = staffed(order("delivered"), order("return_requested", id="A2"), applied_by="shop")
    shop.push(order("pending", id="A3"), order("pending", id="B1", customer_id="bob"))
    pending = [paid("100.00"), refunded("20.00", status="pending")]
    shop.push(order("delivered", id="A4", payments=pending))
    shop.push(order("pending", id="A5", payments=[paid("130.00")], grand_total="100.00"))
    shop.do("request_refund", variant_ids=["lamp-white"])
    shop.do("cancel_order", order_id="A3")

    question = question_of(desk.get("/staff/customers/ann"))

    assert "a return on order A1 with a refund of 60.00 USD waits for the goods" in question
    assert "order A3 with a refund of 100.00 USD waits for the shop" in question
    assert "return requested on order A2" in question
    assert "20.00 USD is pending on order A4" in question
    assert "30.00 USD is owed on order A5" in question
    assert "Still open" not in question_of(desk.get("/staff/customers/bob"))


def test_mistyped_id_has_no_page_export_or_erasure(staffed):
    _, desk = staffed()

    assert desk.get("/staff/customers/anne").status_code == 404
    assert desk.get("/staff/privacy/export", customer="anne").status_code == 404
    assert desk.post("/staff/privacy/erase", customer="anne").status_code == 404
