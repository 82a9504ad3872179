"""To do: the actions that wait for staff, deliveries that failed, alerts, and the record."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Form
from fastapi.responses import Response

from shopclerk.app.desk.paging import PageNumber, Search, paged
from shopclerk.app.desk.visit import NavigationEntry, TheVisit, Visit
from shopclerk.models.actions import RecordEntry
from shopclerk.models.errors import BadInput, NotFound
from shopclerk.models.fields import Id
from shopclerk.models.queues import Queue

MAX_RETRIES_AT_ONCE = 200
OUTBOX = "/staff/todo/outbox"


def _counts(visit: Visit) -> dict[str, int]:
    services, caller = visit.services, visit.caller
    sizes = services.action_queues.sizes(caller)
    return {
        **{queue: sizes[queue] for queue in Queue},
        "alerts": len(services.alerts.open(caller)),
        "outbox": services.outbox.count_undelivered(caller),
    }


def _total(visit: Visit) -> int:
    """A return waits for the post, and not for staff."""
    return sum(count for tab, count in _counts(visit).items() if tab != Queue.RECEIVE)


router = APIRouter(prefix="/todo")
entry = NavigationEntry("To do", "/staff/todo", icon="list", count=_total)


@router.get("")
def first_that_waits(visit: TheVisit) -> Response:
    counts = _counts(visit)
    tabs = sorted(counts, key=lambda tab: (not counts[tab], tab == Queue.RECEIVE))
    return visit.redirect(f"/staff/todo/{tabs[0] if counts[tabs[0]] else Queue.APPROVE}")


@router.get("/alerts")
def alerts(visit: TheVisit, page: PageNumber = 1) -> Response:
    found = visit.services.alerts.open(visit.caller)
    shown = paged(lambda limit, offset: found[offset : offset + limit], page)
    return _render(visit, "alerts", alerts=shown)


@router.post("/alerts/dismiss")
def dismiss_alert(visit: TheVisit, alert: Annotated[str, Form(pattern=r"^[^\x00]*$")]) -> Response:
    visit.services.alerts.dismiss(visit.caller, alert)
    return visit.redirect("/staff/todo/alerts", "Dismissed.")


@router.get("/outbox")
def outbox(
    visit: TheVisit, view: Literal["undelivered", "all"] = "undelivered", page: PageNumber = 1
) -> Response:
    services, caller = visit.services, visit.caller
    if view == "all":
        deliveries = paged(partial(services.outbox.latest, caller, None), page)
    else:
        deliveries = paged(partial(services.outbox.undelivered, caller), page)
    return _render(visit, "outbox", view=view, deliveries=deliveries)


@router.post("/outbox/retry")
def retry(visit: TheVisit, delivery: Annotated[Id, Form()]) -> Response:
    visit.services.outbox.retry(visit.caller, delivery)
    return visit.redirect(OUTBOX, "Queued to be sent again.")


@router.post("/outbox/retry-all")
def retry_all(visit: TheVisit) -> Response:
    found = visit.services.outbox.undelivered(visit.caller, MAX_RETRIES_AT_ONCE, 0)
    sendable = [delivery for delivery in found if visit.services.outbox.can_send(delivery)]
    if not sendable:
        raise BadInput("Nothing here can be sent again.")
    for delivery in sendable:
        visit.services.outbox.retry(visit.caller, delivery.id)
    return visit.redirect(OUTBOX, f"Queued {len(sendable)} to be sent again.")


@router.post("/outbox/dismiss")
def dismiss_delivery(visit: TheVisit, delivery: Annotated[Id, Form()]) -> Response:
    visit.services.outbox.dismiss(visit.caller, delivery)
    return visit.redirect(OUTBOX, "Dismissed. It stays in the full outbox.")


@router.get("/record")
def record(visit: TheVisit, q: Search = "", page: PageNumber = 1) -> Response:
    def entries(limit: int, offset: int) -> list[RecordEntry]:
        try:
            return visit.services.action_review.record(
                visit.caller, None, q.strip() or None, limit, offset, newest_first=True
            )
        except NotFound:
            return []

    return _render(visit, "record", query=q, entries=paged(entries, page))


@router.get("/{queue}")
def queue_page(visit: TheVisit, queue: Queue, q: Search = "", page: PageNumber = 1) -> Response:
    action_queues = visit.services.action_queues
    actions = paged(partial(action_queues.queue, visit.caller, queue, q), page)
    return visit.render(
        "todo/queue.html",
        tab=queue,
        query=q,
        counts=_counts(visit),
        actions=actions,
        customers=action_queues.customers_of(visit.caller, actions.rows),
    )


def _render(visit: Visit, tab: str, **values: object) -> Response:
    return visit.render(f"todo/{tab}.html", 200, tab=tab, counts=_counts(visit), **values)
