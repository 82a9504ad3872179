"""The suite's two passes: `pytest` on SQLite, and `pytest --postgres`. This is a pytest plugin."""

import os

import pytest

from shopclerk import wiring
from tests.support.cluster import running_cluster
from tests.support.databases import PostgresDatabases, SqliteFiles

# A test has no database unless it has one of these, directly or through another fixture.
WAYS_TO_A_DATABASE = {"databases", "models", "tmp_path"}


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Run on PostgreSQL, not on SQLite.")


def pytest_configure(config):
    config.addinivalue_line(
        "markers",
        "sqlite: is about SQLite. With --postgres its homes stay on SQLite, and it runs only if it "
        "also asks for `database_url`.",
    )
    config.addinivalue_line("markers", "postgres: runs only with --postgres.")
    config.addinivalue_line("markers", "browser: drives Chromium. Asking for `browser` sets it.")
    config.addinivalue_line(
        "markers", "faults: runs a server as a process, or stops or starves its database."
    )


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since some tests wait for a retry or a deadline."""
    return (yield) + 1


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker("browser")


def pytest_collection_modifyitems(config, items):
    belongs = _runs_on_postgres if config.getoption("postgres") else _runs_on_sqlite
    config.hook.pytest_deselected(items=[each for each in items if not belongs(each)])
    items[:] = filter(belongs, items)


def _runs_on_sqlite(test):
    return not test.get_closest_marker("postgres")


def _runs_on_postgres(test):
    ways = {"database_url"} if test.get_closest_marker("sqlite") else WAYS_TO_A_DATABASE
    return not _runs_on_sqlite(test) or not ways.isdisjoint(test.fixturenames)


@pytest.fixture(scope="session", autouse=True)
def chosen_databases(request, tmp_path_factory):
    if not request.config.getoption("postgres"):
        yield SqliteFiles()
        return
    with running_cluster() as cluster, pytest.MonkeyPatch.context() as patch:
        chosen = PostgresDatabases(cluster.url, tmp_path_factory.getbasetemp())
        patch.setattr(wiring, "Database", chosen.open_for_home)
        yield chosen


@pytest.fixture(scope="session")
def databases(chosen_databases):
    """Asking for this puts a test in both passes."""
    return chosen_databases


@pytest.fixture
def database_url(request, databases, tmp_path):
    """A database with no tables yet on PostgreSQL. SQLite needs no URL."""
    if request.config.getoption("postgres"):
        return databases.url(tmp_path / "by-url", like="template1")
    return None


@pytest.fixture(scope="session")
def checked_folders():
    return set()


@pytest.fixture(autouse=True)
def no_test_stays_on_sqlite(request, chosen_databases, tmp_path_factory, checked_folders):
    """Looks for SQLite's files afterwards, which also finds those of a test's other processes."""
    is_about_sqlite = bool(request.node.get_closest_marker("sqlite"))
    with chosen_databases.for_one_test(homes_on_sqlite=is_about_sqlite):
        yield
    base = tmp_path_factory.getbasetemp()
    names = set(os.listdir(base)) - checked_folders  # noqa: PTH208 Thousands of `Path`s are slow.
    checked_folders |= names
    folders = [base / name for name in names]
    found = [file for each in folders if not each.is_symlink() for file in each.rglob("*.db")]
    if is_about_sqlite:
        return
    if request.config.getoption("postgres") or not _runs_on_postgres(request.node):
        assert not found, "Open it through the `databases` fixture, or mark the test `sqlite`."
