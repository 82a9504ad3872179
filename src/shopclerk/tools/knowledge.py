"""Tools that search the shop's policies and help pages."""

from typing import Annotated

from pydantic import Field

from shopclerk.models.conversations import MAX_MESSAGE_LENGTH
from shopclerk.models.knowledge import Passage
from shopclerk.models.value import Value
from shopclerk.tools.definition import Call, tool


class Passages(Value):
    passages: tuple[Passage, ...]


@tool(about_a_customer=False)
def search_knowledge_base(
    call: Call,
    query: Annotated[
        str, Field(max_length=MAX_MESSAGE_LENGTH, description="A question, in any language.")
    ],
    k: Annotated[int, Field(ge=1, le=20, description="The most passages to return.")] = 3,
) -> Passages:
    """Passages from the shop's policies and help pages. None means that they do not say."""
    found = call.services.knowledge.search(call.masked(query), k, call.language)
    return Passages(passages=tuple(found))
