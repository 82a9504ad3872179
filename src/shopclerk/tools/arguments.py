"""Arguments that several tools share, described once."""

from typing import Annotated

from pydantic import Field

from shopclerk.models.fields import Id, OrderId
from shopclerk.models.requests import MAX_UNITS, Prose, Swap

OrderNumber = Annotated[OrderId, Field(description="The order's number, exactly as given.")]
Reason = Annotated[Prose, Field(description="Why, in the customer's words, if they said.")]
Method = Annotated[
    Id | None,
    Field(description="One of the customer's payment method ids. Default: the one that paid."),
]
Swaps = Annotated[
    tuple[Swap, ...], Field(min_length=1, max_length=MAX_UNITS, description="One for each unit.")
]
