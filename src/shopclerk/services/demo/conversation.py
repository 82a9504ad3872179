"""One made-up conversation, and the staff's part in it."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random

from shopclerk.models.caller import Caller
from shopclerk.models.conversations import (
    Conversation,
    ConversationOutcome,
    Dialogue,
    Message,
    Speaker,
)
from shopclerk.models.hand_offs import Briefing, HandOff, HandOffStatus
from shopclerk.models.intent import Intent
from shopclerk.models.tickets import Ticket, TicketEvent, TicketStatus
from shopclerk.services.demo.customers import DemoPurchase
from shopclerk.services.demo.script import ScriptedConversation, script
from shopclerk.text.translator import Translator

DAYS_TO_RESOLVE = 6


@dataclass
class DemoConversation:
    id: str
    caller: Caller
    translator: Translator
    purchase: DemoPurchase | None
    now: datetime
    messages: list[Message] = field(default_factory=list)
    outcome: ConversationOutcome | None = None
    ticket: Ticket | None = None
    hand_off: HandOff | None = None
    is_unanswered: bool = False

    def add(self, role: Speaker, text: str, seconds: float, **details: object) -> None:
        self.now += timedelta(seconds=seconds)
        self.messages.append(
            Message(id=0, role=role, text=text, created_at=self.now).but(**details)
        )

    @property
    def conversation(self) -> Conversation:
        intents = [message.workings.intent for message in self.messages if message.workings]
        return Conversation(
            id=self.id,
            owner=self.caller.owner,
            title=self.messages[0].text,
            dialogue=Dialogue(language=self.translator.language),
            intent=next((each for each in intents if each is not Intent.SMALL_TALK), intents[0]),
            outcome=self.outcome,
            started_at=self.messages[0].created_at,
            updated_at=self.now,
        )


def take_to_staff(
    demo: DemoConversation,
    scripted: ScriptedConversation,
    ticket_id: str,
    random: Random,
    now: datetime,
) -> None:
    """Opens a ticket, with a hand-off if there is a cause. Staff answer all but the newest."""
    trouble, purchase = script().tickets[str(scripted.ticket)], demo.purchase
    said, guest_email = demo.messages[-2].text, f"guest{random.randrange(10_000)}@example.com"
    age, colleague = now - demo.now, random.choice(script().staff)
    is_waiting = scripted.status is HandOffStatus.WAITING if scripted.cause else age.days < 1
    is_over = (
        scripted.status is HandOffStatus.RESOLVED if scripted.cause else age.days >= DAYS_TO_RESOLVE
    )
    ticket = Ticket(
        id=ticket_id,
        customer_id=demo.caller.customer_id,
        email=purchase.shopper.customer.email if purchase else guest_email,
        order_id=purchase.order.id if purchase else None,
        conversation_id=demo.id,
        subject=said,
        topic=trouble.topic,
        priority=trouble.priority,
        status=TicketStatus.RESOLVED if is_over else TicketStatus.IN_PROGRESS,
        assignee=colleague,
        language=demo.translator.language,
        created_at=demo.now,
        timeline=(TicketEvent(time=demo.now, author=demo.caller.name, text=said),),
    )
    if not is_waiting:
        answer = trouble.answer[demo.translator.language]
        wait = min(timedelta(minutes=random.lognormvariate(2.2, 0.9)), age / 2)
        event = TicketEvent(time=demo.now + wait, author=f"staff:{colleague}", text=answer)
        ticket = ticket.but(timeline=(*ticket.timeline, event))
        if scripted.cause:
            demo.add("staff", answer, wait.total_seconds(), author=colleague)
    demo.ticket = ticket
    if scripted.cause:
        who = f"{purchase.shopper.customer.name if purchase else 'A guest'}, {ticket.email}"
        demo.outcome = ConversationOutcome.HANDED_OFF
        demo.hand_off = HandOff(
            id=f"hand_{random.getrandbits(96):024x}",
            conversation_id=demo.id,
            status=scripted.status,
            cause=scripted.cause,
            ticket_id=ticket.id,
            order_id=ticket.order_id,
            claimed_by=None if is_waiting else colleague,
            briefing=Briefing(conversation_id=demo.id, who=who, wants=said, order=ticket.order_id),
            created_at=ticket.created_at,
            answered_at=None if is_waiting else demo.now,
            since=demo.now,
        )
