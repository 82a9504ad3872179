"""Who may use each route and each MCP tool, with a request for it about Ann's records.

`{order_id}` and the like stand for the ids that `tests.support.walk.Walk` fills in.
"""

from tests.support.desk import PASSWORD
from tests.support.small_shop import NEW_HOME, swap

NOBODY = set()
OWNER = {"owner"}
STAFF_KEY = {"staff key"}
KEYS = STAFF_KEY | {"shop key"}
OWNER_OR_KEYS = OWNER | KEYS
BEARERS = OWNER_OR_KEYS | {"other customer"}
ADMIN = {"desk admin"}
DESK = ADMIN | {"desk staff"}
GUESTS = DESK | {"guest"}
"""The desk's cookie counts for nothing outside the desk."""
EVERYONE = BEARERS | GUESTS | {"revoked key", "expired token"}

FOR_ANN = {"user_id": "ann"}
MESSAGE = {"message": "Hello", "conversation_id": "{conversation_id}"}
TEXT = {"text": "Hello"}
NOTE = {"note": "Because"}
DECISION = NOTE | {"seen": "something else"}
ORDER = {"order_id": "{order_id}"}
SWAPS = ORDER | {"swaps": [swap("shirt-s", "shirt-m")]}
DOCUMENT = {"source": "returns.md"}
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def may(who, **request):
    """`request` holds httpx's `params`, `json`, `data` or `files`."""
    return who, request


PAGES = dict.fromkeys(
    [
        "GET /",
        "GET /colours.css",
        "GET /widget",
        "GET /widget.js",
        "GET /static/{path}",
        "GET /docs",
        "GET /docs/oauth2-redirect",
        "GET /static-offline-docs/{path}",
        "GET /openapi.json",
        "GET /health",
    ],
    may(EVERYONE),
)

API = {
    "GET /metrics": may(STAFF_KEY),
    "POST /api/chat": may(OWNER_OR_KEYS, json=MESSAGE | FOR_ANN),
    "POST /api/chat/stream": may(OWNER_OR_KEYS, json=MESSAGE | FOR_ANN),
    "GET /api/chat/sessions": may(OWNER_OR_KEYS, params=FOR_ANN),
    "GET /api/chat/session/{conversation_id}": may(OWNER_OR_KEYS),
    "DELETE /api/chat/session/{conversation_id}": may(OWNER_OR_KEYS),
    "GET /api/chat/session/{conversation_id}/events": may(OWNER_OR_KEYS),
    "PUT /api/chat/session/{conversation_id}/messages/{message_id}/rating": may(
        OWNER_OR_KEYS, json={"rating": "up"}
    ),
    "PUT /api/chat/session/{conversation_id}/seen": may(OWNER_OR_KEYS, json={"message_id": 1}),
    "GET /api/actions/{action_id}": may(OWNER_OR_KEYS),
    "POST /api/actions/{action_id}/confirm": may(OWNER_OR_KEYS),
    "POST /api/actions/{action_id}/decline": may(OWNER_OR_KEYS),
    "GET /api/orders/{order_id}": may(OWNER_OR_KEYS),
    "GET /api/customers/me": may(OWNER_OR_KEYS, params=FOR_ANN),
    "GET /api/customers/me/export": may(OWNER_OR_KEYS, params=FOR_ANN),
    "DELETE /api/customers/me": may(OWNER_OR_KEYS, params=FOR_ANN),
    "GET /api/profile": may(OWNER_OR_KEYS, params=FOR_ANN),
    "PUT /api/profile": may(OWNER_OR_KEYS, params=FOR_ANN, json={"enabled": True}),
    "DELETE /api/profile": may(OWNER_OR_KEYS, params=FOR_ANN),
    "POST /api/guest/code": may(GUESTS, json=ORDER | {"email": "who@example.com"}),
    "POST /api/guest/verify": may(GUESTS, json={"code": "123456"}),
    "PUT /api/shop": may(KEYS, json={"customers": [{"id": "cy", "name": "Cy"}]}),
    "GET /api/shop/actions": may(KEYS),
    "POST /api/shop/actions/{action_id}/done": may(KEYS, json=NOTE),
    "POST /api/shop/actions/{action_id}/answer": may(
        KEYS, json={"question_id": "1", "answer": "same"}
    ),
    "POST /api/shop/actions/{action_id}/failed": may(KEYS, json=NOTE),
    # Only the platform's signature opens it.
    "POST /api/webhooks/{platform}": may(NOBODY, json={"id": 1}),
    "GET /api/staff/conversations": may(STAFF_KEY),
    "GET /api/staff/conversations/{conversation_id}": may(STAFF_KEY),
    "POST /api/staff/conversations/{conversation_id}/reply": may(STAFF_KEY, json=TEXT),
    "POST /api/staff/conversations/{conversation_id}/notes": may(STAFF_KEY, json=TEXT),
    "POST /api/staff/conversations/{conversation_id}/draft": may(STAFF_KEY),
    "POST /api/staff/conversations/{conversation_id}/release": may(STAFF_KEY),
    "POST /api/staff/conversations/{conversation_id}/resolve": may(STAFF_KEY),
    "GET /api/staff/tickets": may(STAFF_KEY),
    "PATCH /api/staff/tickets/{ticket_id}": may(STAFF_KEY, json=NOTE),
    "GET /api/staff/actions": may(STAFF_KEY),
    "POST /api/staff/actions": may(STAFF_KEY, json={"request": ORDER | {"kind": "cancel_order"}}),
    "POST /api/staff/actions/{action_id}/approve": may(STAFF_KEY, json=NOTE),
    "POST /api/staff/actions/{action_id}/reject": may(STAFF_KEY, json=NOTE),
    "POST /api/staff/actions/{action_id}/receive": may(STAFF_KEY, json=NOTE),
    "GET /api/staff/record": may(STAFF_KEY),
    "GET /api/staff/outbox": may(STAFF_KEY),
    "POST /api/staff/outbox/{delivery_id}/retry": may(STAFF_KEY),
    "POST /mcp": may(BEARERS, json=PING),
    "GET /mcp/sse": may(BEARERS),
    "POST /mcp/messages": may(BEARERS, json=PING),
}

