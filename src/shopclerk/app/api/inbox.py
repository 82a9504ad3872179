"""For staff: conversations to take over and hand back, and tickets."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Header, Query
from pydantic import Field

from shopclerk.app.chat.markup import to_plain_text
from shopclerk.app.dependencies import (
    Limit,
    Offset,
    TheApplication,
    TheCaller,
    TheCredentials,
    TheServices,
)
from shopclerk.models.conversations import ConversationOutcome, Message, MessageText
from shopclerk.models.fields import Id, Line
from shopclerk.models.hand_offs import HandOff, Note
from shopclerk.models.inbox import InboxFilter, InboxPage, InboxThread, InboxView
from shopclerk.models.intent import Intent
from shopclerk.models.tickets import Priority, Ticket, TicketChange, TicketFilter, TicketStatus
from shopclerk.models.value import Value
from shopclerk.tools.tickets import TicketList

router = APIRouter(prefix="/staff", tags=["inbox"])

IdempotencyKey = Annotated[
    str | None,
    Header(min_length=1, max_length=255, description="A retry with the same key adds nothing."),
]


class MessageBody(Value):
    text: MessageText


class HandOffEnded(Value):
    hand_off: HandOff | None = Field(description="Null when staff were never in the conversation.")


@router.get("/conversations")
def list_conversations(
    caller: TheCaller,
    services: TheServices,
    view: InboxView = InboxView.OPEN,
    search: Line = "",
    intent: Intent | None = None,
    outcome: ConversationOutcome | None = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> InboxPage:
    """Open ones by how badly they need someone. The view `all` has the latest first."""
    wanted = InboxFilter(view=view, search=search, intent=intent, outcome=outcome)
    return services.inbox.page(caller, wanted, limit, offset)


@router.get("/conversations/{conversation_id}")
def read_conversation(
    conversation_id: Id, caller: TheCaller, services: TheServices, limit: Limit = 200
) -> InboxThread:
    return services.inbox.thread(caller, conversation_id, limit)


@router.post("/conversations/{conversation_id}/reply")
def reply(
    conversation_id: Id,
    body: MessageBody,
    caller: TheCaller,
    services: TheServices,
    idempotency_key: IdempotencyKey = None,
) -> Message:
    """Claims the conversation, so that the agent is silent."""
    return services.staff_replies.reply(caller, conversation_id, body.text, idempotency_key)


@router.post("/conversations/{conversation_id}/release")
def release(conversation_id: Id, caller: TheCaller, services: TheServices) -> HandOffEnded:
    """Hands back to the agent."""
    return HandOffEnded(hand_off=services.staff_replies.release(caller, conversation_id))


@router.post("/conversations/{conversation_id}/resolve")
def resolve(conversation_id: Id, caller: TheCaller, services: TheServices) -> HandOffEnded:
    """Hands back, and resolves the ticket."""
    return HandOffEnded(hand_off=services.staff_replies.resolve(caller, conversation_id))


@router.post("/conversations/{conversation_id}/notes")
def add_note(
    conversation_id: Id,
    body: MessageBody,
    caller: TheCaller,
    services: TheServices,
    idempotency_key: IdempotencyKey = None,
) -> Note:
    """For other staff. The customer is not shown it."""
    return services.inbox.add_note(caller, conversation_id, body.text, idempotency_key)


@router.post("/conversations/{conversation_id}/draft")
async def draft(
    conversation_id: Id, credentials: TheCredentials, application: TheApplication
) -> MessageBody:
    """Suggests a reply, and sends nothing."""
    caller = await asyncio.to_thread(credentials.limited_caller)
    suggested = await application.assistant.draft(caller, conversation_id)
    return MessageBody.model_construct(text=to_plain_text(suggested))


@router.get("/tickets")
def list_tickets(
    caller: TheCaller,
    services: TheServices,
    status: Annotated[list[TicketStatus] | None, Query(description="Default: any.")] = None,
    priority: Priority | None = None,
    assignee: Line | None = None,
    search: Line = "",
    limit: Limit = 50,
    offset: Offset = 0,
) -> TicketList:
    """Newest first."""
    wanted = TicketFilter(
        statuses=status or (),
        priority=priority,
        assignee=assignee,
        customer_id=caller.customer_id,
        search=search,
    )
    return TicketList(tickets=services.tickets.find(caller, wanted, limit, offset))


@router.patch("/tickets/{ticket_id}")
def update_ticket(
    ticket_id: Id,
    body: TicketChange,
    caller: TheCaller,
    services: TheServices,
    idempotency_key: IdempotencyKey = None,
) -> Ticket:
    return services.staff_replies.update_ticket(caller, ticket_id, body, idempotency_key)
