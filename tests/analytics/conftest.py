import pytest

from tests.support.questioning import Questioning


@pytest.fixture
def shop(open_shop):
    """With no data set yet."""
    return Questioning(open_shop().application)


@pytest.fixture
def helpdesk(shop):
    shop.add()
    return shop
