import json

from shopclerk.models import limits
from tests.support.desk import Desk, text_of
from tests.support.shops import bearer

JSON = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
TAKE_JSON = ["POST /api/chat", "PUT /api/shop", "POST /mcp", "POST /api/webhooks/shopify"]


def send(shop, route, content, headers=JSON):
    response = shop.http.request(*route.split(), content=content, headers=headers)
    return response.status_code, response.json()


def test_body_past_its_limit_is_refused_whether_or_not_its_length_is_declared(demo):
    for route in TAKE_JSON:
        limit = limits.MAX_PUSH_BYTES if route == "PUT /api/shop" else limits.MAX_BODY_BYTES
        body = b"{}".ljust(limit + 1)

        assert send(demo, route, body[:-1])[0] != 413
        for content, headers in ((body, JSON), (iter([body]), JSON), (body, {})):
            status, error = send(demo, route, content, headers)
            assert (status, error["error"]) == (413, "too_large"), route


def test_upload_past_its_limit_gets_a_page_that_names_the_limit(demo):
    desk = Desk(demo.http)
    desk.post("/staff/demo")
    files = {"files": ("terms.md", b"a" * limits.MAX_DOCUMENT_UPLOAD_BYTES)}

    refused = desk.post("/staff/knowledge/upload", files)

    assert refused.status_code == 413
    assert "At most 32 MiB" in text_of(refused)


def test_json_that_is_too_deep_or_cannot_be_stored_is_refused_on_every_way_in(demo):
    causes = {
        b"[" * (limits.MAX_NESTING + 1): limits.TOO_DEEP,
        b'{"a":' * 300_000: limits.TOO_DEEP,
        ("[" * 5000).encode("utf-16"): limits.TOO_DEEP,
        b'{"message": "\\ud83d"}': "not valid JSON",
        b'{"message": NaN}': "not valid JSON",
        b'{"message": "\xff"}': "not valid JSON",
        b'{"message": %s}' % (b"9" * 5000): "not valid JSON",
    }

    for route in TAKE_JSON:
        for body, cause in causes.items():
            status, error = send(demo, route, body)
            assert (status, error["error"]) == (422, "bad_input")
            assert cause in error["message"]


def test_json_within_the_limits_passes_however_it_is_encoded(demo):
    extra = json.loads("[" * (limits.MAX_NESTING - 1) + "]" * (limits.MAX_NESTING - 1))
    body = json.dumps({"message": '\\"[' * 300 + " 😀", "extra": extra})

    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert send(demo, "POST /api/chat", body.encode(encoding))[0] == 200


def test_bad_syntax_gets_each_protocols_own_answer(demo):
    assert send(demo, "POST /api/chat", b"{")[1]["error"] == "bad_input"
    assert send(demo, "POST /mcp", b"{")[1]["error"]["code"] == -32700


def test_shop_file_is_checked_only_for_a_key(demo):
    def push(headers):
        return demo.http.put("/api/shop", json={"orders": [{}]}, headers=headers).json()

    assert push({})["code"] == 401
    assert push(bearer(demo.key("shop")))["message"].startswith("orders.0.id: Field required")
