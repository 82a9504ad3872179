"""The documents that the agent answers from, and the questions that they leave open."""

from functools import partial
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, File, Form, Query, Response, UploadFile
from pydantic import AwareDatetime

from shopclerk.app.desk.paging import PageNumber, paged
from shopclerk.app.desk.visit import NavigationEntry, TheVisit
from shopclerk.models.conversations import MAX_MESSAGE_LENGTH
from shopclerk.models.errors import BadInput
from shopclerk.models.fields import Line
from shopclerk.services.knowledge import unanswered_questions
from shopclerk.services.knowledge.editing import MAX_TEXT_BYTES

HOME = "/staff/knowledge"
QUESTIONS_ON_A_PAGE = 10

router = APIRouter(prefix="/knowledge")
entry = NavigationEntry("Knowledge", HOME, icon="book")

Typed = Annotated[str, Form()]
Source = Annotated[str, Query(max_length=4096, pattern=r"^[^\x00]+$")]
PostedSource = Annotated[str, Form(max_length=4096, pattern=r"^[^\x00]+$")]
Wordings = Annotated[list[int], Form(default_factory=list)]


@router.get("")
def documents(visit: TheVisit, q: Line = "", page: PageNumber = 1) -> Response:
    found = visit.services.document_editor.documents(visit.caller, q)
    rows = paged(lambda limit, offset: found[offset : offset + limit], page)
    return visit.render("knowledge/documents.html", documents=rows, query=q)


@router.get("/new")
def blank(visit: TheVisit) -> Response:
    from shopclerk.rag.loaders import READERS

    visit.caller.require_admin()
    return visit.render("knowledge/new.html", kinds=list(READERS))


@router.post("/new")
def write(visit: TheVisit, name: Typed = "", text: Typed = "") -> Response:
    source = visit.services.document_editor.write(visit.caller, name, text)
    return visit.redirect(_address(source), "Added. The agent answers from it now.")


@router.post("/upload")
def upload(visit: TheVisit, files: Annotated[list[UploadFile], File()]) -> Response:
    """One bad file does not keep the others out."""
    added, problems = [], []
    for file in files:
        try:
            visit.services.document_editor.upload(
                visit.caller, file.filename or "", file.file.read()
            )
            added.append(str(file.filename))
        except BadInput as problem:
            problems.append(f"{file.filename}: {problem}")
    done = f"Added {', '.join(added)}." if added else ""
    if problems:
        raise BadInput("\n".join([*problems, done]).strip())
    return visit.redirect(HOME, done)


@router.get("/document")
def document(visit: TheVisit, source: Source) -> Response:
    found = visit.services.document_editor.read(visit.caller, source)
    is_short = len(found.text.encode()) <= MAX_TEXT_BYTES
    return visit.render("knowledge/document.html", document=found, is_short=is_short)


@router.post("/document")
def edit(
    visit: TheVisit,
    source: PostedSource,
    as_of: Annotated[AwareDatetime, Form()],
    text: Typed = "",
) -> Response:
    revision = visit.services.document_editor.edit(visit.caller, source, text, as_of)
    flash = "Saved. The agent answers from it now." if revision.changed else "Nothing had changed."
    return visit.redirect(_address(source), flash)


@router.post("/remove")
def remove(visit: TheVisit, source: PostedSource) -> Response:
    visit.services.document_editor.remove(visit.caller, source)
    return visit.redirect(HOME, f"Removed {source}.")


@router.get("/try")
def try_question(
    visit: TheVisit, q: Annotated[str, Query(max_length=MAX_MESSAGE_LENGTH)] = ""
) -> Response:
    search = visit.services.document_editor.try_question(visit.caller, q) if q.strip() else None
    return visit.render("knowledge/try.html", query=q, search=search)


@router.get("/unanswered")
def unanswered(visit: TheVisit, page: PageNumber = 1) -> Response:
    found = paged(
        partial(visit.services.unanswered.most_asked, visit.caller), page, QUESTIONS_ON_A_PAGE
    )
    return visit.render(
        "knowledge/unanswered.html",
        groups=found,
        longest_question=unanswered_questions.MAX_QUESTION_LENGTH,
        longest_answer=unanswered_questions.MAX_ANSWER_LENGTH,
    )


@router.post("/unanswered/answer")
def answer(visit: TheVisit, wordings: Wordings, question: Typed = "", text: Typed = "") -> Response:
    source = visit.services.unanswered.answer(visit.caller, wordings, question, text)
    return visit.redirect(f"{HOME}/unanswered", f"Saved as {source}. The agent uses it now.")


@router.post("/unanswered/dismiss")
def dismiss(visit: TheVisit, wordings: Wordings) -> Response:
    visit.services.unanswered.dismiss(visit.caller, wordings)
    return visit.redirect(f"{HOME}/unanswered", "Dismissed.")


def _address(source: str) -> str:
    return f"{HOME}/document?{urlencode({'source': source})}"
