"""The documents as staff see them at the desk. All may read, and only admins may change them."""

from datetime import datetime
from pathlib import PureWindowsPath

from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import BadInput, NotFound
from shopclerk.models.knowledge import Document, DocumentText, Revision, TestSearch, gist
from shopclerk.models.value import comparable
from shopclerk.services.knowledge.search import Knowledge

MAX_TEXT_BYTES = 300_000
"""About a hundred pages. Someone waits at the desk while they are embedded."""
MAX_NAME_LENGTH = 200
OFFERED = 3
PASSED_OVER = 3


class DocumentEditor:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge

    def documents(self, caller: Caller, named: str = "") -> list[Document]:
        caller.require(Role.STAFF)
        return [d for d in self._knowledge.documents() if comparable(named) in comparable(d.source)]

    def read(self, caller: Caller, source: str) -> DocumentText:
        caller.require(Role.STAFF)
        if document := self._knowledge.document(source):
            return document
        raise NotFound("document", source)

    def try_question(self, caller: Caller, question: str) -> TestSearch:
        caller.require(Role.STAFF)
        ranked = self._knowledge.ranked(question)
        offered = self._knowledge.search(question, OFFERED)
        shown = [passage.but(verdict="related") for passage in offered]
        return TestSearch(
            verdict=offered[0].verdict if offered else "nothing",
            offered=offered,
            passed_over=[passage for passage in ranked if passage not in shown][:PASSED_OVER],
        )

    def write(self, caller: Caller, name: str, text: str) -> str:
        """Adds a new document, and gives its name."""
        caller.require_staff_admin()
        source = _checked(name if name.strip().lower().endswith(".md") else f"{name.strip()}.md")
        if self._knowledge.document(source):
            raise BadInput(f"There is a document named {source}. Edit it, or take another name.")
        self._store(source, text)
        return source

    def edit(self, caller: Caller, source: str, text: str, as_of: datetime) -> Revision:
        """`as_of` is when the text that was edited had last been changed."""
        caller.require_staff_admin()
        if self.read(caller, source).updated_at != as_of:
            raise BadInput("Someone has changed this document. Copy your text, and reload.")
        return self._store(source, text)

    def upload(self, caller: Caller, file_name: str, content: bytes) -> Revision:
        """Replaces a document of that name, as the command does."""
        from shopclerk.rag.loaders import read_content

        caller.require_staff_admin()
        source = _checked(PureWindowsPath(file_name).name)
        return self._store(source, read_content(source, content))

    def remove(self, caller: Caller, source: str) -> None:
        caller.require_staff_admin()
        self._knowledge.remove(source)
        self._knowledge.warm()

    def _store(self, source: str, text: str) -> Revision:
        if len(text.encode(errors="replace")) > MAX_TEXT_BYTES:
            raise BadInput(
                f"The desk takes {MAX_TEXT_BYTES // 1000} kB of text at a time. "
                "Add this one with: shopclerk knowledge add FILE"
            )
        revision = self._knowledge.add(source, text)
        self._knowledge.warm()  # Or the next customer would wait for the index.
        return revision


def _checked(name: str) -> str:
    name = " ".join(name.split())
    if not (gist(name.removesuffix(".md")) and name.isprintable()) or len(name) > MAX_NAME_LENGTH:
        raise BadInput(f"Give the document a name of at most {MAX_NAME_LENGTH} characters.")
    return name
