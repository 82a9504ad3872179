"""`shopclerk datasets`: the support data that the analyst can be asked about."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from rich.progress import Progress
from rich.table import Table

from shopclerk.cli.home import OPERATOR, Demo, open_application
from shopclerk.cli.terminal import Terminal, plain_console, printable
from shopclerk.models.caller import Caller
from shopclerk.models.datasets import ColumnRoles

if TYPE_CHECKING:
    from shopclerk.wiring import Application

commands = typer.Typer(help="The data that the analyst answers from.", no_args_is_help=True)


def _column_of(what: str) -> Any:
    return typer.Option(metavar="COLUMN", help=f"The column of {what}. Default: worked out.")


@commands.command()
def add(
    source: Annotated[
        str,
        typer.Argument(
            metavar="FILE-OR-NAME",
            help="A CSV, Parquet, JSON Lines or Excel file, or the name bitext or tickets.",
        ),
    ],
    name: Annotated[str | None, typer.Option(help="Default: the file's name.")] = None,
    message: Annotated[str | None, _column_of("the customers' messages")] = None,
    subject: Annotated[str | None, _column_of("their subjects")] = None,
    answer: Annotated[str | None, _column_of("the answers")] = None,
    category: Annotated[str | None, _column_of("categories")] = None,
    intent: Annotated[str | None, _column_of("intents")] = None,
    time: Annotated[str | None, _column_of("the times at which they came in")] = None,
    dates: Annotated[
        Literal["dmy", "mdy"] | None, typer.Option(help="How to read 03/04/2026.")
    ] = None,
    index: Annotated[bool, typer.Option("--index", help="Also build the search index.")] = False,
    demo: Demo = False,
) -> None:
    """Add a data set, or replace the one of that name. It becomes the analyst's default."""
    from shopclerk.analytics.building import BuildOptions

    roles = ColumnRoles(
        message=message, subject=subject, answer=answer, category=category, intent=intent, time=time
    )
    terminal = Terminal()
    with open_application(demo) as application:
        with _progress("Reading") as report:
            options = BuildOptions(roles, dates)
            added = application.services.datasets.add(OPERATOR, source, name, options, report)
        terminal.show(f"Added {added.name}: {added.rows:,} rows, {len(added.columns)} columns.")
        if added.licence:
            terminal.show(f"Licence: {added.licence}.")
        for role, column in added.roles:
            terminal.show(f"  {role + ':':<10}{column or f'none found (name it with --{role})'}")
        for note in added.notes:
            terminal.show(note, "yellow")
        if index:
            _index(application, added.name)


@commands.command("list")
def list_datasets(demo: Demo = False) -> None:
    """List the data sets, the default first."""
    table = Table(box=None)
    for heading in ("Name", "Rows", "Source", "Licence"):
        table.add_column(heading, justify="right" if heading == "Rows" else "left", overflow="fold")
    with open_application(demo) as application:
        for name in application.services.datasets.names(OPERATOR):
            found = application.services.datasets.open(OPERATOR, name).dataset
            table.add_row(name, f"{found.rows:,}", printable(found.source), found.licence or "")
    Terminal().show_table(table)


@commands.command()
def index(
    name: Annotated[str | None, typer.Argument(help="Default: the one added last.")] = None,
    demo: Demo = False,
) -> None:
    """Build the index for search by meaning ahead of its first use, or finish building it."""
    with open_application(demo) as application:
        _index(application, application.services.datasets.open(OPERATOR, name).dataset.name)


@commands.command()
def remove(
    names: Annotated[list[str], typer.Argument(help="As `list` shows them.")], demo: Demo = False
) -> None:
    """Remove data sets, with their indexes."""
    with open_application(demo) as application:
        for name in names:
            application.services.datasets.remove(OPERATOR, name)
            Terminal().show(f"Removed {name}.")


def build_index(
    application: "Application", caller: Caller, name: str, until: threading.Event | None = None
) -> int:
    """`until` stops a build in a thread, which Ctrl-C does not reach."""
    with _progress(f"Indexing {name}") as report:

        def report_or_stop(share: float) -> None:
            if until and until.is_set():
                raise typer.Abort
            report(share)

        snapshot = application.services.datasets.open(caller, name)
        return application.services.dataset_search.index(caller, snapshot, report_or_stop)


def _index(application: "Application", name: str) -> None:
    Terminal().show(
        f"Indexed {name}: {build_index(application, OPERATOR, name):,} different messages."
    )


@contextmanager
def _progress(doing: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal, and elsewhere a line for each tenth."""
    console, tenths = plain_console(stderr=True), {0}
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(doing, total=None)

        def report(share: float) -> None:
            bar.update(task, total=1, completed=share)
            if not console.is_terminal and (tenth := int(share * 10)) not in tenths:
                tenths.add(tenth)
                console.print(f"{doing}: {tenth * 10}%")

        yield report
