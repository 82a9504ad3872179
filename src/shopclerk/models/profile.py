"""What Shopclerk remembers about a customer between conversations."""

from enum import StrEnum

from pydantic import computed_field

from shopclerk.models.value import Moment, Value


class Heading(StrEnum):
    DELIVERY = "delivery"
    BUYING_HABITS = "buying_habits"
    COMMUNICATION_STYLE = "communication_style"
    PERSONAL_DETAILS = "personal_details"
    COMPLAINT_HISTORY = "complaint_history"
    OTHER = "other"


class FactKey(StrEnum):
    """The fixed set of things worth remembering. A newer value of a key replaces the older."""

    heading: Heading

    def __new__(cls, value: str, heading: Heading) -> "FactKey":
        key = str.__new__(cls, value)
        key._value_ = value
        key.heading = heading
        return key

    CARRIER = "carrier", Heading.DELIVERY
    DELIVERY_TIME = "delivery_time", Heading.DELIVERY
    DELIVERY_PLACE = "delivery_place", Heading.DELIVERY
    CLOTHING_SIZE = "clothing_size", Heading.BUYING_HABITS
    SHOE_SIZE = "shoe_size", Heading.BUYING_HABITS
    PAYMENT_METHOD = "payment_method", Heading.BUYING_HABITS
    INTERESTS = "interests", Heading.BUYING_HABITS
    LANGUAGE = "language", Heading.COMMUNICATION_STYLE
    ANSWER_LENGTH = "answer_length", Heading.COMMUNICATION_STYLE
    CONTACT_CHANNEL = "contact_channel", Heading.COMMUNICATION_STYLE
    NAME = "name", Heading.PERSONAL_DETAILS
    CITY = "city", Heading.PERSONAL_DETAILS
    HOUSEHOLD = "household", Heading.PERSONAL_DETAILS
    PAST_PROBLEM = "past_problem", Heading.COMPLAINT_HISTORY
    SPECIAL_NEEDS = "special_needs", Heading.OTHER
    PACKAGING = "packaging", Heading.OTHER


class Statement(Value):
    """What one message says about one key. No value means that the old one is withdrawn."""

    key: FactKey
    value: str | None
    quote: str
    withdraws: str | None = None
    """The value that is given up. Any other stays."""


class Fact(Value):
    key: FactKey
    value: str
    quote: str
    message_id: int
    updated_at: Moment

    @computed_field  # type: ignore[prop-decorator]
    @property
    def heading(self) -> Heading:
        return self.key.heading


class Profile(Value):
    facts: tuple[Fact, ...] = ()

    def get(self, key: FactKey) -> str | None:
        return next((fact.value for fact in self.facts if fact.key is key), None)
