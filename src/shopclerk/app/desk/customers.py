"""A customer's page, with the export and the erasure of what is held about them."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form
from fastapi.responses import Response

from shopclerk.app.desk.request_forms import kinds_about
from shopclerk.app.desk.visit import TheVisit, Visit
from shopclerk.models.caller import Caller
from shopclerk.models.fields import Id
from shopclerk.models.profiles import Profile
from shopclerk.models.proposals import OrderReport
from shopclerk.models.tickets import Ticket

SHOWN_ORDERS = 10
SHOWN_TICKETS = 20
SHOWN_CONVERSATIONS = 20

router = APIRouter()


@dataclass(frozen=True)
class CustomerPage:
    """What staff see of a customer beside a conversation."""

    id: str
    orders: list[OrderReport]
    has_more_orders: bool
    tickets: list[Ticket]
    profile: Profile

    @classmethod
    def of(cls, visit: Visit, customer_id: str, most_orders: int) -> "CustomerPage":
        services, caller = visit.services, visit.speaking_for(customer_id)
        orders = services.order_reports.latest(caller, most_orders + 1, None)
        return cls(
            id=customer_id,
            orders=orders[:most_orders],
            has_more_orders=len(orders) > most_orders,
            tickets=services.tickets.of(caller),
            profile=services.profiles.get(caller),
        )


@router.get("/customers/{customer_id:path}")
def customer_page(visit: TheVisit, customer_id: Id) -> Response:
    """A buyer with no account is named by their address, or failing that by their order."""
    services, caller = visit.services, _speaking_for(visit, customer_id)
    review = services.privacy.review(caller)
    shown = review.order_ids[:SHOWN_ORDERS]
    return visit.render(
        "customer.html",
        kinds=kinds_about("account"),
        named=customer_id,
        review=review,
        orders=[services.order_reports.get(visit.caller, id_, None) for id_ in shown],
        tickets=review.tickets[:SHOWN_TICKETS],
        conversations=[each for each in review.conversations if each.title][:SHOWN_CONVERSATIONS],
        profile=services.profiles.get(visit.speaking_for(review.customer_id)),
    )


@router.get("/privacy/export")
def export(visit: TheVisit, customer: Id) -> Response:
    held = visit.services.privacy.export(_speaking_for(visit, customer))
    file_name = quote(f"customer-{customer}.json", safe="")
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{file_name}",
        "Cache-Control": "no-store",
    }
    return Response(held.model_dump_json(indent=2), headers=headers, media_type="application/json")


@router.post("/privacy/erase")
def erase(visit: TheVisit, customer: Annotated[Id, Form()]) -> Response:
    erased = visit.services.privacy.erase(_speaking_for(visit, customer))
    count = visit.show.count
    return visit.redirect(
        "/staff/orders",
        f"Erased the profile, {count(erased.conversations, 'conversation')} and the text of "
        f"{count(erased.tickets, 'ticket')}. The amounts of "
        f"{count(erased.orders_kept, 'order')} are kept.",
    )


def _speaking_for(visit: Visit, id_or_email: str) -> Caller:
    return visit.services.customers.speak_for(visit.caller, id_or_email)
