"""A person's answer to a proposal."""

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from shopclerk.app.dependencies import TheCaller, TheCredentials, TheServices
from shopclerk.app.errors import error_response
from shopclerk.models.actions import LAPSED, PlanChanged
from shopclerk.models.fields import Id, OptionalId
from shopclerk.models.proposals import Proposal
from shopclerk.models.value import Value

router = APIRouter(prefix="/actions/{action_id}", tags=["actions"])


class OnBehalf(Value):
    """The body with which a key names the customer that it speaks for."""

    user_id: OptionalId = None


@router.get("")
def read_action(action_id: Id, caller: TheCaller, services: TheServices) -> Proposal:
    return services.proposals.get(caller, action_id)


@router.post("/confirm", response_model=Proposal)
def confirm(
    action_id: Id, credentials: TheCredentials, services: TheServices, body: OnBehalf | None = None
) -> Proposal | JSONResponse:
    """A repeat changes nothing more. A proposal that has lapsed gets 409."""
    proposal = services.proposals.confirm(
        credentials.caller(body.user_id if body else None), action_id
    )
    if proposal.status not in LAPSED:
        return proposal
    cause = PlanChanged.code if proposal.replacement else proposal.status
    return error_response(409, cause, str(proposal.outcome), pending_action=proposal.replacement)


@router.post("/decline")
def decline(
    action_id: Id, credentials: TheCredentials, services: TheServices, body: OnBehalf | None = None
) -> Proposal:
    return services.proposals.decline(credentials.caller(body.user_id if body else None), action_id)
