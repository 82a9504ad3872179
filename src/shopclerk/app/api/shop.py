"""For the shop's backend: pushing its data, and carrying out what customers have confirmed."""

from fastapi import APIRouter
from fastapi.exceptions import RequestValidationError
from pydantic import Field, SkipValidation, ValidationError

from shopclerk.app.dependencies import Limit, Offset, TheCaller, TheServices
from shopclerk.models.caller import Role
from shopclerk.models.fields import Id
from shopclerk.models.imports import ImportReport
from shopclerk.models.money import Money
from shopclerk.models.proposals import Proposal, RefundAnswer
from shopclerk.models.requests import Prose
from shopclerk.models.shop import ShopFile
from shopclerk.models.value import Value

router = APIRouter(prefix="/shop", tags=["shop"])


class ActionList(Value):
    actions: list[Proposal]


class OptionalNote(Value):
    note: Prose = Field(default="", description="The customer reads this.")


class RequiredNote(Value):
    note: Prose = Field(min_length=1, description="Why. The customer reads this.")


class DoneBody(OptionalNote):
    refunded: Money | None = Field(
        default=None, description="What was paid out, if less than was asked. It needs a note."
    )


class QuestionAnswer(Value):
    question_id: Id
    answer: RefundAnswer


@router.put("")
def push(
    body: SkipValidation[ShopFile], caller: TheCaller, services: TheServices, dry_run: bool = False
) -> ImportReport:
    """Inserts or updates customers, products and orders by id. A dry run only reports."""
    # Checking a large file takes seconds. FastAPI would do it on the event loop, and for anyone.
    caller.require(Role.SHOP, Role.STAFF)
    try:
        file = ShopFile.model_validate(body)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
    return services.imports.save(caller, file, dry_run=dry_run)


@router.get("/actions")
def to_do(
    caller: TheCaller, services: TheServices, limit: Limit = 100, offset: Offset = 0
) -> ActionList:
    """What the shop still has to carry out, oldest first."""
    return ActionList(actions=services.action_review.to_do(caller, limit, offset))


@router.post("/actions/{action_id}/done")
def mark_done(
    action_id: Id, caller: TheCaller, services: TheServices, body: DoneBody | None = None
) -> Proposal:
    body = body or DoneBody()
    return services.action_review.mark_done(caller, action_id, body.note, body.refunded)


@router.post("/actions/{action_id}/answer")
def answer(
    action_id: Id, body: QuestionAnswer, caller: TheCaller, services: TheServices
) -> Proposal:
    """Says whether the refund that an action's `question` is about is that action's."""
    return services.action_review.answer(caller, action_id, body.question_id, body.answer)


@router.post("/actions/{action_id}/failed")
def mark_failed(
    action_id: Id, body: RequiredNote, caller: TheCaller, services: TheServices
) -> Proposal:
    return services.action_review.mark_failed(caller, action_id, body.note)
