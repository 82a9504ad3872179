"""`shopclerk import`"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress

from shopclerk.cli.home import OPERATOR, open_application
from shopclerk.models.imports import DateOrder, DecimalMark, ImportOptions, ImportReport, OnProgress

if TYPE_CHECKING:
    from shopclerk.services.imports.checked_file import CheckedFile

LOGGED_EVERY = 10_000
CHANGES_SHOWN = 20


def import_files(
    files: Annotated[
        list[Path],
        typer.Argument(help="Order exports or sheets (CSV, TSV, Excel), or shop files (JSON)."),
    ],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")
    ] = False,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="HEADING=FIELD", help="What a column holds, or `ignore`. Repeatable."),
    ] = None,
    status: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=STATUS", help="What one of your statuses means. Repeatable."),
    ] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read 03/04/2026.")] = None,
    decimal: Annotated[
        DecimalMark | None, typer.Option(help="The decimal mark, which settles 1.234.")
    ] = None,
    currency: Annotated[
        str | None, typer.Option(metavar="CODE", help="For orders that name none.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Read only this sheet.")] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="If text comes out garbled.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Take a record even if it looks older than ours.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask before overwriting.")] = False,
) -> None:
    """Insert or update customers, products and orders. An error in any file changes nothing."""
    options = ImportOptions.typed(
        column or [],
        status or [],
        dates=dates,
        decimal=decimal,
        currency=currency,
        sheet=sheet,
        encoding=encoding,
        overwrite=overwrite,
    )
    with open_application(demo=False) as application, ExitStack() as checked:
        imports = application.services.imports
        with _progress() as show:
            checked_files = [
                checked.enter_context(imports.check(OPERATOR, f, options, show)) for f in files
            ]
        named = (
            [] if dry_run else [o for i in checked_files for o in imports.replaced_by(OPERATOR, i)]
        )
        if named:
            print("\n  ".join(_replacing(named)), flush=True)
            if _is_on_terminal() and not yes:
                typer.confirm("Replace them?", abort=True, err=True)
        for checked_file in checked_files:
            with _progress() as show:
                report = imports.take(OPERATOR, checked_file, show, dry_run=dry_run)
            unnamed = tuple(filterfalse(set(named).__contains__, report.replaced_orders))
            print(
                "\n  ".join(_describe(checked_file, report.but(replaced_orders=unnamed), dry_run))
            )
    if dry_run:
        print("This was a dry run, so nothing changed.")


def _describe(checked_file: "CheckedFile", report: ImportReport, dry_run: bool) -> Iterator[str]:
    yield (
        f"{checked_file.name}: {report.customers} customers, {report.products} products, "
        f"{report.orders} orders"
    )
    if report.why_no_orders:
        yield report.why_no_orders
    if report.orders:
        unchanged = report.orders - report.new_orders - report.changed_orders
        yield f"{report.new_orders} new, {report.changed_orders} changed, {unchanged} unchanged"
    if report.outdated_orders:
        yield (
            f"{report.outdated_orders} order(s) were left out, being older than those stored. "
            "--overwrite takes them."
        )
    if report.replaced_orders:
        yield from _replacing(report.replaced_orders)
    if dry_run:
        yield from (f"  {change}" for change in report.changes[:CHANGES_SHOWN])
        if (more := report.new_orders + report.changed_orders - CHANGES_SHOWN) > 0:
            yield f"  … and {more} more"
    if read := [
        f"{name}={field}" for name, field in checked_file.columns.items() if field and dry_run
    ]:
        yield f"Columns of this {checked_file.kind}: {', '.join(read)}"
    unread = [name for name, field in checked_file.columns.items() if not field]
    if unread and (dry_run or checked_file.platform is None):
        yield f"Not read (see --column): {', '.join(unread)}"
    yield from (f"Warning: {warning}" for warning in report.warnings)
    yield from (f"Assumed: {assumption}" for assumption in checked_file.assumptions)
    yield from checked_file.notes


def _is_on_terminal() -> bool:
    return sys.stdin.isatty()


def _replacing(orders: Sequence[str]) -> Iterator[str]:
    yield f"--overwrite replaces {len(orders):,} stored order(s):"
    yield from (f"  {order}" for order in orders)


@contextmanager
def _progress() -> Iterator[OnProgress]:
    """A bar on a terminal, and elsewhere a line now and then."""

    def log(doing: str, done: int, of: int | None) -> None:
        if done and done % LOGGED_EVERY == 0:
            print(f"{doing}: {done:,}" + (f" of {of:,}" if of else ""), file=sys.stderr)

    console = Console(stderr=True)
    if not console.is_terminal:
        yield log
        return
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("Reading", total=None)
        yield lambda doing, done, of: bar.update(task, description=doing, completed=done, total=of)
