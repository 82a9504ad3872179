"""A customer's own orders, account and profile."""

from fastapi import APIRouter

from shopclerk.app.dependencies import TheCaller, TheServices
from shopclerk.models.profile import FactKey, Profile
from shopclerk.models.shop import Customer, Id, Order

router = APIRouter(tags=["account"])


@router.get("/orders/{order_id:path}", response_model_exclude_none=True)
def read_order(order_id: Id, caller: TheCaller, services: TheServices) -> Order:
    """The order as it stands, with what was decided here."""
    return services.orders.get(caller, order_id)


@router.get("/customers/me", response_model_exclude_none=True)
def read_customer(caller: TheCaller, services: TheServices) -> Customer:
    return services.customers.get(caller)


@router.get("/profile")
def read_profile(caller: TheCaller, services: TheServices) -> Profile:
    return services.profiles.get(caller)


@router.delete("/profile")
def erase_profile(caller: TheCaller, services: TheServices, key: FactKey | None = None) -> Profile:
    """Erases one fact, or all of them, and gives what is left."""
    services.profiles.erase(caller, [key] if key else FactKey)
    return services.profiles.get(caller)
