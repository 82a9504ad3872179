import pytest

from tests.support.small_shop import order


@pytest.fixture
def staffed(open_shop, start, mailbox, backend):
    """A real shop, served, that can reach its staff and its customers."""

    def staffed(staff="", rules="", **settings):
        section = f'{rules}\n[staff]\nemail = "team@shop.example"\n{staff}'
        open_shop(order("delivered"), rules=section, shop='timezone = "Europe/Berlin"', **settings)
        return start(demo=False, **mailbox.settings, **backend.settings, **settings)

    return staffed


@pytest.fixture
def letters_to(mailbox):
    return lambda address: [each for each in mailbox.letters if each.recipients == [address]]


@pytest.fixture
def events(backend):
    return lambda kind: [event["data"] for _, event in backend.calls if event["type"] == kind]
