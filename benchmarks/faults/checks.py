"""Compares what the shoppers were told with the API, the database and the webhooks that came."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import httpx
from sqlalchemy import func, select

from benchmarks.faults.load import Shopper, Visit
from shopclerk.db import tables
from shopclerk.db.database import Database
from tests.support.receivers import Backend
from tests.support.shops import bearer, token_for


def unfinished_jobs(database: Database) -> list[str]:
    """A job with no subject is one that recurs, and so is always there."""
    jobs = tables.jobs.c
    with database.read() as connection:
        rows = connection.execute(select(jobs.kind, jobs.subject).where(jobs.subject != ""))
        return sorted(f"{kind} {subject}" for kind, subject in rows)


@dataclass
class Audit:
    shoppers: list[Shopper]
    http: httpx.Client
    url: str
    database: Database
    backend: Backend

    @property
    def visits(self) -> list[Visit]:
        return [visit for shopper in self.shoppers for visit in shopper.visits]

    def breaches(self) -> list[str]:
        """A line each, which starts with the name of the promise."""
        checks = [*self._stored(), *self._webhooks()]
        for shopper in self.shoppers:
            checks += self._account(shopper)
            for visit in shopper.visits:
                checks += [*self._turns(shopper, visit), *self._order(shopper, visit)]
        return [
            f"{what}: expected {expected}, found {found}"
            for what, expected, found in checks
            if expected != found
        ]

    def _get(self, shopper: Shopper, path: str) -> dict:
        return self.http.get(self.url + path, headers=bearer(token_for(shopper.name))).json()

    def _turns(self, shopper: Shopper, visit: Visit) -> Iterator[tuple]:
        session = self._get(shopper, f"/api/chat/session/{visit.conversation_id}")
        stored = [(each["role"], each["text"]) for each in session.get("messages", ())]
        told = []
        for message, answer in visit.turns:
            told += [("user", message), ("assistant", answer["reply"])]
            if visit.by_button and answer["pending_action"]:
                outcome = self._get(shopper, f"/api/actions/{visit.action_id}").get("outcome")
                told.append(("assistant", outcome))
        yield f"turns of {visit.conversation_id}", told, stored

    def _order(self, shopper: Shopper, visit: Visit) -> Iterator[tuple]:
        order = self._get(shopper, f"/api/orders/{visit.order_id}")
        refunds = [Decimal(p["amount"]) for p in order.get("payments", ()) if p["kind"] == "refund"]
        expected = ("cancelled", [visit.price]) if visit.is_confirmed else ("pending", [])
        yield f"money of order {visit.order_id}", expected, (order.get("status"), refunds)

    def _account(self, shopper: Shopper) -> Iterator[tuple]:
        [card] = self._get(shopper, "/api/customers/me")["payment_methods"]
        refunded = sum(visit.price for visit in shopper.visits if visit.is_confirmed)
        yield f"money on {card['id']}", refunded, Decimal(card["balance"])
        facts = self._get(shopper, "/api/profile")["facts"]
        known = [fact["value"] for fact in facts if fact["key"] == "carrier"]
        stated = [visit.carrier for visit in shopper.visits if visit.carrier]
        yield f"memory of {shopper.name}", stated[-1:], known

    def _stored(self) -> Iterator[tuple]:
        record, outbox = tables.record.c, tables.outbox.c
        with self.database.read() as connection:
            conversations = connection.scalar(select(func.count(tables.conversations.c.id)))
            entries = connection.scalars(select(record.entry).order_by(record.number)).all()
            tickets = connection.scalars(select(tables.tickets.c.ticket)).all()
            unsent = connection.scalars(select(outbox.id).filter_by(status="queued")).all()
        yield "turns, in conversations", len(self.visits), conversations
        yield "jobs left", [], unfinished_jobs(self.database)
        yield "jobs, as deliveries left", [], unsent

        # A turn that is tried again proposes again, which supersedes what nobody saw.
        decided, complaints = defaultdict(list), defaultdict(list)
        for entry in entries:
            if entry.event not in ("proposed", "superseded"):
                decided[entry.order_id].append((entry.action_id, entry.event))
        for ticket in tickets:
            complaints[ticket.order_id] += [event.text for event in ticket.timeline]
        for visit in self.visits:
            order_id = visit.order_id
            events = ("confirmed", "applied") if visit.is_confirmed else ("declined",)
            yield f"ledger of {order_id}", [(visit.action_id, e) for e in events], decided[order_id]
            told = [visit.complaint] if visit.complaint else []
            yield f"tickets about {order_id}", told, complaints[order_id]

    def _webhooks(self) -> Iterator[tuple]:
        """One may come twice, but only under the same id."""
        events = dict(self.backend.calls).values()
        came = Counter((event["type"], event["data"]["order_id"]) for event in events)
        due = Counter(("action.done", v.order_id) for v in self.visits if v.is_confirmed)
        due += Counter(("ticket.opened", v.order_id) for v in self.visits if v.complaint)
        for each in sorted(came | due):
            yield f"webhooks {each}", due[each], came[each]
