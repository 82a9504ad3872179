"""Finding orders, and an order's page."""

from functools import partial

from fastapi import APIRouter
from fastapi.responses import Response

from shopclerk.app.desk.paging import PageNumber, Search, paged
from shopclerk.app.desk.request_forms import kinds_about
from shopclerk.app.desk.visit import NavigationEntry, TheVisit
from shopclerk.models.fields import Id

router = APIRouter(prefix="/orders")
entry = NavigationEntry("Orders", "/staff/orders", icon="parcel")


@router.get("")
def search(visit: TheVisit, q: Search = "", page: PageNumber = 1) -> Response:
    finder = visit.services.order_search
    return visit.render(
        "orders.html",
        query=q,
        people=finder.people(visit.caller, q),
        matches=paged(partial(finder.orders, visit.caller, q), page),
    )


@router.get("/{order_id:path}")
def order_page(visit: TheVisit, order_id: Id) -> Response:
    services = visit.services
    order = services.order_reports.get(visit.caller, order_id, None)
    return visit.render(
        "order.html",
        order=order,
        kinds=kinds_about("order"),
        customer=visit.customer(order.customer_id),
        actions=services.action_queues.on_order(visit.caller, order.id),
    )
