"""The shop's documents, and the passages that they are split into."""

import unicodedata
from typing import Literal, NamedTuple

from pydantic import Field

from shopclerk.models.value import Moment, Value

TITLE_SEPARATOR = " › "

Verdict = Literal["answer", "nearest", "related"]
"""Without a language model, a passage that is only related is never quoted."""


def gist(question: str) -> str:
    """The same for a question however it is spaced, capitalised or punctuated."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", question).casefold()))


class Passage(Value):
    source: str = Field(description="The document's name. It ends in the file's name.")
    title: str = Field(description="The headings above the passage.")
    text: str
    score: float = Field(description="Higher is more relevant.")
    language: str | None = None
    verdict: Verdict = Field(
        default="related",
        description="Whether it was judged to answer the query, or only to come nearest.",
    )

    @property
    def is_answer(self) -> bool:
        return self.verdict == "answer"


class Document(Value):
    source: str
    passages: int
    updated_at: Moment


class Revision(Value):
    """What adding a document came to."""

    passages: int
    embedded: int
    changed: bool


class DocumentText(Value):
    source: str
    text: str
    updated_at: Moment


class TestSearch(Value):
    """What the documents have for a question."""

    verdict: Verdict | Literal["nothing"]
    offered: list[Passage]
    passed_over: list[Passage]


class UnansweredQuestion(NamedTuple):
    """A customer's question that no document answered."""

    message_id: int
    conversation_id: str
    text: str
    asked_at: Moment


class UnansweredGroup(Value):
    """Unanswered questions that mean the same."""

    wordings: list[list[UnansweredQuestion]]
    """The shop's own language first, then the most used. Each has its latest use first."""
    covered_by: Passage | None = None
    """What the agent would quote now. It may be new, or be what got a thumb down."""

    @property
    def question(self) -> str:
        return self.wordings[0][0].text

    @property
    def times(self) -> int:
        return sum(map(len, self.wordings))

    @property
    def last_asked(self) -> Moment:
        return max(askings[0].asked_at for askings in self.wordings)


class Text(NamedTuple):
    """A text with its language, if that is known."""

    text: str
    language: str | None


class Excerpt(NamedTuple):
    """A piece of a document that can be read alone."""

    title: str
    text: str
    asked: str = ""
    """A customer's wording that finds it in place of the title. No reader is shown this."""

    @property
    def heading(self) -> str:
        return self.asked or self.title.rpartition(TITLE_SEPARATOR)[-1]

    @property
    def with_title(self) -> str:
        return f"{self.asked or self.title}\n{self.text}"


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
