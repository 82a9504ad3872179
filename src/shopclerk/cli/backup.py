"""`shopclerk backup` and `shopclerk restore`"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shopclerk.cli.home import OPERATOR, load_settings
from shopclerk.cli.terminal import printable
from shopclerk.models.value import utc_now

if TYPE_CHECKING:
    from shopclerk.models.actions import Action
    from shopclerk.services.backups.after_restore import RestoreChecklist
    from shopclerk.services.backups.backups import BackupManifest, Backups


def backup(file: Annotated[Path, typer.Argument(help="The ZIP file to write.")]) -> None:
    """Save the database, shop.toml, intents.toml and the data sets. The server can keep running."""
    with _open_backups() as (backups, home):
        manifest = backups.write(OPERATOR, file)
    print(f"Saved {home} to {file}: {_contents(manifest)}.")


def restore(file: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")]) -> None:
    """Fill an empty home and database from a backup. Start the server afterwards."""
    with _open_backups() as (backups, home):
        manifest, checklist = backups.restore(OPERATOR, file)
    print(f"Restored {home} as of {manifest.made_at:%Y-%m-%d %H:%M} UTC: {_contents(manifest)}.")
    print("All that happened since is undone. Erase again any customer who was erased since.")
    for heading, lines in _to_check(checklist).items():
        if lines:
            print(printable("\n  ".join([f"\n{heading}", *lines])))
    print("\nA backup holds no .env file. Put yours back, then run: shopclerk doctor")


@contextmanager
def _open_backups() -> Iterator[tuple["Backups", Path]]:
    """Without the rest of Shopclerk, so that a mistake in shop.toml stops no backup."""
    from shopclerk.services.backups.backups import Backups
    from shopclerk.wiring import open_database

    settings = load_settings(demo=False)
    with closing(open_database(settings, demo=False)) as database:
        yield Backups(database, settings.home, utc_now), settings.home


def _contents(manifest: "BackupManifest") -> str:
    kinds = ("orders", "conversations", "documents")
    counts = {kind: manifest.rows.get(kind, 0) for kind in kinds} | {"files": len(manifest.files)}
    return ", ".join(f"{kind} {count:,}" for kind, count in counts.items())


def _to_check(checklist: "RestoreChecklist") -> dict[str, list[str]]:
    return {
        "These to-dos may have been done since. The desk marks them to be checked first:": [
            _to_do(action) for action in checklist.actions
        ],
        "These may have been sent since. They wait for staff under To do, Outbox:": [
            f"{each.id}  {each.channel} to {each.recipient}: {each.subject}"
            for each in checklist.deliveries
        ],
        "These keys work. Revoke again any that was revoked since: shopclerk keys revoke ID": [
            f"{key.id}  {key.role:<5}  {key.name}" for key in checklist.keys
        ],
        "These staff sign in with the passwords they had then. See: shopclerk staff --help": [
            account.name for account in checklist.accounts
        ],
    }


def _to_do(action: "Action") -> str:
    plan = action.plan
    sums = {"refund": plan.refund, "charge": plan.charge}
    money = (f"{kind} {amount} {plan.currency}" for kind, amount in sums.items() if amount)
    return f"{action.id}  {', '.join([action.label, action.stage.replace('_', ' '), *money])}"
