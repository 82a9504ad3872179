"""What each kind of action decides for itself. Its fixed facts are on its request class."""

from abc import abstractmethod
from typing import Protocol, TypeVar

from shopclerk.models.actions import Action, Plan, Stage
from shopclerk.models.requests import BaseRequest
from shopclerk.services.actions.context import RuleContext

C = TypeVar("C", bound=RuleContext, contravariant=True)
R = TypeVar("R", bound=BaseRequest)


class ActionKind(Protocol[C, R]):
    """The rules of one kind. One that is about an order gets an `OrderContext`. None writes."""

    @abstractmethod
    def check(self, context: C) -> None:
        """Refuses what no details could make possible, so that nobody is asked for them."""

    @abstractmethod
    def plan(self, context: C, request: R) -> Plan:
        """The goods, address and money. `planning.plan` adds the currency, holds and stages."""

    def stages(self, context: C) -> tuple[Stage, ...]:
        """What it goes through once it is confirmed and approved."""
        return (Stage.REQUESTED,)

    def details(self, request: R) -> list[str]:
        """Lines for the preview and the e-mails, after the plan's goods, address and money."""
        return []

    def conditions(self, action: Action) -> list[str]:
        """Sentences that end the preview, as keys of the catalogue's `[condition]` table."""
        return []

    def as_confirmed(self, context: C, request: R, plan: Plan) -> R:
        """What to plan again when staff approve, given the plan that the customer confirmed."""
        return request
