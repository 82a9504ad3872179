import asyncio
import gc
import os
import re
from contextlib import ExitStack
from functools import partial

import platformdirs
import pytest
from argon2 import PasswordHasher, profiles
from loguru import logger
from sqlalchemy import update

from shopclerk.agent.understanding.alarms import Alarms
from shopclerk.agent.understanding.routing import Router
from shopclerk.app import build_app
from shopclerk.db.database import _directly
from shopclerk.db.tables import jobs
from shopclerk.rag.embedding import Embedders
from shopclerk.rag.language import LanguageDetector
from shopclerk.services.background.runner import MINUTE
from shopclerk.settings import Settings
from shopclerk.wiring import DATABASE_FILE, LocalModels, build_application
from tests.support import reuse
from tests.support.receivers import WEBHOOK_SECRET, Backend, Mailbox, mail_server
from tests.support.scripted_model import KEY, ScriptedModel
from tests.support.serving import client_of, served, served_with_loop
from tests.support.shops import SECRET, Clock, Running
from tests.support.small_shop import CUSTOMERS, PRODUCTS, SmallShop

pytest_plugins = ["tests.support.passes"]

HASHER = "shopclerk.services.auth.staff.PasswordHasher"


@pytest.fixture(scope="session", autouse=True)
def no_real_settings(tmp_path_factory):
    """No test can reach a developer's model, mail server or home, through a variable or `.env`."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("SHOPCLERK_", "DEEPSEEK_", "OPENAI_")):
                patch.delenv(name)
        patch.setenv("SHOPCLERK_HOME", str(tmp_path_factory.mktemp("default-home")))
        patch.setenv("COLUMNS", "100")  # Commands wrap what they print to the terminal's width.
        patch.chdir(tmp_path_factory.mktemp("work"))
        yield


@pytest.fixture(scope="session", autouse=True)
def no_repeated_work():
    gc.freeze()  # Or each full collection walks every imported module again.
    gc.set_threshold(20_000)
    with pytest.MonkeyPatch.context() as patch:
        reuse.reuse_loaded_models(patch)
        reuse.reuse_vectors(patch)
        reuse.reuse_tool_schemas(patch)
        reuse.reuse_json_schemas(patch)
        reuse.reuse_route_signatures(patch)
        reuse.reuse_form_models(patch)
        reuse.reuse_compiled_sql(patch)
        reuse.reuse_migration_scripts(patch)
        reuse.reuse_certificates(patch)
        yield


@pytest.fixture(scope="session", autouse=True)
def cheap_password_hashes():
    """A real hash takes a fifth of a second, on purpose."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(HASHER, partial(PasswordHasher.from_parameters, profiles.CHEAPEST))
        yield


