import platformdirs
import pytest

from shopclerk.rag.embedding import Embedders
from shopclerk.store.database import Database


@pytest.fixture(scope="session")
def cache():
    return platformdirs.user_cache_path("shopclerk")


@pytest.fixture(scope="session")
def embedders(cache):
    return Embedders.local(cache)


@pytest.fixture(scope="session")
def detector():
    from shopclerk.rag.language import LanguageDetector

    return LanguageDetector.load()


@pytest.fixture(scope="session")
def router(embedders, detector, cache):
    from shopclerk.agent.routing import Router

    return Router(embedders, detector, cache)


@pytest.fixture
def database(tmp_path):
    database = Database(f"sqlite:///{tmp_path / 'empty.db'}")
    database.migrate()
    yield database
    database.close()
