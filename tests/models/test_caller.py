import pytest

from shopclerk.models.caller import SHOPCLERK, Caller, Role
from shopclerk.models.errors import Forbidden


@pytest.mark.parametrize(
    "caller",
    [
        Caller(role=Role.STAFF, name="staff:new"),
        Caller.staff("mia"),
        Caller.analyst("mia"),
        Caller.customer("ann"),
        Caller.guest("g"),
        Caller.admin("mia").in_chat("conv_1"),
        SHOPCLERK,
    ],
)
def test_nobody_is_an_admin_unless_made_one(caller):
    with pytest.raises(Forbidden):
        caller.require_admin()
