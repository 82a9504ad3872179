"""Stores a small, made-up home as this version writes it, for later versions to open.

python -m tests.stored_homes.make

Run it for each release, and name the version in `tests/cli/test_stored_homes.py`. Never run it
again for a version that has been released.
"""

import asyncio
import json
import os
import shutil
from contextlib import chdir
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from shopclerk.analytics.building import BuildOptions
from shopclerk.models.caller import Role
from shopclerk.models.conversations import IncomingMessage
from shopclerk.services.backups.backups import Backups
from shopclerk.settings import Settings
from shopclerk.wiring import build_application
from tests.support.desk import PASSWORD
from tests.support.process import OWN_VARIABLES
from tests.support.receivers import WEBHOOK_SECRET
from tests.support.small_shop import ANN, BOB, CUSTOMERS, PRODUCTS, STAFF, SmallShop, order

FOLDER = Path(__file__).resolve().parent
MADE_AT = datetime(2026, 12, 1, 12, tzinfo=UTC)
SHOP = '[shop]\nname = "Stored Shop"\n\n[rules]\napplied_by = "shopclerk"\n'
MAILS = "message,category\nWhere is my lamp?,delivery\nIt came late,delivery\nPay me back,refund\n"


async def fill(application):
    """Gives what the home's users know, and the home alone cannot tell."""
    shop, services = SmallShop(application), application.services

    async def talk(caller, *messages):
        talk_id = services.conversations.start(caller).id
        for message in messages:
            await application.agent.respond(caller, talk_id, IncomingMessage(message=message))
        return talk_id

    orders = [order("pending", id=order_id) for order_id in ("A1", "A2", "A3")]
    shop.push(*orders, customers=CUSTOMERS, products=PRODUCTS)
    services.knowledge.add("wrapping.md", "We offer gift wrapping for free.")
    services.staff.add("Mia", PASSWORD, is_admin=True)
    Path("mails.csv").write_text(MAILS)  # noqa: ASYNC240
    services.datasets.add(STAFF, "mails.csv", None, BuildOptions(), lambda *_: None)
    await talk(ANN, "I prefer DHL")
    await application.jobs.run_due()

    # The jobs of what follows are left waiting.
    known = {
        "cancelled": await talk(ANN, "Cancel order A1", "yes"),
        "proposed": await talk(ANN, "Cancel order A2"),
        "handed_off": await talk(BOB, "Get me a human"),
        "key": services.access.create_key(Role.STAFF, "backend")[1],
        "identity_secret": services.access.identity_secret,
    }
    services.staff_replies.reply(STAFF, known["handed_off"], "Sam here. How can I help?")
    return known


def make(work, target):
    home = work / "home"
    home.mkdir()
    (home / "shop.toml").write_text(SHOP)
    # Nothing is sent there: no job runs once a webhook has been queued.
    settings = Settings(home=home, webhook_url="http://shop.invalid", webhook_secret=WEBHOOK_SECRET)
    application = build_application(settings, clock=lambda: MADE_AT)
    known = asyncio.run(fill(application))
    target.mkdir(exist_ok=True)
    Backups(application.database, home, lambda: MADE_AT).write(STAFF, target / "backup.zip")
    asyncio.run(application.close())
    for file in filter(Path.is_file, home.rglob("*")):
        assert bytes(work) not in file.read_bytes(), f"{file} names the folder that it is in"
    shutil.make_archive(str(target / "home"), "zip", home)
    (target / "known.json").write_text(json.dumps(known, indent=2) + "\n")


if __name__ == "__main__":
    for name in [name for name in os.environ if name.startswith(OWN_VARIABLES)]:
        del os.environ[name]
    with TemporaryDirectory() as folder, chdir(folder):
        make(Path(folder), FOLDER / version("shopclerk"))