DESK_PAGES = {
    "GET /staff": may(EVERYONE),
    "POST /staff/sign-in": may(EVERYONE, data={"name": "desk staff", "password": PASSWORD}),
    "POST /staff/demo": may(NOBODY),
    "GET /staff/counts": may(DESK),
    "GET /staff/inbox": may(DESK),
    "GET /staff/inbox/{conversation_id}": may(DESK),
    "POST /staff/inbox/{conversation_id}/write": may(DESK, data=TEXT | {"kind": "reply"}),
    "POST /staff/inbox/{conversation_id}/draft": may(DESK),
    "POST /staff/inbox/{conversation_id}/release": may(DESK),
    "POST /staff/inbox/{conversation_id}/resolve": may(DESK),
    "POST /staff/inbox/{conversation_id}/delete": may(ADMIN),
    "GET /staff/tickets": may(DESK),
    "GET /staff/tickets/{ticket_id}": may(DESK),
    "POST /staff/tickets/{ticket_id}": may(DESK, data={"assignee": "Mia", "priority": "high"}),
    "POST /staff/tickets/{ticket_id}/answer": may(DESK, data=TEXT),
    "POST /staff/tickets/{ticket_id}/note": may(DESK, data=TEXT),
    "GET /staff/todo": may(DESK),
    "GET /staff/todo/{queue}": may(DESK),
    "GET /staff/todo/alerts": may(DESK),
    "POST /staff/todo/alerts/dismiss": may(DESK, data={"alert": "gone"}),
    "GET /staff/todo/outbox": may(DESK),
    "POST /staff/todo/outbox/retry": may(DESK, data={"delivery": "{delivery_id}"}),
    "POST /staff/todo/outbox/retry-all": may(DESK),
    "POST /staff/todo/outbox/dismiss": may(DESK, data={"delivery": "{delivery_id}"}),
    "GET /staff/todo/record": may(DESK),
    "GET /staff/orders": may(DESK),
    "GET /staff/orders/{order_id}": may(DESK),
    "GET /staff/actions/new": may(DESK, params={"kind": "cancel_order", "order": "{order_id}"}),
    "POST /staff/actions": may(DESK, data=ORDER | {"kind": "cancel_order", "reason": "Because"}),
    "GET /staff/actions/{action_id}": may(DESK),
    "POST /staff/actions/{action_id}/confirm": may(DESK, data=DECISION),
    "POST /staff/actions/{action_id}/decline": may(DESK, data=DECISION),
    "POST /staff/actions/{action_id}/approve": may(DESK, data=DECISION),
    "POST /staff/actions/{action_id}/reject": may(DESK, data=DECISION),
    "POST /staff/actions/{action_id}/receive": may(DESK, data=DECISION),
    "POST /staff/actions/{action_id}/done": may(DESK, data=DECISION),
    "POST /staff/actions/{action_id}/answer": may(
        DESK, data=DECISION | {"question": "1", "answer": "same"}
    ),
    "POST /staff/actions/{action_id}/failed": may(DESK, data=DECISION),
    "GET /staff/customers/{customer_id}": may(DESK),
    "GET /staff/privacy/export": may(DESK, params={"customer": "ann"}),
    "POST /staff/privacy/erase": may(ADMIN, data={"customer": "ann"}),
    "GET /staff/knowledge": may(DESK),
    "GET /staff/knowledge/new": may(ADMIN),
    "POST /staff/knowledge/new": may(ADMIN, data=TEXT | {"name": "returns"}),
    "POST /staff/knowledge/upload": may(ADMIN, files={"files": ("hours.md", b"Open at nine.")}),
    "GET /staff/knowledge/document": may(DESK, params=DOCUMENT),
    "POST /staff/knowledge/document": may(
        ADMIN, data=DOCUMENT | TEXT | {"as_of": "2026-01-01T00:00:00Z"}
    ),
    "POST /staff/knowledge/remove": may(ADMIN, data=DOCUMENT),
    "GET /staff/knowledge/try": may(DESK, params={"q": "Can I return it?"}),
    "GET /staff/knowledge/unanswered": may(DESK),
    "POST /staff/knowledge/unanswered/answer": may(
        ADMIN, data=TEXT | {"wordings": "1", "question": "Why?"}
    ),
    "POST /staff/knowledge/unanswered/dismiss": may(ADMIN, data={"wordings": "1"}),
    "GET /staff/overview": may(DESK),
    "GET /staff/analyst": may(DESK),
    "POST /staff/analyst/ask": may(DESK, data={"question": "How many tickets are there?"}),
    "POST /staff/analyst/delete": may(DESK, data={"session": "gone"}),
    "POST /staff/analyst/forget": may(DESK, data={"key": "name", "value": "Mia"}),
    "GET /staff/analyst/table.csv": may(DESK, params={"session": "gone", "answer": "1"}),
    "GET /staff/imports": may(DESK),
    "POST /staff/imports": may(DESK, files={"file": ("shop.json", b"{}")}),
    # Last, since it ends the sessions.
    "POST /staff/sign-out": may(DESK),
}

