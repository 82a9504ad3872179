"""The shop's documents, and the passages that they are split into."""

from typing import NamedTuple

from pydantic import Field

from shopclerk.models.value import Moment, Value

TITLE_SEPARATOR = " › "


class Passage(Value):
    source: str = Field(description="The document's name. It ends in the file's name.")
    title: str = Field(description="The headings above the passage.")
    text: str
    score: float = Field(description="Higher is more relevant.")


class Document(Value):
    source: str
    passages: int
    updated_at: Moment


class Revision(Value):
    """What adding a document came to."""

    passages: int
    embedded: int
    changed: bool


class Excerpt(NamedTuple):
    """A piece of a document that can be read alone."""

    title: str
    text: str

    @property
    def heading(self) -> str:
        return self.title.rpartition(TITLE_SEPARATOR)[-1]

    @property
    def with_title(self) -> str:
        return f"{self.title}\n{self.text}"


class Embedding(NamedTuple):
    embedded_by: str
    vector: bytes
    english_vector: bytes | None


class StoredPassage(NamedTuple):
    id: int
    source: str
    excerpt: Excerpt
    language: str | None
    embedding: Embedding
