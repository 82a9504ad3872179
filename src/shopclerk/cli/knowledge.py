"""`shopclerk knowledge`: the documents that the agent answers from."""

import mimetypes
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress
from rich.table import Column, Table

from shopclerk.cli.home import Demo, open_application
from shopclerk.cli.terminal import plain_console
from shopclerk.models.errors import BadInput

if TYPE_CHECKING:
    from shopclerk.services.knowledge.search import Knowledge

commands = typer.Typer(help="The documents that the agent answers from.", no_args_is_help=True)

PAGE_ASSETS = ("image/", "font/", "audio/", "video/", "text/css", "text/javascript")

VERDICTS = {
    "answer": "The agent would quote the first passage as the answer.",
    "nearest": "The agent would offer the first passage as the nearest that it found.",
    "related": "With no language model, the agent would say that it does not know.",
}


@commands.command()
def add(
    paths: Annotated[list[Path], typer.Argument(help="Files, or folders of them.")],
    demo: Demo = False,
) -> None:
    """Add or update Markdown, text, HTML, PDF and Word files, and question-and-answer sheets."""
    output, errors = plain_console(), plain_console(stderr=True)
    added: dict[str, Path] = {}
    skipped = 0
    with open_application(demo) as application:
        known = {document.source for document in application.services.knowledge.documents()}
        files = [named for path in paths for named in _name_files(path, known)]
        for number, (source, file) in enumerate(files, 1):
            try:
                if added.setdefault(source, file).resolve() != file.resolve():
                    raise BadInput(
                        f"{added[source]} has the same name. Add the folder that holds both."
                    )
                outcome = _add(application.services.knowledge, source, file, known)
                output.print(f"[{number}/{len(files)}] {source}: {outcome}")
            except BadInput as error:
                errors.print(f"Skipped {file}: {error}")
                skipped += 1
        # A running server then loads the index instead of building it during a customer's turn.
        application.services.knowledge.warm()
    if skipped:
        raise BadInput(f"Skipped {skipped} of {_count(len(files), 'file')}.")


@commands.command("list")
def list_documents(demo: Demo = False) -> None:
    """List the documents."""
    with open_application(demo) as application:
        documents = application.services.knowledge.documents()
    table = Table(Column("Source", overflow="fold"), "Passages", "Updated (UTC)", box=None)
    for document in documents:
        table.add_row(document.source, str(document.passages), f"{document.updated_at:%F %R}")
    plain_console().print(
        table if documents else "No documents yet. Try: shopclerk knowledge add PATH"
    )


@commands.command()
def remove(
    sources: Annotated[list[str], typer.Argument(help="Names as `list` shows them.")],
    demo: Demo = False,
) -> None:
    """Remove documents."""
    with open_application(demo) as application:
        for source in sources:
            application.services.knowledge.remove(source)
            plain_console().print(f"Removed {source}.")


@commands.command()
def search(
    query: str,
    limit: Annotated[int, typer.Option("--limit", "-k", min=1, help="The most passages.")] = 3,
    demo: Demo = False,
) -> None:
    """Show the passages that the agent would answer a question from."""
    with open_application(demo) as application:
        passages = application.services.knowledge.search(query, limit)
    output = plain_console()
    for passage in passages:
        output.print(f"{passage.title} ({passage.source}, {passage.score:.2f})", style="bold")
        output.print(passage.text, end="\n\n")
    output.print(
        VERDICTS[passages[0].verdict] if passages else "Nothing in the documents answers that."
    )


def _name_files(path: Path, known: Collection[str]) -> Iterator[tuple[str, Path]]:
    """Each file with its source: its path within the folder, or else its name."""
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else []
    names = {file: file.relative_to(path) for file in files}
    names = {file: name for file, name in names.items() if not _is_clutter(name)}
    for file, name in (names or {path: Path(path.name)}).items():
        # A file that came with its folder is still the same document when it comes alone.
        earlier = [source for source in known if file.absolute().as_posix().endswith(f"/{source}")]
        yield max([name.as_posix(), *earlier], key=len), file


def _is_clutter(name: Path) -> bool:
    """Hidden files, Office's lock files, and what a browser saves beside a page."""
    kind, _ = mimetypes.guess_type(name)
    is_hidden = any(part.startswith((".", "~$")) for part in name.parts)
    return (
        is_hidden or name.name in ("Thumbs.db", "desktop.ini") or f"{kind}".startswith(PAGE_ASSETS)
    )


def _add(knowledge: "Knowledge", source: str, file: Path, known: Collection[str]) -> str:
    from shopclerk.rag.loaders import read_document

    if file.is_dir():
        raise BadInput("The folder has no documents.")
    with _progress_bar() as on_progress:
        revision = knowledge.add(source, read_document(file), on_progress)
    if not revision.changed:
        return "unchanged"
    verb = "updated" if source in known else "added"
    return f"{verb}, {_count(revision.passages, 'passage')}, {revision.embedded} embedded"


@contextmanager
def _progress_bar() -> Iterator[Callable[[float], None]]:
    """Appears at the first report, so that it does not hide the progress of a model's download."""
    console = plain_console(stderr=True)
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("Embedding", total=1)

    def report(share: float) -> None:
        bar.update(task, completed=share)
        bar.start()

    try:
        yield report
    finally:
        bar.stop()


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