ROUTES = PAGES | API | DESK_PAGES

TOOLS = {
    "query_order_status": (OWNER_OR_KEYS, ORDER),
    "query_logistics": (OWNER_OR_KEYS, {"tracking_number": "TRACK12345"}),
    "query_complaint": (OWNER_OR_KEYS, FOR_ANN),
    "search_knowledge_base": (BEARERS, {"query": "Can I return it?"}),
    "list_orders": (OWNER_OR_KEYS, FOR_ANN),
    "get_customer_details": (OWNER_OR_KEYS, FOR_ANN),
    "get_product": (BEARERS, {"product_id": "lamp"}),
    "check_refund_eligibility": (OWNER_OR_KEYS, ORDER),
    "cancel_order": (OWNER_OR_KEYS, ORDER),
    "request_refund": (OWNER_OR_KEYS, ORDER),
    "exchange_items": (OWNER_OR_KEYS, SWAPS),
    "change_order_items": (OWNER_OR_KEYS, SWAPS),
    "change_order_address": (OWNER_OR_KEYS, ORDER | {"address": NEW_HOME}),
    "change_order_payment": (OWNER_OR_KEYS, ORDER | {"payment_method_id": "paypal"}),
    "change_default_address": (OWNER_OR_KEYS, FOR_ANN | {"address": NEW_HOME}),
    "create_support_ticket": (OWNER_OR_KEYS, FOR_ANN | {"subject": "Late", "description": "Very"}),
    "transfer_to_human": (OWNER_OR_KEYS, FOR_ANN),
    "confirm_action": (OWNER, {"action_id": "{action_id}"}),
    "update_order_status": (STAFF_KEY, ORDER | {"status": "shipped"}),
    "send_notification": (STAFF_KEY, ORDER | {"message": "Hello"}),
    "list_tickets": (STAFF_KEY, {}),
    "update_ticket": (STAFF_KEY, NOTE | {"ticket_id": "{ticket_id}"}),
    "summarize_conversation": (STAFF_KEY, {"conversation_id": "{conversation_id}"}),
    "list_categories": (STAFF_KEY, {}),
    "list_intents": (STAFF_KEY, {}),
    "count_records": (STAFF_KEY, {}),
    "filter_records": (STAFF_KEY, {}),
    "summarize_category": (STAFF_KEY, {"category": "small_talk"}),
    "get_schema": (STAFF_KEY, {}),
    "query_tickets": (STAFF_KEY, {"sql": "SELECT 1"}),
    "search_tickets": (STAFF_KEY, {"query": "late"}),
}
