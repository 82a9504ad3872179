import pytest

from tests.support.platforms import SETTINGS
from tests.support.walk import Walk


@pytest.fixture
def walk(open_shop, start, mailbox):
    open_shop()
    return Walk(start(demo=False, **SETTINGS, **mailbox.settings))
