"""`shopclerk analyst`"""

import asyncio
import threading
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Column, Table

from shopclerk.cli.chat import Session
from shopclerk.cli.datasets import build_index
from shopclerk.cli.home import Demo, load_application
from shopclerk.cli.terminal import Terminal, printable
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Step
from shopclerk.models.datasets import Dataset
from shopclerk.models.errors import ShopclerkError

if TYPE_CHECKING:
    from shopclerk.agent.analyst import tables
    from shopclerk.wiring import Application

MAX_ROWS_SHOWN = 60
TEXT_SHOWN = 300
# About five minutes' work. A larger data set is indexed in the background.
MAX_ROWS_WORTH_WAITING_FOR = 30_000


def analyst(
    session: Session = None,
    user: Annotated[str, typer.Option(help="Whose sessions and profile to use.")] = "default",
    dataset: Annotated[
        str | None, typer.Option(help="Default: the one added last, or else live.")
    ] = None,
    demo: Demo = False,
) -> None:
    """Question your support data, a line at a time, and see each step. Ctrl-D or "exit" ends it."""
    asyncio.run(_converse(load_application(demo), Caller.analyst(user), session, dataset))


async def _converse(
    application: "Application", caller: Caller, session: str | None, dataset: str | None
) -> None:
    from shopclerk.agent.analyst.tables import tables_of

    terminal, ending = Terminal(), threading.Event()

    def show_event(event: Step | str) -> None:
        if isinstance(event, Step):
            terminal.show_step(event)
        else:
            terminal.show(f"  · route: {event}", "dim")

    def wait_for_index(searched: Dataset) -> None:
        if searched.rows <= MAX_ROWS_WORTH_WAITING_FOR:
            build_index(application, caller, searched.name, until=ending)

    async with application.running():
        if dataset:
            await asyncio.to_thread(application.services.datasets.open, caller, dataset)
        conversation = application.services.conversations.start(caller, session)
        respond = partial(
            application.analyst.respond, listener=show_event, wait_for_index=wait_for_index
        )
        try:
            async for incoming in terminal.messages():
                try:
                    answer = await respond(
                        caller, conversation.id, incoming.message, dataset=dataset
                    )
                except ShopclerkError as error:
                    terminal.show(f"{error}\n", "red")
                    continue
                dataset = None  # The session remembers it, until a question names another.
                terminal.show(f"Analyst: {answer.text}\n")
                for table in tables_of(answer.steps):
                    _show_table(terminal, table)
                await application.jobs.wake()
        finally:
            ending.set()


def _show_table(terminal: Terminal, table: "tables.ResultTable") -> None:
    from shopclerk.agent.analyst.tables import shown

    rows = [[printable(shown(cell)) for cell in row] for row in table.rows[:MAX_ROWS_SHOWN]]
    names = [printable(name) for name in table.columns]
    if table.holds_prose:
        for number, row in enumerate(rows, 1):
            for place, (name, cell) in enumerate(zip(names, row, strict=True)):
                text = cell if len(cell) <= TEXT_SHOWN else f"{cell[:TEXT_SHOWN]}…"
                terminal.show(f"{'' if place else f'{number}.':>4} {name}: {text}")
    else:
        columns = (
            Column(name, justify="right" if place in table.figures else "left", overflow="fold")
            for place, name in enumerate(names)
        )
        grid = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False)
        for row in rows:
            grid.add_row(*row)
        terminal.show_table(grid)
    if table.is_truncated or len(table.rows) > len(rows):
        terminal.show(f"Only the first {len(rows)} rows are shown.", "dim")
    terminal.show("")
