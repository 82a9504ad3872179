"""The analyst's page: a session's questions and answers, with their steps, tables and charts."""

import asyncio
import csv
import json
import re
from dataclasses import dataclass
from functools import partial
from io import StringIO
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query
from fastapi.responses import Response

from shopclerk.agent.analyst.session import SessionState
from shopclerk.agent.analyst.suggestions import openers
from shopclerk.agent.analyst.tables import ResultTable, shown, tables_of
from shopclerk.agent.analyst.wording import size_of
from shopclerk.app.chat.markup import to_html
from shopclerk.app.desk.visit import NavigationEntry, TheVisit, Visit, asks_the_model
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Conversation, Message, MessageText, Mode, Step
from shopclerk.models.datasets import LIVE, Dataset
from shopclerk.models.errors import NotFound
from shopclerk.models.fields import Id, Line
from shopclerk.models.profiles import FactKey

PATH = "/staff/analyst"
router = APIRouter(prefix="/analyst")
entry = NavigationEntry("Analyst", PATH, icon="spark")

SESSIONS_LISTED = 20
MESSAGES_SHOWN = 60
RESULT_LENGTH = 1500
MAX_ROWS_WORTH_WAITING_FOR = 500
# Where a spreadsheet may begin a cell, by whichever separator it is set to.
FORMULA_START = re.compile(r"(?:^|(?<=[;\t]))(?=\s*[=+\-@＝＋－＠])|^(?=[\t\r\n])")


@dataclass(frozen=True)
class AnalystTurn:
    question: Message
    answer: Message

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.answer.workings.used_tools if self.answer.workings else ()

    @property
    def tables(self) -> list[ResultTable]:
        return tables_of(self.steps)

    @property
    def text(self) -> str:
        return self.answer.text.rpartition("\n")[0] or self.answer.text

    @property
    def text_above_buttons(self) -> str:
        """Without the offered questions, which the latest answer shows as buttons."""
        listed = (
            [f"- {choice}" for choice in self.answer.workings.choices]
            if self.answer.workings
            else []
        )
        return "\n".join(line for line in self.text.split("\n") if line not in listed)

    @property
    def source(self) -> str:
        """The last line, which names the data set and the filter."""
        return self.answer.text.removeprefix(self.text)

    @property
    def html(self) -> str | None:
        """Only a model writes Markdown. In a built-in answer, a star is a label's own."""
        is_markdown = self.answer.workings and self.answer.workings.mode is Mode.MODEL
        return to_html(self.text) if is_markdown else None


@router.get("")
def page(
    visit: TheVisit,
    session: Annotated[Id | None, Query()] = None,
    dataset: Annotated[Line | None, Query()] = None,
) -> Response:
    services, caller = visit.services, _analyst(visit)
    conversation = _session(visit, session) if session else None
    names = services.datasets.names(caller)
    if conversation and not dataset:
        last_used = SessionState.model_validate(conversation.dialogue.inquiry or {}).dataset
        dataset = last_used if last_used in names else None
    chosen = services.datasets.outline(caller, dataset or LIVE)
    return visit.render(
        "analyst.html",
        session=conversation,
        sessions=services.conversations.latest(caller, SESSIONS_LISTED),
        turns=_turns(visit, conversation) if conversation else [],
        dataset=chosen,
        size=size_of(chosen),
        datasets=sorted(names, key=LIVE.__ne__),
        openers=openers(chosen),
        facts=services.profiles.stated(caller).facts,
        shown=shown,
        as_json=_as_json,
    )


@router.post("/ask", dependencies=[Depends(asks_the_model)])
async def ask(
    visit: TheVisit,
    question: Annotated[MessageText, Form()],
    dataset: Annotated[Line, Form()] = LIVE,
    session: Annotated[Id | None, Form()] = None,
) -> Response:
    caller, conversations = _analyst(visit), visit.services.conversations
    session = session or (await asyncio.to_thread(conversations.start, caller)).id
    await visit.application.analyst.respond(
        caller, session, question, dataset=dataset, wait_for_index=partial(_index_if_small, visit)
    )
    return visit.redirect(f"{PATH}?session={session}#latest")


@router.post("/delete")
def delete(visit: TheVisit, session: Annotated[Id, Form()]) -> Response:
    visit.services.conversations.delete(_analyst(visit), _session(visit, session).id)
    return visit.redirect(PATH, "The session is deleted.")


@router.post("/forget")
def forget(
    visit: TheVisit,
    key: Annotated[FactKey, Form()],
    value: Annotated[Line, Form()],
    session: Annotated[Id | None, Form()] = None,
) -> Response:
    visit.services.profiles.erase(_analyst(visit), [key], value)
    return visit.redirect(f"{PATH}?session={_session(visit, session).id}" if session else PATH)


@router.get("/table.csv")
def download(
    visit: TheVisit, session: Annotated[Id, Query()], answer: int, table: int = 1
) -> Response:
    turns = _turns(visit, _session(visit, session))
    tables = next((turn.tables for turn in turns if turn.answer.id == answer), [])
    if not 1 <= table <= len(tables):
        raise NotFound("table", str(table))
    headers = {
        "Content-Disposition": f'attachment; filename="answer-{answer}-{table}.csv"',
        "Cache-Control": "no-store",
    }
    # Without the byte order mark, Excel takes the file for another encoding.
    return Response(_as_csv(tables[table - 1]).encode("utf-8-sig"), 200, headers, "text/csv")


def _analyst(visit: Visit) -> Caller:
    return Caller.analyst(visit.caller.short_name)


def _index_if_small(visit: Visit, dataset: Dataset) -> None:
    if dataset.rows <= MAX_ROWS_WORTH_WAITING_FOR:
        snapshot = visit.services.datasets.open(visit.caller, dataset.name)
        visit.services.dataset_search.index(visit.caller, snapshot, lambda _share: None)


def _session(visit: Visit, session: str) -> Conversation:
    """Staff may read any conversation, but this page is for their own."""
    conversation = visit.services.conversations.get(_analyst(visit), session)
    if conversation.owner != _analyst(visit).owner:
        raise NotFound("conversation", session)
    return conversation


def _turns(visit: Visit, session: Conversation) -> list[AnalystTurn]:
    messages = visit.services.conversations.messages(_analyst(visit), session.id, MESSAGES_SHOWN)
    return [AnalystTurn(*pair) for pair in zip(messages[::2], messages[1::2], strict=False)]


def _as_json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= RESULT_LENGTH else f"{text[:RESULT_LENGTH]}…"


def _as_csv(table: ResultTable) -> str:
    stream = StringIO()
    csv.writer(stream).writerows(
        [FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell for cell in row]
        for row in (table.columns, *table.rows)
    )
    return stream.getvalue()
