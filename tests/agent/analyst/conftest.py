import pytest

from shopclerk.settings import Settings
from shopclerk.wiring import build_application
from tests.support.questioning import Questioning
from tests.support.scripted_model import KEY


@pytest.fixture
def open_helpdesk(open_shop):
    """Two in one test share their home, as after a restart."""

    def open_helpdesk(**settings):
        shop = Questioning(open_shop(**settings).application)
        shop.add()
        return shop

    return open_helpdesk


@pytest.fixture
def helpdesk(open_helpdesk):
    return open_helpdesk()


@pytest.fixture
def with_model(open_helpdesk, model):
    return open_helpdesk(deepseek_api_key=KEY, deepseek_api_base=model.url)


@pytest.fixture(scope="module")
def shared(tmp_path_factory, models):
    """For tests that only ask, each in a session of its own."""
    home = tmp_path_factory.mktemp("analyst") / "home"
    shop = Questioning(build_application(Settings(home=home), models=models))
    shop.add()
    yield shop
    shop.application.services.dataset_search.close()
    shop.application.database.close()
