"""Conversations, their messages, and where the dialogue stands between turns."""

from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, StringConstraints

from shopclerk.models.intent import Intent, Topic
from shopclerk.models.knowledge import Passage
from shopclerk.models.masking.passwords import mask_passwords
from shopclerk.models.masking.secrets import mask_address
from shopclerk.models.proposals import Proposal
from shopclerk.models.rules import Rule
from shopclerk.models.shop import Address
from shopclerk.models.value import Moment, Value

MAX_MESSAGE_LENGTH = 8000


def _legible(text: str) -> str:
    text = text.replace("\x00", "").strip()
    if not any(character.isprintable() and not character.isspace() for character in text):
        raise ValueError("the message is blank")
    return text


MessageText = Annotated[
    str, StringConstraints(max_length=MAX_MESSAGE_LENGTH), AfterValidator(_legible)
]


class IncomingMessage(Value):
    """What a customer sends in one turn."""

    message: MessageText
    address: Annotated[Address, AfterValidator(mask_address)] | None = Field(
        default=None, description="A filled-in address form."
    )
    language: str | None = Field(
        default=None, max_length=35, description="Used until the customer's own words show one."
    )


class Step(Value):
    """One tool call. A failed one has `error` and `message` as its result."""

    name: str
    arguments: dict[str, Any]
    result: dict[str, Any]

    @property
    def failed(self) -> bool:
        return "error" in self.result


class Mode(StrEnum):
    """Who answered a message."""

    BUILTIN = "builtin"
    MODEL = "model"
    HUMAN = "human"


class ReplyDetails(Value):
    """How a reply came about, and what goes with its text."""

    intent: Intent
    mode: Mode = Mode.BUILTIN
    used_tools: tuple[Step, ...] = ()
    sources: tuple[Passage, ...] = ()
    pending_action: Proposal | None = None
    choices: tuple[str, ...] = Field(default=(), description="Answers to offer as buttons.")
    form: Literal["address"] | None = Field(default=None, description="A form to offer.")
    refusal: Rule | None = Field(default=None, description="The rule that stood in the way.")


class Answer(ReplyDetails):
    code: int = 200
    message: Literal["success", "fallback"] = "success"
    reply: str = Field(description="Empty while staff hold the conversation.")
    message_id: int | None = Field(description="The stored reply's.")
    conversation_id: str
    language: str
    escalated: bool = Field(description="Staff have been called, or hold the conversation.")


Speaker = Literal["user", "assistant", "staff"]
Rating = Literal["up", "down"]


class Message(Value):
    id: int
    role: Speaker
    text: str
    author: str | None = None
    """Who of the staff wrote it."""
    rating: Rating | None = None
    created_at: Moment
    workings: ReplyDetails | None = None

    @property
    def text_for_model(self) -> str:
        """Staff may give a customer a password, which is kept for the customer alone."""
        return mask_passwords(self.text) if self.role == "staff" else self.text


class PendingQuestion(Value):
    """What the built-in responder asked last."""

    slot: str
    text: str
    options: dict[str, str] = {}
    """Each choice's label, with the value that it gives the slot."""
    form: Literal["address"] | None = None
    is_repeated: bool = False
    """It was asked the turn before as well, so it is not asked again."""


class Task(Value):
    """A request that takes more than one turn."""

    topic: Topic
    said: tuple[str, ...] = ()
    """The customer's earlier messages in it, oldest first."""
    slots: dict[str, Any] = {}
    question: PendingQuestion | None = None


class Dialogue(Value):
    """What the built-in responder remembers between turns."""

    language: str | None = None
    order_id: str | None = None
    """What "it" refers to."""
    task: Task | None = None
    proposal_id: str | None = None
    """The latest proposal that the customer has not answered here."""
    previewed: bool = False
    """The last reply ended with that proposal's preview, so a plain yes can only mean it."""
    needs_clear_yes: bool = False
    """A mere "ok" brings the preview back."""
    later: tuple[str, ...] = ()
    """The customer's other requests, in their own words, which come up once this one is settled."""
    misses: int = 0
    """Replies in a row that did not help."""
    refusal: Rule | None = None
    """The rule by which the last reply refused something on that order."""
    has_signed_off: bool = False
    """Since staff last wrote, the customer has said no more than thanks or goodbye."""
    inquiry: dict[str, Any] | None = None
    """The analyst's last question and open suggestion."""

    @property
    def question(self) -> PendingQuestion | None:
        return self.task.question if self.task else None

    def at_rest(self) -> "Dialogue":
        """With nothing pending, so that a yes to staff cannot confirm an older proposal."""
        return Dialogue(language=self.language, order_id=self.order_id)


class ConversationOutcome(StrEnum):
    """What is known of how a conversation went. Silence is none of these."""

    SOLVED = "solved"
    """The customer's last word was thanks, a thumb up, or a yes that took effect."""
    UNSOLVED = "unsolved"
    """It was a thumb down."""
    HANDED_OFF = "handed_off"
    """Staff were needed. This stays, whatever follows."""


class IdempotentRequest(Value):
    """A request that its client may send again."""

    key: str
    digest: str
    """Of what was asked, so that a key is not taken for another request's."""


class TurnRecord(Value):
    """One turn, ready to be stored."""

    said: str
    reply: str
    workings: ReplyDetails
    dialogue: Dialogue
    follows: int = 0
    """The id of the last message that the reply was written in knowledge of."""
    fell_back: bool = False
    outcome: ConversationOutcome | None = None
    is_unanswered: bool = False
    """It was a question that no document answers."""
    reports_a_change: bool = False
    """The reply is stored even if staff have taken over meanwhile."""
    message_jobs: tuple[str, ...] = ()
    """The kinds of job to run on the customer's message."""
    conversation_jobs: tuple[str, ...] = ()


class Conversation(Value):
    id: str
    owner: str
    title: str = ""
    summary: str = ""
    summarised_through: int = 0
    """The id of the last message that the summary covers."""
    dialogue: Dialogue = Dialogue()
    intent: Intent | None = None
    """The first real request's, or failing that whatever was said."""
    outcome: ConversationOutcome | None = None
    seen_through: int = 0
    """The id of the last message from staff that has reached the customer."""
    started_at: Moment
    updated_at: Moment

    def ending(self, outcome: ConversationOutcome | None) -> "Conversation":
        return self if self.outcome is ConversationOutcome.HANDED_OFF else self.but(outcome=outcome)
