import pytest

from tests.support.small_shop import CUSTOMERS, PRODUCTS, SmallShop, order


@pytest.fixture
def start_machine(start, database_url, tmp_path):
    """A server with a home of its own, which shares only the database with the others."""

    def start_machine(name, demo=False, **settings):
        server = start(demo, home=tmp_path / name, database_url=database_url, **settings)
        # FastAPI builds its routes on the first request, which would decide any race.
        server.http.get("/api/no-such-route")
        return server

    return start_machine


@pytest.fixture
def start_two(start_machine, tmp_path):
    """Two servers of one shop, in which Ann's order A1001 is pending."""

    def start_two(**settings):
        for name in ("one", "two"):
            (tmp_path / name).mkdir()
            (tmp_path / name / "shop.toml").write_text('[rules]\napplied_by = "shopclerk"')
        one, two = (start_machine(name, **settings) for name in ("one", "two"))
        pending = order("pending", id="A1001")
        SmallShop(one.application).push(pending, customers=CUSTOMERS, products=PRODUCTS)
        return one, two

    return start_two
