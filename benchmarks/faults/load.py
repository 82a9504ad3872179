"""The shoppers of the fault run. Each retries until it is answered, and notes what it was told."""

import itertools
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from random import Random

import httpx

from tests.support.shops import bearer, events_of, token_for
from tests.support.small_shop import item, order, paid

PATIENCE_SECONDS = 300
TRY_AGAIN = ("busy", "unavailable")


class Breach(Exception):
    """A server gave an answer that no fault excuses."""


@dataclass
class Traffic:
    """What all shoppers share."""

    urls: list[str]
    staff_key: str
    http: httpx.Client
    is_open: threading.Event = field(default_factory=threading.Event)
    """New messages wait for it. Retries do not."""
    is_closing: bool = False
    counts: Counter = field(default_factory=Counter)
    """Of tries: by how they ended, and by server for those under way and those answered."""
    _counting: threading.Lock = field(default_factory=threading.Lock)

    def count(self, what, by=1) -> None:
        with self._counting:
            self.counts[what] += by


@dataclass
class Visit:
    """One order and one conversation about it, as the shopper remembers them."""

    order_id: str
    price: Decimal
    conversation_id: str | None = None
    turns: list[tuple[str, dict]] = field(default_factory=list)
    """Each message, with its answer."""
    action_id: str | None = None
    is_confirmed: bool = False
    by_button: bool = False
    complaint: str | None = None
    carrier: str | None = None


class Shopper:
    def __init__(self, name: str, traffic: Traffic, seed: int) -> None:
        self.name = name
        self.visits: list[Visit] = []
        self._traffic = traffic
        # Apart, so that what a shopper does is the same however often it has to retry.
        self._plans, self._routes = Random(f"{seed} {name}"), Random(f"{name} {seed}")

    def shop(self, number: int) -> None:
        """`number` sets this shopper's orders apart from the others'."""
        gift_card = {"id": f"gift-{self.name}", "kind": "gift_card", "balance": "0.00"}
        customer = {"id": self.name, "payment_methods": [gift_card]}
        self._push(customers=[customer | {"email": f"{self.name}@example.com"}])
        for count in itertools.count(1):
            self._visit(f"{100 + number}{count:04}", gift_card["id"])
            if self._traffic.is_closing:
                return

    def _visit(self, order_id: str, card: str) -> None:
        chance = self._plans.random
        visit = Visit(order_id, Decimal(self._plans.randrange(500, 9000)) / 100)
        self.visits.append(visit)
        lamp, payment = item("lamp-white", price=str(visit.price)), paid(visit.price, card)
        self._push(
            orders=[order("pending", [lamp], order_id, customer_id=self.name, payments=[payment])]
        )
        if chance() < 0.5:
            self._say(visit, f"Where is order {order_id}?")
        if chance() < 0.3:
            visit.carrier = self._plans.choice(["DHL", "UPS", "FedEx"])
            self._say(visit, f"I prefer {visit.carrier}")
        proposal = self._say(visit, f"Cancel order {order_id}")["pending_action"]
        if proposal is None:
            raise Breach(f"Cancelling order {order_id} was not proposed.")
        visit.action_id = proposal["action_id"]
        visit.is_confirmed, visit.by_button = chance() < 0.85, chance() < 0.5
        if visit.by_button:
            verdict = "confirm" if visit.is_confirmed else "decline"
            self._send_maybe_twice("POST", f"/api/actions/{visit.action_id}/{verdict}")
        else:
            self._say(visit, "yes" if visit.is_confirmed else "no")
        if chance() < 0.3:
            visit.complaint = f"I want to complain, the courier of order {order_id} was rude"
            self._say(visit, visit.complaint)

    def _push(self, **records: list[dict]) -> None:
        self._send("PUT", "/api/shop", records, bearer(self._traffic.staff_key))

    def _say(self, visit: Visit, message: str) -> dict:
        path = self._plans.choice(["/api/chat", "/api/chat/stream"])
        body = {"message": message, "conversation_id": visit.conversation_id}
        key = {"Idempotency-Key": f"{visit.order_id}-{len(visit.turns)}"}
        answer = self._send_maybe_twice("POST", path, body, key)
        visit.conversation_id = answer["conversation_id"]
        visit.turns.append((message, answer))
        return answer

    def _send_maybe_twice(self, *request) -> dict:
        """Twice, as when an answer is lost on its way."""
        self._traffic.is_open.wait()
        answer = self._send(*request)
        if self._plans.random() < 0.1 and self._send(*request) != answer:
            raise Breach(f"A repeat of {request} got another answer.")
        return answer

    def _send(self, method: str, path: str, body=None, headers=None) -> dict:
        traffic, give_up = self._traffic, time.monotonic() + PATIENCE_SECONDS
        headers = bearer(token_for(self.name)) | (headers or {})
        while time.monotonic() < give_up:
            url = self._routes.choice(traffic.urls)
            traffic.count(("under way", url))
            try:
                ending, answer = self._try(method, url + path, body, headers)
            finally:
                traffic.count(("under way", url), -1)
            traffic.count(ending)
            if ending == "answered":
                traffic.count(("answered", url))
                return answer
            time.sleep(0.2)
        raise Breach(f"{method} {path} got no answer in {PATIENCE_SECONDS} seconds.")

    def _try(self, method: str, url: str, body, headers) -> tuple[str, dict]:
        try:
            with self._traffic.http.stream(method, url, json=body, headers=headers) as response:
                if url.endswith("/stream") and response.is_success:
                    events = dict(events_of(response))
                    answer = events.get("done") or events.get("error")
                else:
                    response.read()
                    answer = response.json()
        except httpx.ConnectError:
            return "refused", {}
        except httpx.TransportError:
            return "cut off", {}
        if answer and "error" not in answer:
            return "answered", answer
        if answer and answer["error"] in TRY_AGAIN:
            return answer["error"], {}
        raise Breach(f"{method} {url} answered {answer}")
