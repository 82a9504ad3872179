"""The named accounts with which staff sign in to the desk."""

from shopclerk.models.caller import Caller
from shopclerk.models.value import Moment, Value


class StaffAccount(Value):
    name: str
    is_admin: bool
    created_at: Moment
    disabled_at: Moment | None = None

    @property
    def caller(self) -> Caller:
        return Caller.staff(self.name, is_admin=self.is_admin)
