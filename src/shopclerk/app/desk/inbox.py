"""The inbox, and one conversation with all that staff need to take it over."""

from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Query
from fastapi.responses import Response

from shopclerk.app.chat.markup import message_html, to_plain_text
from shopclerk.app.desk.customers import CustomerPage
from shopclerk.app.desk.paging import PAGE_SIZE, Paged, PageNumber, Search
from shopclerk.app.desk.reply_form import TheWritten
from shopclerk.app.desk.visit import NavigationEntry, TheVisit, Visit, asks_the_model
from shopclerk.models.actions import Stage
from shopclerk.models.conversations import ConversationOutcome, Message
from shopclerk.models.fields import Id
from shopclerk.models.inbox import InboxFilter, InboxThread, InboxView
from shopclerk.models.intent import Intent
from shopclerk.models.shop import Order
from shopclerk.models.value import new_id

MESSAGES_AT_FIRST = 100
MAX_MESSAGES = 5000
ORDERS_BESIDE = 5


def _waiting(visit: Visit) -> int:
    return visit.services.inbox.counts(visit.caller)[InboxView.WAITING]


router = APIRouter(prefix="/inbox")
entry = NavigationEntry("Inbox", "/staff/inbox", icon="inbox", count=_waiting)


@router.get("")
def inbox(
    visit: TheVisit,
    view: InboxView = InboxView.OPEN,
    q: Search = "",
    intent: Intent | Literal[""] = "",
    outcome: ConversationOutcome | Literal[""] = "",
    page: PageNumber = 1,
) -> Response:
    wanted = InboxFilter(view=view, search=q, intent=intent or None, outcome=outcome or None)
    found = visit.services.inbox.page(visit.caller, wanted, PAGE_SIZE, (page - 1) * PAGE_SIZE)
    return visit.render(
        "inbox.html",
        wanted=wanted,
        counts=visit.services.inbox.counts(visit.caller),
        entries=Paged(found.conversations, page, found.has_more),
        intents=Intent,
        outcomes=ConversationOutcome,
    )


@router.get("/{conversation_id}")
def conversation(
    visit: TheVisit,
    conversation_id: Id,
    limit: Annotated[int, Query(ge=1, le=MAX_MESSAGES)] = MESSAGES_AT_FIRST,
) -> Response:
    thread = visit.services.inbox.thread(visit.caller, conversation_id, limit)
    customer_id = thread.customer_id
    may_have_earlier = len(thread.messages) == limit < MAX_MESSAGES
    return visit.render(
        "conversation.html",
        thread=thread,
        events=sorted([*thread.messages, *thread.notes], key=lambda event: event.created_at),
        stages=_stages_now(visit, thread.messages),
        customer_page=CustomerPage.of(visit, customer_id, ORDERS_BESIDE) if customer_id else None,
        guests_orders=[] if customer_id else _order_of_guest(visit, thread),
        larger_limit=min(limit * 5, MAX_MESSAGES) if may_have_earlier else None,
        draft_id=new_id("draft"),
        message_html=message_html,
    )


@router.post("/{conversation_id}/write")
def write(
    visit: TheVisit,
    conversation_id: Id,
    kind: Annotated[Literal["reply", "note"], Form()],
    written: TheWritten,
) -> Response:
    services = visit.services
    add = services.staff_replies.reply if kind == "reply" else services.inbox.add_note
    add(visit.caller, conversation_id, written.text, written.key)
    return _back_to(visit, conversation_id)


@router.post("/{conversation_id}/draft", dependencies=[Depends(asks_the_model)])
async def draft(visit: TheVisit, conversation_id: Id) -> dict[str, str]:
    suggested = await visit.application.assistant.draft(visit.caller, conversation_id)
    return {"text": to_plain_text(suggested)}


@router.post("/{conversation_id}/release")
def release(visit: TheVisit, conversation_id: Id) -> Response:
    visit.services.staff_replies.release(visit.caller, conversation_id)
    persona = visit.services.config.shop.persona
    return _back_to(visit, conversation_id, f"Handed back. {persona} answers again.")


@router.post("/{conversation_id}/resolve")
def resolve(visit: TheVisit, conversation_id: Id) -> Response:
    visit.services.staff_replies.resolve(visit.caller, conversation_id)
    return visit.redirect(entry.path, "Resolved.")


@router.post("/{conversation_id}/delete")
def delete(visit: TheVisit, conversation_id: Id) -> Response:
    visit.services.conversations.delete(visit.caller, conversation_id)
    return visit.redirect(entry.path, "The conversation is deleted.")


def _back_to(visit: Visit, conversation_id: str, flash: str = "") -> Response:
    return visit.redirect(f"{entry.path}/{visit.show.segment(conversation_id)}", flash)


def _stages_now(visit: Visit, messages: Sequence[Message]) -> dict[str, Stage]:
    """A message keeps its proposal as it was when it was offered."""
    offers = (each.workings.pending_action for each in messages if each.workings)
    ids = {offer.action_id for offer in offers if offer}
    return {id_: visit.services.proposals.get(visit.caller, id_).status for id_ in ids}


def _order_of_guest(visit: Visit, thread: InboxThread) -> list[Order]:
    order_id = thread.ticket and thread.ticket.order_id
    return [visit.services.orders.get(visit.caller, order_id)] if order_id else []
