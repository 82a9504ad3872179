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
from shopclerk.services.demo.customers import Purchase
from shopclerk.services.demo.script import Story, script
from shopclerk.text.translator import Translator

DAYS_TO_RESOLVE = 6


@dataclass
class DemoConversation:
    id: str
    caller: Caller
    translator: Translator
    purchase: Purchase | None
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
    episode: DemoConversation, story: Story, ticket_id: str, random: Random, now: datetime
) -> None:
    """Opens a ticket, with a hand-off if the story has a cause. Staff answer all but the newest."""
    trouble, purchase = script().matters[str(story.new_ticket)], episode.purchase
    said, guest_email = episode.messages[-2].text, f"guest{random.randrange(10_000)}@example.com"
    age, colleague = now - episode.now, random.choice(script().staff)
    is_waiting = story.status is HandOffStatus.WAITING if story.cause else age.days < 1
    is_over = story.status is HandOffStatus.RESOLVED if story.cause else age.days >= DAYS_TO_RESOLVE
    ticket = Ticket(
        id=ticket_id,
        customer_id=episode.caller.customer_id,
        email=purchase.shopper.customer.email if purchase else guest_email,
        order_id=purchase.order.id if purchase else None,
        conversation_id=episode.id,
        subject=said,
        topic=trouble.topic,
        priority=trouble.priority,
        status=TicketStatus.RESOLVED if is_over else TicketStatus.IN_PROGRESS,
        assignee=colleague,
        language=episode.translator.language,
        created_at=episode.now,
        timeline=(TicketEvent(time=episode.now, author=episode.caller.name, text=said),),
    )
    if not is_waiting:
        answer = trouble.answer[episode.translator.language]
        wait = min(timedelta(minutes=random.lognormvariate(2.2, 0.9)), age / 2)
        event = TicketEvent(time=episode.now + wait, author=f"staff:{colleague}", text=answer)
        ticket = ticket.but(timeline=(*ticket.timeline, event))
        if story.cause:
            episode.add("staff", answer, wait.total_seconds(), author=colleague)
    episode.ticket = ticket
    if story.cause:
        who = f"{purchase.shopper.customer.name if purchase else 'A guest'}, {ticket.email}"
        episode.outcome = ConversationOutcome.HANDED_OFF
        episode.hand_off = HandOff(
            id=f"hand_{random.getrandbits(96):024x}",
            conversation_id=episode.id,
            status=story.status,
            cause=story.cause,
            ticket_id=ticket.id,
            order_id=ticket.order_id,
            claimed_by=None if is_waiting else colleague,
            briefing=Briefing(
                conversation_id=episode.id, who=who, wants=said, order=ticket.order_id
            ),
            created_at=ticket.created_at,
            answered_at=None if is_waiting else episode.now,
            since=episode.now,
        )
