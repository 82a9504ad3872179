"""`shopclerk backup` and `shopclerk restore`"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shopclerk.cli.home import OPERATOR, load_settings
from shopclerk.models.value import utc_now

if TYPE_CHECKING:
    from shopclerk.services.backups import Backups, Manifest


def backup(file: Annotated[Path, typer.Argument(help="The ZIP file to write.")]) -> None:
    """Save the database, shop.toml, intents.toml and the data sets. The server can keep running."""
    with _open_backups() as (backups, home):
        manifest = backups.write(OPERATOR, file)
    print(f"Saved {home} to {file}: {_contents(manifest)}.")


def restore(file: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")]) -> None:
    """Fill an empty home and database from a backup. Start the server afterwards."""
    with _open_backups() as (backups, home):
        manifest = backups.restore(OPERATOR, file)
    print(f"Restored {home} as of {manifest.made_at:%Y-%m-%d %H:%M} UTC: {_contents(manifest)}.")
    print("A backup holds no .env file. Put yours back, then run: shopclerk doctor")


@contextmanager
def _open_backups() -> Iterator[tuple["Backups", Path]]:
    """Without the rest of Shopclerk, so that a mistake in shop.toml stops no backup."""
    from shopclerk.services.backups import Backups
    from shopclerk.wiring import open_database

    settings = load_settings(demo=False)
    with closing(open_database(settings, demo=False)) as database:
        yield Backups(database, settings.home, utc_now), settings.home


def _contents(manifest: "Manifest") -> str:
    kinds = ("orders", "conversations", "documents")
    counts = {kind: manifest.rows.get(kind, 0) for kind in kinds} | {"files": len(manifest.files)}
    return ", ".join(f"{kind} {count:,}" for kind, count in counts.items())
