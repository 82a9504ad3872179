import os
import shutil
from contextlib import ExitStack

import httpx
import platformdirs
import pytest

from shopclerk.app import build_app
from shopclerk.rag.embedding import Embedders
from shopclerk.rag.language import LanguageDetector
from shopclerk.settings import Settings
from shopclerk.store.database import Database
from shopclerk.wiring import LocalModels, assemble
from tests.support.scripted_model import KEY, ScriptedModel
from tests.support.serving import served
from tests.support.shops import SECRET, Clock, Running


@pytest.fixture(scope="session", autouse=True)
def no_real_settings(tmp_path_factory):
    """No test can reach a developer's model, mail server or home, through a variable or `.env`."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("SHOPCLERK_", "DEEPSEEK_", "OPENAI_")):
                patch.delenv(name)
        patch.setenv("SHOPCLERK_HOME", str(tmp_path_factory.mktemp("default-home")))
        patch.chdir(tmp_path_factory.mktemp("work"))
        yield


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
    from shopclerk.agent.routing import Router

    return Router(embedders, detector, cache)


@pytest.fixture(scope="session")
def models(embedders, detector, router):
    return LocalModels(embedders, detector, router)


@pytest.fixture
def database(tmp_path):
    database = Database(tmp_path / "empty.db")
    database.migrate()
    yield database
    database.close()


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(scope="session")
def seeded_demo(tmp_path_factory, models):
    home = tmp_path_factory.mktemp("seeded")
    clerk = assemble(Settings(home=home), demo=True, models=models)
    clerk.warm()
    clerk.database.close()
    return home / "demo"


@pytest.fixture
def start(tmp_path, seeded_demo, models, clock):
    """Serves Shopclerk on loopback. Two starts in one test share their home, as after a restart."""
    shutil.copytree(seeded_demo, tmp_path / "home" / "demo")

    with ExitStack() as stack:

        def start(demo=True, **settings):
            defaults = {
                "home": tmp_path / "home",
                "identity_secret": SECRET,
                "rate_limit": "999/second",
            }
            clerk = assemble(Settings(**defaults | settings), demo=demo, clock=clock, models=models)
            url = stack.enter_context(served(build_app(clerk)))
            return Running(clerk, url, stack.enter_context(httpx.Client(base_url=url, timeout=60)))

        yield start


@pytest.fixture
def demo(start):
    """The demo shop, with no model."""
    return start()


@pytest.fixture
def model():
    model = ScriptedModel()
    with served(model.app) as model.url:
        yield model
    assert not model.violations


@pytest.fixture
def start_with_model(model, start):
    def start_with_model(**settings):
        defaults = {"deepseek_api_key": KEY, "deepseek_api_base": model.url, "shortcuts": False}
        return start(**defaults | settings)

    return start_with_model
