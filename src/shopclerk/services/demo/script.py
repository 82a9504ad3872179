"""The shape of `data/demo/past.toml`, from which the demo's last month is drawn."""

import tomllib
from functools import cache

from shopclerk.data import DATA
from shopclerk.models.hand_offs import HandOffCause, HandOffStatus
from shopclerk.models.intent import Intent
from shopclerk.models.shop import Address, OrderStatus
from shopclerk.models.tickets import Priority, TicketTopic
from shopclerk.models.value import Value


class ScriptedCustomers(Value):
    customers: list[str]
    address: Address


class ScriptedReturn(Value):
    variant_id: str
    reason: str


class ScriptedTurn(Value):
    intent: Intent = Intent.QUESTION
    order_was: OrderStatus | None = None
    said: dict[str, list[str]]
    reply: dict[str, str] = {}
    sentence: str | None = None
    section: tuple[str, int] | None = None

    @property
    def is_unanswered(self) -> bool:
        return not (self.reply or self.sentence or self.section)


class ScriptedTicket(Value):
    topic: TicketTopic
    priority: Priority = Priority.NORMAL
    answer: dict[str, str]


class ScriptedConversation(Value):
    talk: list[str]
    times: int = 1
    order: OrderStatus | None = None
    after: tuple[float, float] = (0, 0)
    ending: str = "helped"
    ticket: str | None = None
    cause: HandOffCause | None = None
    status: HandOffStatus = HandOffStatus.RESOLVED
    minutes_ago: int | None = None
    language: str | None = None


class DemoScript(Value):
    staff: list[str]
    carriers: list[str]
    never_bought: list[str]
    orders: dict[OrderStatus, int]
    returns: list[ScriptedReturn]
    endings: dict[str, dict[str, int]]
    stories: list[ScriptedConversation]
    languages: dict[str, ScriptedCustomers]
    exchanges: dict[str, ScriptedTurn]
    tickets: dict[str, ScriptedTicket]


@cache
def script() -> DemoScript:
    return DemoScript.model_validate(
        tomllib.loads((DATA / "demo" / "past.toml").read_text("utf-8"))
    )
