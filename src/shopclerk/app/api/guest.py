"""A guest proves an order's e-mail address."""

from fastapi import APIRouter
from pydantic import Field

from shopclerk.app.dependencies import TheCredentials, TheServices
from shopclerk.models.fields import Email, Id, OrderId
from shopclerk.models.value import Value

router = APIRouter(prefix="/guest", tags=["guests"])


class CodeRequest(Value):
    order_id: OrderId
    email: Email
    language: Id | None = None


class CodeSent(Value):
    message: str = Field(description="The same whether or not the order exists.")


class CodeBody(Value):
    code: Id
    language: Id | None = None


class CodeAccepted(Value):
    order_id: str


@router.post("/code")
def send_code(body: CodeRequest, credentials: TheCredentials, services: TheServices) -> CodeSent:
    guest = credentials.limited_caller()
    return CodeSent(
        message=services.guests.send_code(guest, body.order_id, body.email, body.language)
    )


@router.post("/verify")
def verify(body: CodeBody, credentials: TheCredentials, services: TheServices) -> CodeAccepted:
    """Opens the order to the holder of this guest cookie."""
    guest = credentials.limited_caller()
    return CodeAccepted(order_id=services.guests.verify(guest, body.code, body.language))
