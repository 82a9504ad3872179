import pytest

from shopclerk.models.errors import Forbidden
from shopclerk.services.orders.search import MAX_CUSTOMERS
from tests.support.small_shop import ANN, STAFF, order

PEOPLE = [
    {"id": "U1", "name": "Zoë Müller-O'Neil", "email": "zoe@example.com"},
    {"id": "U2", "name": "Anna Andersson"},
    {"id": "U3", "name": "王小明"},
]
FINDS = {
    "#1-a": ["1-A"],
    "1": [],
    "1z 999 aa1": ["12-A"],
    "ZOE@example.com": ["1-A"],
    "guest@example.com": ["G1"],
    "tav": ["G1"],
    "u2": ["12-A"],
    "muller zoe": ["1-A"],
    "O’Neil": ["1-A"],
    "neil": ["1-A"],
    "an": ["12-A"],
    "anna muller": [],
    "小明": ["C1"],
    "王": ["C1"],
    "%": [],
}


def numbers(shop, text, limit=10, offset=0):
    return [m.order.id for m in shop.services.order_search.orders(STAFF, text, limit, offset)]


def test_order_is_found_by_whatever_staff_have_to_hand(open_shop, database_url):
    shop = open_shop(database_url=database_url)
    shop.push(
        order("pending", id="1-A", customer_id="U1"),
        order("shipped", id="12-A", customer_id="U2", shipments=[{"tracking_number": "1Z999AA1"}]),
        order("pending", id="C1", customer_id="U3"),
        order(
            "pending", id="G1", customer_id=None, email="guest@example.com", customer_name="Gus Tav"
        ),
        customers=PEOPLE,
    )

    assert {text: numbers(shop, text) for text in FINDS} == FINDS


def test_pages_run_from_the_newest_order_to_those_with_no_date(open_shop, database_url):
    dated = [order("pending", id=f"D{day}", placed_at=f"2026-01-0{day}") for day in (2, 3, 1)]
    undated = [order("pending", id=f"N{number}") for number in (1, 2)]
    shop = open_shop(*dated, *undated, database_url=database_url)

    for text in ("", "ann"):
        pages = [numbers(shop, text, 2, offset) for offset in (0, 2, 4, 6)]
        assert pages == [["D3", "D2"], ["D1", "N2"], ["N1"], []]


def test_erased_customer_is_no_longer_found_by_name(open_shop):
    shop = open_shop()
    shop.push(order("delivered", customer_id="U2"), customers=PEOPLE)
    assert numbers(shop, "andersson") == ["A1"]

    shop.services.privacy.erase(STAFF.but(customer_id="U2"))

    assert numbers(shop, "andersson") == []


def test_search_says_when_too_many_names_match(open_shop):
    shop = open_shop()
    shop.push(customers=[{"id": f"S{n}", "name": f"Sam{n} Smith"} for n in range(60)])
    people = shop.services.order_search.people

    many, one = people(STAFF, "smith"), people(STAFF, "smith sam59")

    assert (len(many.customers), many.is_cut_short) == (MAX_CUSTOMERS, True)
    assert ([each.id for each in one.customers], one.is_cut_short) == (["S59"], False)


def test_only_staff_search(open_shop):
    with pytest.raises(Forbidden):
        open_shop().services.order_search.orders(ANN, "", 10, 0)
