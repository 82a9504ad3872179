"""For staff: what waits for them, the record of actions, and the outbox."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from shopclerk.app.api.shop import ActionList, OptionalNote, RequiredNote
from shopclerk.app.dependencies import Limit, Offset, TheCaller, TheServices
from shopclerk.models.actions import RecordEntry, Stage
from shopclerk.models.caller import Role
from shopclerk.models.fields import Id
from shopclerk.models.money import ZERO, Money
from shopclerk.models.notifications import Delivery, DeliveryStatus
from shopclerk.models.proposals import Proposal
from shopclerk.models.requests import MAX_UNITS, Request
from shopclerk.models.shop_rules import Override
from shopclerk.models.value import Value

router = APIRouter(prefix="/staff", tags=["staff"])


class StaffRequest(Value):
    request: Request
    override: Override | None = None
    language: Id | None = Field(default=None, description="The customer's.")


class ApprovalBody(OptionalNote):
    override: Override | None = None


class GoodsReceipt(OptionalNote):
    accepted: tuple[Id, ...] | None = Field(
        default=None, max_length=MAX_UNITS, description="A variant id for each unit. Default: all."
    )
    deduction: Money = Field(default=ZERO, description="Taken off the refund, as for wear.")


class RecordEntryList(Value):
    entries: list[RecordEntry]


class DeliveryList(Value):
    deliveries: list[Delivery]


@router.get("/actions")
def list_actions(
    caller: TheCaller,
    services: TheServices,
    status: Annotated[list[Stage] | None, Query(description="Default: all that wait.")] = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> ActionList:
    """Oldest first."""
    return ActionList(actions=services.action_review.at_stages(caller, status, limit, offset))


@router.post("/actions")
def propose(body: StaffRequest, caller: TheCaller, services: TheServices) -> Proposal:
    """Proposes an action on a customer's behalf, if need be with rules set aside."""
    caller.require(Role.STAFF)
    return services.proposals.propose(caller, body.request, body.language, override=body.override)


@router.post("/actions/{action_id}/approve")
def approve(
    action_id: Id, caller: TheCaller, services: TheServices, body: ApprovalBody | None = None
) -> Proposal:
    body = body or ApprovalBody()
    return services.action_review.approve(caller, action_id, body.note, body.override)


@router.post("/actions/{action_id}/reject")
def reject(action_id: Id, body: RequiredNote, caller: TheCaller, services: TheServices) -> Proposal:
    """Turns down a request that awaits approval, or goods that came back."""
    return services.action_review.reject(caller, action_id, body.note)


@router.post("/actions/{action_id}/receive")
def receive(
    action_id: Id, caller: TheCaller, services: TheServices, body: GoodsReceipt | None = None
) -> Proposal:
    """Takes in returned goods, in full or with the refund reduced."""
    body = body or GoodsReceipt()
    return services.action_review.receive(
        caller, action_id, body.accepted, body.deduction, body.note
    )


@router.get("/record")
def read_record(
    caller: TheCaller,
    services: TheServices,
    action_id: Id | None = None,
    order_id: Id | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> RecordEntryList:
    """Who did what, when, and under which rule. Oldest first."""
    return RecordEntryList(
        entries=services.action_review.record(caller, action_id, order_id, limit, offset)
    )


@router.get("/outbox")
def read_outbox(
    caller: TheCaller,
    services: TheServices,
    status: DeliveryStatus | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> DeliveryList:
    """E-mails and webhooks, newest first."""
    return DeliveryList(deliveries=services.outbox.latest(caller, status, limit, offset))


@router.post("/outbox/{delivery_id}/retry")
def retry(delivery_id: Id, caller: TheCaller, services: TheServices) -> Delivery:
    return services.outbox.retry(caller, delivery_id)
