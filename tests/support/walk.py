"""Sends any route's or tool's request as any kind of caller, about fresh records of Ann's."""

import itertools
import json
import re
from urllib.parse import quote

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts

from shopclerk.app import build_app
from shopclerk.app.desk.visit import BROWSER_COOKIE, SESSION_COOKIE, TOKEN_HEADER
from tests.support.desk import PASSWORD
from tests.support.shops import bearer, token_for
from tests.support.small_shop import BOB, CUSTOMERS, SmallShop, order

USES_UP = re.compile(r"^DELETE /api/(chat|customers)|inbox/.+/delete$|/erase$")
FILES = {"/static": "css/launcher.css", "/static-offline-docs": "swagger-ui.css"}


def routes_of(app):
    """Each by its method and path. The desk is an app within the app."""
    found = {}
    for route in iter_route_contexts(app.routes):
        if isinstance(route.endpoint, FastAPI):
            found |= routes_of(route.endpoint)
        else:
            for method in (route.methods or {"GET"}) - {"HEAD"}:
                found[f"{method} {route.path_format}"] = route
    return found


class Walk:
    def __init__(self, shop):
        self.shop, self.small_shop = shop, SmallShop(shop.application)
        self.routes = routes_of(build_app(shop.application))
        revoked = shop.key("staff")
        shop.application.services.access.revoke_key(revoked)
        self.callers = {
            "guest": {},
            "expired token": bearer(token_for("ann", exp=1)),
            "revoked key": bearer(revoked),
            "other customer": bearer(token_for("bob")),
            "owner": bearer(token_for("ann")),
            "shop key": bearer(shop.key("shop")),
            "staff key": bearer(shop.key("staff")),
            "desk staff": {},
            "desk admin": {},
        }
        staff = shop.application.services.staff
        self._accounts = {
            name: staff.add(name, PASSWORD, is_admin=name == "desk admin")
            for name in ("desk staff", "desk admin")
        }
        self._sessions = {name: staff.sign_in(name, PASSWORD, "") for name in self._accounts}
        self._numbers = itertools.count()
        self.small_shop.push(order("shipped", shipments=[{"tracking_number": "TRACK12345"}]))
        self.small_shop.push(order("pending", id="B1", customer_id="bob"))
        self.small_shop.do("cancel_order", BOB, order_id="B1")  # So that the outbox is never empty.
        self.renew()

    def renew(self):
        """Makes the records again, since a request may have used them up."""
        ann, order_id = self.small_shop, f"N{next(self._numbers)}"
        ann.push(order("pending", id=order_id), customers=CUSTOMERS)
        answer = self.shop.chat("ann").say("Hello")
        self.ids = {
            "customer_id": "ann",
            "order_id": order_id,
            "conversation_id": answer["conversation_id"],
            "message_id": answer["message_id"],
            "action_id": ann.use("cancel_order", order_id=order_id).action_id,
            "ticket_id": ann.use("create_support_ticket", subject="Late", description="Very").id,
            "delivery_id": ann.outbox()[-1].id,
            "platform": "shopify",
            "queue": "approve",
        }

    def request(self, who, route, ids=None, **request):
        """Gives the response. Of a stream that would stay open, only the head is read."""
        method, template = route.split()
        ids = {name: quote(str(id_), safe="") for name, id_ in (self.ids | (ids or {})).items()}
        path = template.format(**ids, path=FILES.get(template.removesuffix("/{path}")))
        request = {name: self._filled(value) for name, value in request.items()}
        headers = self._headers(who, route)
        with self.shop.http.stream(method, path, headers=headers, **request) as response:
            is_stream = response.headers.get("content-type", "").startswith("text/event-stream")
            if not (is_stream and method == "GET"):
                response.read()
        if USES_UP.search(route) and not response.is_error:
            self.renew()
        return response

    def call(self, who, tool, arguments):
        """Gives the tool's error, or else nothing."""
        call = {"name": tool, "arguments": arguments}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        response = self.request(who, "POST /mcp", json=body)
        if response.is_client_error:
            return response.json()["error"]
        result = json.loads(response.raise_for_status().text.partition("data: ")[2])["result"]
        return result["content"][0]["text"] if result.get("isError") else ""

    def _headers(self, who, route):
        """With a form token that is right, so that only the sign-in decides."""
        is_entrance = route in ("POST /staff/sign-in", "POST /staff/demo")
        account = None if is_entrance else self._accounts.get(who)
        return self.callers[who] | {
            "Accept": "application/json, text/event-stream",
            "Cookie": f"{BROWSER_COOKIE}=one; {SESSION_COOKIE}={self._sessions.get(who, '')}",
            TOKEN_HEADER: self.shop.application.services.staff.form_token("one", account),
        }

    def _filled(self, value):
        if isinstance(value, dict):
            return {name: self._filled(each) for name, each in value.items()}
        is_id = isinstance(value, str) and value.startswith("{") and value[1:-1] in self.ids
        return self.ids[value[1:-1]] if is_id else value
