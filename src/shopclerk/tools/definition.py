"""What a tool is. The model's tools and the MCP tools are both derived from this."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from pydantic import ConfigDict, ValidationError, create_model

from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput, ShopclerkError, describe_problems
from shopclerk.models.masking.secrets import mask_secrets
from shopclerk.models.rules import Refused
from shopclerk.models.value import Value
from shopclerk.services.container import Services
from shopclerk.text.translator import Translator

P = ParamSpec("P")
R = TypeVar("R", bound=Value, covariant=True)

EVERYONE = tuple(Role)
SIGNED_IN = (Role.CUSTOMER, Role.SHOP, Role.STAFF)
STAFF = (Role.STAFF,)


@dataclass(frozen=True)
class Call:
    """All that a tool knows besides its arguments. No model can influence any of it."""

    services: Services
    caller: Caller
    language: str | None = None
    conversation_id: str | None = None

    @property
    def translator(self) -> Translator:
        return Translator(self.services.config.shop, self.language)

    def masked(self, text: str) -> str:
        """Without cards and passwords. The caller's own order and tracking numbers stay."""
        orders = self.services.orders
        return mask_secrets(text, lambda number: bool(orders.recognise(self.caller, [number])))

    def failure(self, error: ShopclerkError) -> dict[str, str]:
        """The result of a call that was refused."""
        rule = {"rule": str(error.rule)} if isinstance(error, Refused) else {}
        return {"error": error.code, **rule, "message": self.translator.explain(error)}


@dataclass(frozen=True)
class Tool(Generic[P, R]):
    """A function that a model or an MCP client can call, and who may call it."""

    function: Callable[Concatenate[Call, P], R]
    roles: tuple[Role, ...]
    writes: bool
    about_a_customer: bool
    """A key may say which customer, with `user_id`."""

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join(str(self.function.__doc__).split())

    @cached_property
    def signature(self) -> inspect.Signature:
        """Without the leading `Call`."""
        signature = inspect.signature(self.function)
        return signature.replace(parameters=list(signature.parameters.values())[1:])

    @cached_property
    def arguments(self) -> type[Value]:
        fields: dict[str, Any] = {
            name: (each.annotation, ... if each.default is each.empty else each.default)
            for name, each in self.signature.parameters.items()
        }
        return create_model(self.name, __base__=_Arguments, **fields)

    def run(self, call: Call, arguments: Mapping[str, Any]) -> R:
        call.caller.require(*self.roles)
        # Models often send null for an argument that they mean to leave out.
        given = {name: value for name, value in arguments.items() if value not in (None, "")}
        try:
            parsed = self.arguments.model_validate(given)
        except ValidationError as error:
            raise BadInput("; ".join(describe_problems(error.errors()))) from None
        function: Callable[..., R] = self.function
        return function(call, **dict(parsed))


class _Arguments(Value):
    model_config = ConfigDict(extra="forbid")


AnyTool = Tool[..., Value]


def tool(
    *, roles: tuple[Role, ...] = EVERYONE, writes: bool = False, about_a_customer: bool = True
) -> Callable[[Callable[Concatenate[Call, P], R]], Tool[P, R]]:
    """The function's docstring is the description that models and MCP clients read."""
    return lambda function: Tool(function, roles, writes, about_a_customer)
