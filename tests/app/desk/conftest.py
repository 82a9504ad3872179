from contextlib import ExitStack

import pytest

from tests.support.desk import PASSWORD, Desk
from tests.support.serving import client_of


@pytest.fixture
def stranger(start):
    """Opens a shop's desk without signing in. It asks for `start` so as to close before it."""
    with ExitStack() as stack:

        def stranger(shop):
            http = client_of(shop.url, follow_redirects=True)
            return Desk(stack.enter_context(http))

        yield stranger


@pytest.fixture
def sign_in(stranger):
    """Makes an account in a running shop, and signs in with it."""

    def sign_in(shop, name="Mia", admin=True):
        shop.application.services.staff.add(name, PASSWORD, is_admin=admin)
        desk = stranger(shop)
        desk.sign_in(name).raise_for_status()
        return desk

    return sign_in


@pytest.fixture
def staffed(open_shop, start, sign_in):
    """A small real shop with these orders and rules, and its desk as an admin."""

    def staffed(*orders, rules="", applied_by="shopclerk", **settings):
        shop = open_shop(*orders, rules=rules, applied_by=applied_by, **settings)
        return shop, sign_in(start(demo=False, **settings))

    return staffed


@pytest.fixture
def desk(demo, sign_in):
    """The demo's desk, as an admin."""
    return sign_in(demo)
