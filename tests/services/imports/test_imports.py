import json

import pytest

from shopclerk.models.caller import Caller
from shopclerk.models.errors import BadInput, NotFound
from shopclerk.models.shop import ShopFile
from tests.support.small_shop import ANN, STAFF, order


@pytest.fixture
def read(tmp_path, open_shop):
    shop = open_shop()

    def read(content, encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        (tmp_path / "shop.json").write_bytes(text.encode(encoding))
        shop.load(tmp_path / "shop.json")
        return shop.services.order_reports.latest(STAFF, 9, None)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_file_reads_alike_as_people_save_and_type_it(read, encoding):
    typed = {
        "id": "#00123",
        "status": "Out for delivery",
        "currency": "usd",
        "email": "Zoë@Example.com",
    }
    items = [{"name": "茶", "price": 19.99, "variant_id": 7}]

    [parsed] = read({"orders": [typed | {"items": items, "delivered_at": ""}]}, encoding)

    assert (parsed.id, parsed.status, parsed.currency) == ("00123", "out_for_delivery", "USD")
    assert (parsed.email, str(parsed.items[0].price)) == ("zoë@example.com", "19.99")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not a shop file"),
        ('{"orders": [{"id": "A7",}]}', "near .*A7"),
        ("[]", "not a shop file"),
        ('{"orders":' + "[" * 100_000, "nested more than 200 levels deep"),
        ({"order": []}, "order: there is no such key"),
        ({"orders": [order("pending", discounts="5")]}, "did you mean discount"),
        ({"orders": [order("pending", placed_at="9999-12-31")]}, "the year must be"),
        ({"orders": [order("lost")]}, "orders.0.status"),
        ({"orders": [order("pending", tax="-1")]}, "orders.0.tax"),
        ({"orders": [order("pending", placed_at="03/04/2026")]}, "orders.0.placed_at"),
        ({"orders": [order("pending"), order("shipped")]}, "order A1 appears 2 times"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_file_gets_a_message_that_names_the_cause(read, content, cause):
    with pytest.raises(BadInput, match=cause):
        read(content)


def test_importing_again_updates_and_an_older_record_is_left_out(open_shop, database_url):
    shop = open_shop(order("pending", updated_at="2026-05-01T10:00:00Z"), database_url=database_url)

    shop.push(order("shipped", updated_at="2026-05-02T10:00:00Z"))
    shop.push(order("confirmed", updated_at="2026-05-02T11:00:00+02:00"))

    assert [each.status for each in shop.use("list_orders").orders] == ["shipped"]


def test_order_number_must_match_exactly(open_shop, database_url):
    shop = open_shop(order("pending", id="#12-A"), database_url=database_url)

    assert shop.use("query_order_status", order_id="#12-a").id == "12-A"
    for near in ("#1-A", "2-A", "12", "1%", "12_A"):
        with pytest.raises(NotFound):
            shop.use("query_order_status", order_id=near)


def test_order_with_no_owner_is_for_staff_only(open_shop):
    shop = open_shop(order("pending", customer_id=None))

    assert shop.use("query_order_status", STAFF).id == "A1"
    for caller in (ANN, Caller.guest("g"), Caller(role="shop", name="shop:backend")):
        with pytest.raises(NotFound):
            shop.use("query_order_status", caller)


def test_verified_address_opens_an_order_that_has_no_customer(open_shop):
    shop = open_shop(order("pending", customer_id="", email="Cy@example.com"))

    assert shop.use("query_order_status", Caller.customer("cy", "cy@example.com")).id == "A1"
    with pytest.raises(NotFound):
        shop.use("query_order_status", Caller.customer("cy"))


def test_update_keeps_the_fields_that_it_leaves_out(open_shop):
    shop = open_shop(order("pending"))

    shop.push({"id": "A1", "currency": "USD", "status": "shipped"})

    updated = shop.use("query_order_status")
    assert (updated.status, len(updated.items), updated.paid) == ("shipped", 2, 100)


def test_push_that_takes_no_order_says_why(open_shop):
    shop = open_shop(order("shipped", updated_at="2026-05-02T10:00:00Z"))

    def why(**records):
        return shop.services.imports.save(STAFF, ShopFile.model_validate(records)).why_no_orders

    older = order("pending", updated_at="2026-05-01T10:00:00Z")
    assert why(orders=[older]) == "No order came in: 1 is older than what is stored."
    assert why(orders=[]) == "No order came in: there is none to read."
    assert why(customers=[{"id": "cy"}]) is None
    assert why(orders=[older, order("pending", id="A2")]) is None
