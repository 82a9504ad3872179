import pytest

from tests.support.serving import eventually
from tests.support.shops import Chat, bearer
from tests.support.small_shop import order, paid, refunded


@pytest.fixture
def shop(open_shop, start, backend, database_url):
    open_shop(
        order("pending"),
        order("delivered", id="A2", days_ago=60),
        applied_by="shop",
        database_url=database_url,
    )
    return start(demo=False, database_url=database_url, **backend.settings)


def test_button_confirms_once_and_the_shops_backend_finishes(shop, backend):
    ann, backend_api = shop.chat("ann"), Chat(shop.http, bearer(shop.key("shop")))
    action_id = ann.say("Please cancel order A1")["pending_action"]["action_id"]
    assert shop.chat("bob").post(f"/api/actions/{action_id}/confirm").status_code == 404

    first, second = (ann.post(f"/api/actions/{action_id}/confirm").json() for _ in range(2))
    assert first == second
    assert [message["text"] for message in ann.messages()[2:]] == [first["outcome"]]
    assert ann.messages()[1]["workings"]["pending_action"]["status"] == "requested"

    eventually(lambda: backend.calls)
    [to_do] = backend_api.get("/api/shop/actions").json()["actions"]
    backend_api.post(f"/api/shop/actions/{to_do['action_id']}/done").raise_for_status()
    assert "is cancelled" in ann.messages()[-1]["text"]
    assert shop.order("A1")["status"] == "cancelled"


def test_stale_preview_gets_409_with_a_fresh_one(shop):
    ann = shop.chat("ann")
    action_id = ann.say("Please cancel order A1")["pending_action"]["action_id"]
    update = {"orders": [order("pending", payments=[paid(100), refunded(25)])]}
    shop.http.put("/api/shop", json=update, headers=bearer(shop.key("shop"))).raise_for_status()

    response = ann.post(f"/api/actions/{action_id}/confirm")

    assert (response.status_code, response.json()["error"]) == (409, "preview_changed")
    assert "$75.00" in response.json()["pending_action"]["summary"]


def test_staff_override_a_rule_and_receive_the_goods(shop):
    staff = Chat(shop.http, bearer(shop.key("staff")))
    asked = {"request": {"kind": "request_refund", "order_id": "A2"}}
    assert staff.post("/api/staff/actions", json=asked).json()["rule"] == "return_window_days"

    override = {"override": {"rules": ["return_window_days"], "reason": "Goodwill"}}
    action_id = staff.post("/api/staff/actions", json=asked | override).json()["action_id"]
    staff.post(f"/api/actions/{action_id}/confirm").raise_for_status()
    assert len(staff.get("/api/staff/actions?status=awaiting_goods").json()["actions"]) == 1
    receipt = {"deduction": "2.50", "note": "No box"}

    assert (
        staff.post(f"/api/staff/actions/{action_id}/receive", json=receipt).json()["refund"]
        == "97.50"
    )
    entries = staff.get("/api/staff/record?order_id=A2").json()["entries"]
    assert [entry["event"] for entry in entries] == [
        "proposed",
        "overridden",
        "confirmed",
        "goods_received",
    ]
