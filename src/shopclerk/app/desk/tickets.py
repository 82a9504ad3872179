"""The list of tickets, and a ticket's page."""

from functools import partial
from typing import Literal

from fastapi import APIRouter
from fastapi.responses import Response

from shopclerk.app.desk.paging import PageNumber, Search, paged
from shopclerk.app.desk.reply_form import TheWritten
from shopclerk.app.desk.visit import NavigationEntry, TheForm, TheVisit, Visit
from shopclerk.models.fields import Id
from shopclerk.models.tickets import (
    Priority,
    Ticket,
    TicketChange,
    TicketFilter,
    TicketStatus,
    TicketTopic,
)
from shopclerk.models.value import new_id

UNRESOLVED = (TicketStatus.OPEN, TicketStatus.IN_PROGRESS)
VIEWS = {
    "unresolved": UNRESOLVED,
    "new": (TicketStatus.OPEN,),
    "resolved": (TicketStatus.RESOLVED,),
    "all": (),
}
PROPERTIES = ("status", "priority", "topic", "assignee")


def _count(visit: Visit, view: str = "new") -> int:
    return visit.services.tickets.count(visit.caller, TicketFilter(statuses=VIEWS[view]))


router = APIRouter(prefix="/tickets")
entry = NavigationEntry("Tickets", "/staff/tickets", icon="ticket", count=_count)


@router.get("")
def tickets(
    visit: TheVisit,
    view: Literal["unresolved", "new", "resolved", "all"] = "unresolved",
    q: Search = "",
    priority: Priority | Literal[""] = "",
    assignee: Search = "",
    page: PageNumber = 1,
) -> Response:
    wanted = TicketFilter(
        statuses=VIEWS[view], priority=priority or None, assignee=assignee or None, search=q
    )
    return visit.render(
        "tickets.html",
        view=view,
        wanted=wanted,
        counts={each: _count(visit, each) for each in ("unresolved", "new")},
        tickets=paged(partial(visit.services.tickets.find, visit.caller, wanted), page),
        priorities=Priority,
        assignees=_assignees(visit, assignee),
    )


@router.get("/{ticket_id}")
def ticket_page(visit: TheVisit, ticket_id: Id) -> Response:
    ticket = visit.services.tickets.get(visit.caller, ticket_id)
    return visit.render(
        "ticket.html",
        ticket=ticket,
        draft_id=new_id("draft"),
        customer=visit.customer(ticket.customer_id),
        choices={"status": TicketStatus, "priority": Priority, "topic": TicketTopic},
        assignees=_assignees(visit, ticket.assignee),
    )


@router.post("/{ticket_id}")
def change(visit: TheVisit, ticket_id: Id, form: TheForm) -> Response:
    """Only what was changed in the form is saved, so a colleague's other changes stay."""
    changed = {
        name: form.get(name) for name in PROPERTIES if form.get(name) != form.get(f"was_{name}")
    }
    staff_replies = visit.services.staff_replies
    ticket = staff_replies.update_ticket(
        visit.caller, ticket_id, TicketChange.model_validate(changed)
    )
    return _back_to(visit, ticket, "Saved.")


@router.post("/{ticket_id}/answer")
def answer(visit: TheVisit, ticket_id: Id, written: TheWritten) -> Response:
    ticket = visit.services.staff_replies.answer_ticket(
        visit.caller, ticket_id, written.text, written.key
    )
    if visit.services.outbox.sends_mail:
        return _back_to(visit, ticket, f"The e-mail to {ticket.email} is queued.")
    unsent = "Added to the timeline. With no mail server, the e-mail stays in the outbox."
    return _back_to(visit, ticket, unsent)


@router.post("/{ticket_id}/note")
def note(visit: TheVisit, ticket_id: Id, written: TheWritten) -> Response:
    ticket = visit.services.staff_replies.update_ticket(
        visit.caller, ticket_id, TicketChange(note=written.text), written.key
    )
    return _back_to(visit, ticket, "Added to the timeline.")


def _back_to(visit: Visit, ticket: Ticket, flash: str) -> Response:
    return visit.redirect(f"{entry.path}/{ticket.id}", flash)


def _assignees(visit: Visit, present: str | None) -> list[str]:
    """The present one may be a key, or an account that has since been disabled."""
    active = [
        account.name for account in visit.services.staff.list_all() if not account.disabled_at
    ]
    return list(dict.fromkeys(filter(None, [*active, present])))
