"""A customer's page, with the export and the erasure of what is held about them."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form
from fastapi.responses import Response

from shopclerk.app.desk.visit import TheVisit, Visit
from shopclerk.models.action import OrderReport
from shopclerk.models.conversation import Conversation
from shopclerk.models.errors import NotFound
from shopclerk.models.fields import Id
from shopclerk.models.profile import Profile
from shopclerk.models.shop import Customer
from shopclerk.models.ticket import Ticket

SHOWN_ORDERS = 10
SHOWN_CONVERSATIONS = 20

router = APIRouter()


@dataclass(frozen=True)
class Dossier:
    """What staff see of a customer. The shop may not have sent their `account` yet."""

    id: str
    account: Customer | None
    orders: list[OrderReport]
    has_more_orders: bool
    tickets: list[Ticket]
    conversations: list[Conversation]
    profile: Profile

    @classmethod
    def of(cls, visit: Visit, customer_id: str, most_orders: int = SHOWN_ORDERS) -> "Dossier":
        services, caller = visit.services, visit.speaking_for(customer_id)
        orders = services.orders.latest(caller, most_orders + 1, None)
        return cls(
            id=customer_id,
            account=services.customers.find(caller),
            orders=orders[:most_orders],
            has_more_orders=len(orders) > most_orders,
            tickets=services.tickets.of(caller),
            conversations=services.conversations.latest(caller, SHOWN_CONVERSATIONS),
            profile=services.profiles.get(caller),
        )


@router.get("/customers/{customer_id:path}")
def customer_page(visit: TheVisit, customer_id: Id) -> Response:
    held = Dossier.of(visit, customer_id)
    if not (held.account or held.orders or held.tickets or held.conversations):
        raise NotFound("customer", customer_id)
    return visit.render("customer.html", dossier=held)


@router.get("/privacy/export")
def export(visit: TheVisit, customer: Id) -> Response:
    held = visit.services.privacy.export(visit.speaking_for(customer))
    file_name = quote(f"customer-{customer}.json", safe="")
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{file_name}",
        "Cache-Control": "no-store",
    }
    return Response(held.model_dump_json(indent=2), headers=headers, media_type="application/json")


@router.post("/privacy/erase")
def erase(visit: TheVisit, customer: Annotated[Id, Form()]) -> Response:
    erased = visit.services.privacy.erase(visit.speaking_for(customer))
    count = visit.show.count
    return visit.redirect(
        "/staff/orders",
        f"Erased the profile, {count(erased.conversations, 'conversation')} and the text of "
        f"{count(erased.tickets, 'ticket')}. The amounts of "
        f"{count(erased.orders_kept, 'order')} are kept.",
    )
