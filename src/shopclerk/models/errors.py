"""Failures that a person can act on. Each way in turns them into its own kind of answer."""

from typing import ClassVar


class ShopclerkError(Exception):
    """Its message is one line that is safe to show to the caller."""

    code: ClassVar[str] = "error"


class BadSetting(ShopclerkError):
    code = "bad_setting"


class BadInput(ShopclerkError):
    code = "bad_input"


class Unavailable(ShopclerkError):
    """Something that Shopclerk depends on cannot be reached just now."""

    code = "unavailable"


class NotSignedIn(ShopclerkError):
    code = "not_signed_in"


class Forbidden(ShopclerkError):
    code = "forbidden"


class Busy(ShopclerkError):
    code = "busy"


class NotFound(ShopclerkError):
    """Also the answer for a record that belongs to somebody else."""

    code = "not_found"

    def __init__(self, kind: str, key: str) -> None:
        super().__init__(f"{kind.capitalize()} {key} was not found.")
        self.kind = kind
        self.key = key
