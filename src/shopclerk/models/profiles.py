"""What Shopclerk remembers about a customer between conversations."""

import re
from enum import StrEnum

from pydantic import Field, computed_field

from shopclerk.data import in_any_language
from shopclerk.models.value import Moment, Value, comparable

MAX_VALUE_LENGTH = 120
MIN_QUOTE_LENGTH = 2
MAX_QUOTE_LENGTH = 300
# A masked card, a run of digits as long as a one-time code, or a word for a password.
SECRET = re.compile(
    "|".join([r"[•\x00]|\d(?:[ -]?\d){5}", *in_any_language("secrets", "never_remembered")]), re.I
)


class ProfileSection(StrEnum):
    DELIVERY = "delivery"
    BUYING_HABITS = "buying_habits"
    COMMUNICATION_STYLE = "communication_style"
    PERSONAL_DETAILS = "personal_details"
    COMPLAINT_HISTORY = "complaint_history"
    OTHER = "other"


class FactKey(StrEnum):
    """The fixed set of things worth remembering. A newer value of a key replaces the older."""

    heading: ProfileSection

    def __new__(cls, value: str, heading: ProfileSection) -> "FactKey":
        key = str.__new__(cls, value)
        key._value_ = value
        key.heading = heading
        return key

    CARRIER = "carrier", ProfileSection.DELIVERY
    DELIVERY_TIME = "delivery_time", ProfileSection.DELIVERY
    DELIVERY_PLACE = "delivery_place", ProfileSection.DELIVERY
    CLOTHING_SIZE = "clothing_size", ProfileSection.BUYING_HABITS
    SHOE_SIZE = "shoe_size", ProfileSection.BUYING_HABITS
    PAYMENT_METHOD = "payment_method", ProfileSection.BUYING_HABITS
    INTERESTS = "interests", ProfileSection.BUYING_HABITS
    OFTEN_BUYS = "often_buys", ProfileSection.BUYING_HABITS
    LANGUAGE = "language", ProfileSection.COMMUNICATION_STYLE
    ANSWER_LENGTH = "answer_length", ProfileSection.COMMUNICATION_STYLE
    CONTACT_CHANNEL = "contact_channel", ProfileSection.COMMUNICATION_STYLE
    NAME = "name", ProfileSection.PERSONAL_DETAILS
    CITY = "city", ProfileSection.PERSONAL_DETAILS
    HOUSEHOLD = "household", ProfileSection.PERSONAL_DETAILS
    PAST_PROBLEM = "past_problem", ProfileSection.COMPLAINT_HISTORY
    SPECIAL_NEEDS = "special_needs", ProfileSection.OTHER
    PACKAGING = "packaging", ProfileSection.OTHER

    @property
    def is_worked_out(self) -> bool:
        """From the customer's orders or tickets, and never from what they say."""
        return self in (FactKey.OFTEN_BUYS, FactKey.PAST_PROBLEM)

    @property
    def holds_several(self) -> bool:
        return self is FactKey.INTERESTS


class Statement(Value):
    """What one message says about one key. No value means that the old one is withdrawn."""

    key: FactKey
    value: str | None
    quote: str
    withdraws: str | None = None
    """The value that is given up. Any other stays."""

    def may_be_kept(self, message: str) -> bool:
        """Only what is short, is no secret, and is backed by words that the message holds."""
        value, quote = self.value or "", self.quote
        return (
            not self.key.is_worked_out
            and len(value) <= MAX_VALUE_LENGTH
            and MIN_QUOTE_LENGTH <= len(quote) <= MAX_QUOTE_LENGTH
            and comparable(quote) in comparable(message)
            and not SECRET.search(f"{value} {quote}")
        )


class Fact(Value):
    key: FactKey
    value: str
    quote: str = Field(default="", description="The customer's own words.")
    message_id: int | None = Field(default=None, description="The message that they are from.")
    updated_at: Moment | None = None
    cites: tuple[str, ...] = Field(
        default=(), description="Or else the orders or tickets behind it."
    )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def heading(self) -> ProfileSection:
        return self.key.heading


class Profile(Value):
    enabled: bool = True
    facts: tuple[Fact, ...] = ()

    def get(self, key: FactKey) -> str | None:
        return next((fact.value for fact in self.facts if fact.key is key), None)