@pytest.fixture(scope="session", autouse=True)
def no_waiting_for_the_disk():
    """Only a power cut could tell. A server in a process of its own still waits."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "shopclerk.db.database._directly",
            lambda connection, script: _directly(connection, re.sub("FULL|NORMAL", "OFF", script)),
        )
        yield


@pytest.fixture
def real_password_hashes(monkeypatch):
    monkeypatch.setattr(HASHER, PasswordHasher)


@pytest.fixture(scope="session")
def cache():
    return platformdirs.user_cache_path("shopclerk")


@pytest.fixture(scope="session")
def embedders(cache):
    return Embedders.local(cache)


@pytest.fixture(scope="session")
def detector():
    return LanguageDetector.load()


@pytest.fixture(scope="session")
def router(embedders, detector, cache):
    return Router(embedders, detector, cache)


@pytest.fixture(scope="session")
def alarms(embedders, detector, cache):
    return Alarms(embedders, detector, cache)


@pytest.fixture(scope="session")
def models(embedders, detector, router, alarms):
    return LocalModels(embedders, detector, router, alarms)


@pytest.fixture
def database(databases, tmp_path):
    databases.create_tables(tmp_path / "empty.db")
    database = databases.open(tmp_path / "empty.db")
    yield database
    database.close()


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(scope="session")
def seeded_demo(tmp_path_factory, models):
    home = tmp_path_factory.mktemp("seeded")
    application = build_application(Settings(home=home), demo=True, models=models)
    application.warm()
    asyncio.run(application.jobs.run_due())
    application.database.close()
    return home / "demo"


def just_swept(application, now):
    """The repeating jobs ran when the demo was seeded. For a copy, that counts as just now."""
    with application.database.write() as connection:
        have_run = jobs.c.subject == "", jobs.c.kind != "retention"
        connection.execute(update(jobs).where(*have_run).values(due_at=now + MINUTE))


@pytest.fixture
def outside_servers():
    """Holds the model, mail and webhook servers open until the shops that call them have stopped.

    A shop's jobs go on after the test's last line. A server that stopped in the middle of one would
    leave a socket open, and the warning about it would fail whichever test came next.
    """
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(outside_servers, tmp_path, databases, seeded_demo, models, clock):
    """Serves Shopclerk on loopback. Two starts in one test share their home, as after a restart."""
    databases.copy_home(seeded_demo, tmp_path / "home" / "demo")
    copied_at = clock()

    with ExitStack() as stack:

        def start(demo=True, **settings):
            defaults = {
                "home": tmp_path / "home",
                "identity_secret": SECRET,
                "rate_limit": "999/second",
            }
            if not demo and settings.keys().isdisjoint({"home", "database_url"}):
                databases.create_tables(tmp_path / "home" / DATABASE_FILE)
            application = build_application(
                Settings(**defaults | settings), demo=demo, clock=clock, models=models
            )
            if demo and settings.keys().isdisjoint({"home", "database_url"}):
                just_swept(application, copied_at)
            own = stack.enter_context(ExitStack())
            url, loop = own.enter_context(served_with_loop(build_app(application)))
            http = own.enter_context(client_of(url))
            return Running(
                application, url, http, own.close, databases.environment(application.home), loop
            )

        yield start


@pytest.fixture
def demo(start):
    """The demo shop, with no model."""
    return start()


@pytest.fixture
def model(outside_servers):
    model = ScriptedModel()
    model.url = outside_servers.enter_context(served(model.app))
    yield model
    assert not model.violations


@pytest.fixture
def start_with_model(model, start):
    def start_with_model(**settings):
        defaults = {"deepseek_api_key": KEY, "deepseek_api_base": model.url, "shortcuts": False}
        return start(**defaults | settings)

    return start_with_model


@pytest.fixture
def open_shop(tmp_path, databases, models, clock):
    """A real shop with these orders and rules. `start(demo=False)` serves the same home."""
    with ExitStack() as stack:

        def open_shop(*orders, rules="", applied_by="shopclerk", shop="", **settings):
            home = tmp_path / "home"
            home.mkdir(exist_ok=True)
            toml = (
                f'[shop]\nname = "Test Shop"\n{shop}\n[rules]\napplied_by = "{applied_by}"\n{rules}'
            )
            (home / "shop.toml").write_text(toml, encoding="utf-8")
            if not settings.get("database_url"):
                databases.create_tables(home / DATABASE_FILE)
            application = build_application(
                Settings(home=home, **settings), clock=clock, models=models
            )
            stack.callback(application.database.close)
            small_shop = SmallShop(application)
            small_shop.push(*orders, customers=CUSTOMERS, products=PRODUCTS)
            return small_shop

        yield open_shop


@pytest.fixture
def mailbox(outside_servers):
    mailbox = Mailbox()
    port = outside_servers.enter_context(mail_server(mailbox))
    mailbox.settings = {
        "smtp_host": "127.0.0.1",
        "smtp_port": port,
        "smtp_security": "none",
        "mail_from": "bot@shop.example",
    }
    return mailbox


@pytest.fixture
def backend(outside_servers):
    backend = Backend()
    url = outside_servers.enter_context(served(backend.app))
    backend.settings = {"webhook_url": url, "webhook_secret": WEBHOOK_SECRET}
    return backend


@pytest.fixture(scope="session")
def public_data(pytestconfig):
    folder = pytestconfig.rootpath.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(autouse=True)
def no_leftover_log_sinks():
    """A command sets up logging for the rest of its process, which here outlives the test."""
    yield
    logger.remove()
