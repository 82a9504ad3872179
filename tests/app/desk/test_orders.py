from urllib.parse import quote

import pytest

from shopclerk.app.desk.request_forms import kinds_about
from tests.support.desk import page_of, text_of
from tests.support.small_shop import ANN, NEW_HOME, order

MARKUP = "<img src=x onerror=alert(1)>"


def preview(desk, kind, **fields):
    form = desk.get("/staff/actions/new", kind=kind, order="A1", customer="ann")
    return desk.submit(form, "Preview", **fields)


def act(desk, kind, **fields):
    return desk.submit(preview(desk, kind, **fields).raise_for_status(), "Confirm")


def test_signed_out_visitor_sees_no_page_and_returns_to_it_after_signing_in(demo, stranger):
    desk = stranger(demo)

    door = desk.get("/staff/orders", q="44702")

    assert door.url.path == "/staff"
    assert "Order" not in text_of(door)
    assert "44702" in text_of(desk.submit(door, "Enter the demo desk"), "tbody")


def test_list_is_paged_and_keeps_its_search(staffed):
    _, desk = staffed(*(order("pending", id=f"A{number:02}") for number in range(30)))

    first = desk.get("/staff/orders", q="ann@example.com")
    second = desk.get(page_of(first).select_one("[rel=next]")["href"])

    assert [len(page_of(page).select("tbody tr")) for page in (first, second)] == [25, 5]
    assert second.url.params["q"] == "ann@example.com"
    assert not page_of(second).select("[rel=next]")


def test_odd_order_number_has_a_page_and_markup_stays_text(staffed):
    number = "2026/7 ?&%"
    items = [{"variant_id": "v", "name": MARKUP, "quantity": 1, "price": "5"}]
    _, desk = staffed(order("pending", items, id=number))

    link = page_of(desk.get("/staff/orders")).select_one(".row-link")["href"]
    page = desk.get(link)

    assert link.endswith(quote(number, safe=""))
    assert MARKUP in text_of(page)
    assert not page_of(page).select("img")


def test_cancellation_changes_nothing_until_it_is_confirmed(staffed):
    shop, desk = staffed(order("pending"))

    shown = preview(desk, "cancel_order", reason="By phone")
    assert "Refund to Credit card card $100.00" in text_of(shown, "#details")
    assert shop.order().status == "pending"

    desk.submit(shown, "Confirm")
    assert desk.submit(shown, "Confirm").status_code == 409
    assert (shop.order().status, shop.order().refunded) == ("cancelled", 100)
    assert {entry.actor for entry in shop.record()} == {"staff:Mia"}


def test_every_change_to_a_pending_order_can_be_made(staffed):
    shop, desk = staffed(order("pending"))

    act(desk, "change_order_address", **NEW_HOME)
    act(desk, "change_order_items", **{"units:shirt-s": 1, "swap:shirt-s": "shirt-silk"})
    act(desk, "change_order_payment", payment_method_id="paypal")
    act(desk, "update_order_status", status="shipped", tracking_number="1Z9", carrier="UPS")
    act(desk, "change_default_address", **NEW_HOME)
    act(desk, "send_notification", subject="Your parcel", message="It has left.")

    now = shop.order()
    assert (now.address.city, now.status, shop.net()) == ("Bend", "shipped", {"paypal": "110.00"})
    assert "shirt-silk" in [item.variant_id for item in now.items]
    assert shop.services.customers.get(ANN).address.city == "Bend"
    assert shop.outbox()[0].body == "It has left."
    assert "Parcel 1Z9" in text_of(desk.get("/staff/orders/A1"))


def test_return_and_exchange_take_only_the_chosen_units(staffed):
    _, desk = staffed(order("delivered"))

    returned = act(desk, "request_refund", **{"units:shirt-s": 1})
    swapped = act(desk, "exchange_items", **{"units:lamp-white": 1})

    assert "Awaiting goods" in text_of(returned, "h1")
    assert "1 × Shirt shirt-s $20.00" in text_of(returned, "#details")
    assert "Lamp" not in text_of(returned, "#details")
    assert "1 × Lamp → black" in text_of(swapped, "#details")


def test_rule_is_set_aside_only_with_a_reason_that_is_recorded(staffed):
    shop, desk = staffed(order("delivered", days_ago=90))
    lamp, late = {"units:lamp-white": 1}, {"set_aside": "return_window_days"}

    refused = preview(desk, "request_refund", **lamp)
    unexplained = preview(desk, "request_refund", **lamp, **late)
    act(desk, "request_refund", **lamp, **late, set_aside_because="Goodwill")

    assert "may set the rule return_window_days aside" in text_of(refused)
    assert "Say why" in text_of(unexplained)
    assert [(e.rules, e.note) for e in shop.record() if e.event == "overridden"] == [
        (("return_window_days",), "Goodwill")
    ]


def test_bad_form_names_its_fault_and_repeats_what_was_typed(staffed):
    shop, desk = staffed(order("delivered"))
    faults = [
        ("request_refund", {}, "Choose at least one unit"),
        ("request_refund", {"units:shirt-s": "1.5"}, "whole numbers"),
        ("request_refund", {"units:shirt-s": 10**9}, "whole numbers"),
        ("request_refund", {"units:shirt-s": 3}, "has 2 of Shirt"),
        (
            "request_refund",
            {"units:shirt-s": 1, "set_aside": "nothing_paid", "set_aside_because": "x"},
            "cannot be overridden",
        ),
        ("change_order_address", {"line1": " "}, "Line1"),
        ("send_notification", {"subject": "Hello"}, "Message"),
    ]

    for kind, fields, fault in faults:
        response = preview(desk, kind, reason="Typed with care", **fields)
        assert response.is_client_error
        assert fault in text_of(response, "[role=alert]")
        assert "Typed with care" in text_of(response)
    assert shop.record() == []


def test_every_form_opens_for_an_order_with_no_owner_and_no_catalogue(staffed):
    items = [{"variant_id": "v", "name": "Vase", "quantity": 1, "price": "5"}]
    _, desk = staffed(order("pending", items, customer_id=None, address=None, payments=[]))

    for kind in kinds_about("order"):
        assert "Preview" in text_of(desk.get("/staff/actions/new", kind=kind, order="A1"), "button")


@pytest.mark.parametrize("admin", [True, False])
def test_all_staff_export_but_only_an_admin_erases(demo, sign_in, admin):
    desk = sign_in(demo, admin=admin)
    page = desk.get("/staff/customers/U10086")
    export = page_of(page).select_one("[download]")["href"]
    assert "SF Express" in text_of(page)
    assert desk.get(export).json()["customer"]["email"] == "alex.chen@example.com"

    response = desk.post("/staff/privacy/erase", customer="U10086")

    assert response.status_code == (200 if admin else 403)
    assert ("Erase" in text_of(page, "button")) == admin
    assert (desk.get(export).json()["customer"]["email"] is None) == admin


def test_what_does_not_exist_is_a_page_that_says_so(desk):
    for section in ("orders", "customers", "actions", "tickets", "inbox"):
        response = desk.get(f"/staff/{section}/nothing")
        assert response.status_code == 404
        assert "nothing was not found" in text_of(response)
    for path in ("/staff/orders?page=0", "/staff/orders?q=%00", "/staff/orders/%00"):
        assert text_of(desk.get(path), "h1") == "That did not work"
