"""A customer's own orders, account and profile."""

from fastapi import APIRouter

from shopclerk.app.dependencies import TheCaller, TheServices
from shopclerk.models.fields import Id, Line
from shopclerk.models.profiles import FactKey, Profile
from shopclerk.models.proposals import OrderReport
from shopclerk.models.shop import Customer
from shopclerk.models.value import Value
from shopclerk.services.privacy.privacy import CustomerExport, ErasureReport

router = APIRouter(tags=["account"])


class MemorySwitch(Value):
    enabled: bool


@router.get("/orders/{order_id:path}", response_model_exclude_none=True)
def read_order(order_id: Id, caller: TheCaller, services: TheServices) -> OrderReport:
    """The order as it stands, with what was decided here."""
    return services.order_reports.get(caller, order_id, None)


@router.get("/customers/me", response_model_exclude_none=True)
def read_customer(caller: TheCaller, services: TheServices) -> Customer:
    return services.customers.get(caller)


@router.get("/customers/me/export")
def export_customer(caller: TheCaller, services: TheServices) -> CustomerExport:
    """Everything that is held about the customer."""
    return services.privacy.export(caller)


@router.delete("/customers/me")
def erase_customer(caller: TheCaller, services: TheServices) -> ErasureReport:
    """Erases everything about the customer but the money records."""
    return services.privacy.erase(caller)


@router.get("/profile")
def read_profile(caller: TheCaller, services: TheServices) -> Profile:
    return services.profiles.get(caller)


@router.put("/profile")
def switch_memory(body: MemorySwitch, caller: TheCaller, services: TheServices) -> Profile:
    """Switching memory off erases the profile too."""
    services.profiles.switch(caller, enabled=body.enabled)
    return services.profiles.get(caller)


@router.delete("/profile")
def erase_profile(
    caller: TheCaller, services: TheServices, key: FactKey | None = None, value: Line | None = None
) -> Profile:
    """Erases every fact, or those of a key, or one value of it. Gives what is left."""
    services.profiles.erase(caller, [key] if key else FactKey, value)
    return services.profiles.get(caller)
