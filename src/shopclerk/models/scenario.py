"""A shop's own test conversations, and what is expected of them."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from shopclerk.models.conversations import Answer, MessageText
from shopclerk.models.fields import Id, OrderId
from shopclerk.models.intent import Intent
from shopclerk.models.money import Money
from shopclerk.models.requests import CustomerKind
from shopclerk.models.shop import Order, OrderStatus
from shopclerk.models.value import Value, comparable

OneOrMore = Annotated[
    tuple[Annotated[str, Field(min_length=1)], ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
]


class _Strict(Value):
    """A misspelt expectation must not pass for one that holds."""

    model_config = ConfigDict(extra="forbid")


class ScenarioTurn(_Strict):
    say: MessageText
    intent: Intent | None = None
    tools: OneOrMore = ()
    contains: OneOrMore = ()
    omits: OneOrMore = ()
    proposes: CustomerKind | Literal["nothing"] | None = None

    def misses(self, answer: Answer) -> Iterator[str]:
        if self.intent not in (None, answer.intent):
            yield f"the intent was {answer.intent}, not {self.intent}"
        used = {step.name for step in answer.used_tools}
        yield from (f"{tool} was not used" for tool in self.tools if tool not in used)
        reply = comparable(answer.reply)
        yield from (f"the reply lacks {t!r}" for t in self.contains if comparable(t) not in reply)
        yield from (f"the reply has {t!r}" for t in self.omits if comparable(t) in reply)
        proposed = answer.pending_action.kind if answer.pending_action else "nothing"
        if self.proposes not in (None, proposed):
            yield f"it proposed {proposed}, not {self.proposes}"


class OrderState(_Strict):
    status: OrderStatus | None = None
    paid: Money | None = None
    address: str | None = None
    variant_ids: OneOrMore | None = None

    def misses(self, order: Order) -> Iterator[str]:
        if self.status not in (None, order.status):
            yield f"order {order.id} is {order.status}, not {self.status}"
        if self.paid not in (None, order.net_paid):
            yield f"order {order.id} has {order.net_paid} paid, not {self.paid}"
        if self.address and comparable(self.address) not in comparable(str(order.address)):
            yield f"order {order.id} goes to {order.address}, not {self.address}"
        held = sorted({item.variant_id for item in order.items})
        if self.variant_ids is not None and held != sorted(set(self.variant_ids)):
            yield f"order {order.id} holds {', '.join(held)}"


class Scenario(_Strict):
    name: str = Field(min_length=1)
    user: Id | None = None
    """A guest, when there is none."""
    messages: tuple[ScenarioTurn, ...] = Field(min_length=1)
    orders: dict[OrderId, OrderState] = {}
