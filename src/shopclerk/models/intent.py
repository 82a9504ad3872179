"""What a customer's message asks for."""

from enum import StrEnum

from shopclerk.models.value import Value


class Intent(StrEnum):
    """The coarse kinds that the API reports."""

    ORDER_STATUS = "order_status"
    CANCEL_ORDER = "cancel_order"
    CHANGE_ORDER = "change_order"
    RETURN_OR_REFUND = "return_or_refund"
    REFUND_STATUS = "refund_status"
    COMPLAINT = "complaint"
    TICKET_STATUS = "ticket_status"
    HUMAN = "human"
    QUESTION = "question"
    PROFILE = "profile"
    SMALL_TALK = "small_talk"
    OUT_OF_SCOPE = "out_of_scope"
    UNCLEAR = "unclear"


class Topic(StrEnum):
    """The finer kinds that the router tells apart. Each is one way to answer."""

    intent: Intent

    def __new__(cls, value: str, intent: Intent) -> "Topic":
        topic = str.__new__(cls, value)
        topic._value_ = value
        topic.intent = intent
        return topic

    TRACK_ORDER = "track_order", Intent.ORDER_STATUS
    LIST_ORDERS = "list_orders", Intent.ORDER_STATUS
    ORDER_DETAILS = "order_details", Intent.ORDER_STATUS
    CANCEL_ORDER = "cancel_order", Intent.CANCEL_ORDER
    CHANGE_ORDER = "change_order", Intent.CHANGE_ORDER
    CHANGE_ADDRESS = "change_address", Intent.CHANGE_ORDER
    CHANGE_DEFAULT_ADDRESS = "change_default_address", Intent.CHANGE_ORDER
    CHANGE_ITEMS = "change_items", Intent.CHANGE_ORDER
    CHANGE_PAYMENT = "change_payment", Intent.CHANGE_ORDER
    RETURN_ITEMS = "return_items", Intent.RETURN_OR_REFUND
    EXCHANGE_ITEMS = "exchange_items", Intent.RETURN_OR_REFUND
    RETURN_ELIGIBILITY = "return_eligibility", Intent.RETURN_OR_REFUND
    REFUND_STATUS = "refund_status", Intent.REFUND_STATUS
    COMPLAINT = "complaint", Intent.COMPLAINT
    TICKET_STATUS = "ticket_status", Intent.TICKET_STATUS
    HUMAN = "human", Intent.HUMAN
    POLICY = "policy", Intent.QUESTION
    PRODUCT = "product", Intent.QUESTION
    ACCOUNT_DETAILS = "account_details", Intent.PROFILE
    STATE_PREFERENCE = "state_preference", Intent.PROFILE
    RECALL_PROFILE = "recall_profile", Intent.PROFILE
    FORGET_PROFILE = "forget_profile", Intent.PROFILE
    GREETING = "greeting", Intent.SMALL_TALK
    THANKS = "thanks", Intent.SMALL_TALK
    GOODBYE = "goodbye", Intent.SMALL_TALK
    ABOUT_AGENT = "about_agent", Intent.SMALL_TALK
    NEVER_MIND = "never_mind", Intent.SMALL_TALK
    OUT_OF_SCOPE = "out_of_scope", Intent.OUT_OF_SCOPE
    UNCLEAR = "unclear", Intent.UNCLEAR


class Route(Value):
    """The router's reading of one message, taken alone."""

    topic: Topic
    confidence: float
    """The probability of the topic's intent, from 0 to 1."""
    choices: tuple[Topic, ...] = ()
    """When the topic is `UNCLEAR`: up to three that were likeliest, to offer the customer."""
    language: str | None = None
    """`None` when the text does not show it, as with "ok" or a bare order number."""
    plain: bool = False
    """One calm request, read with confidence: a model would add nothing."""
