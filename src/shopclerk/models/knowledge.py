"""The shop's documents, as a search returns them."""

from pydantic import Field

from shopclerk.models.value import Value


class Passage(Value):
    source: str = Field(description="The document's name. It ends in the file's name.")
    title: str = Field(description="The headings above the passage.")
    text: str
    score: float = Field(description="Higher is more relevant.")
