"""Failures that a person can act on. Each way in turns them into its own kind of answer."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar


class ShopclerkError(Exception):
    """Its message is one line that is safe to show to the caller."""

    code: ClassVar[str] = "error"


class BadSetting(ShopclerkError):
    code = "bad_setting"


class BadInput(ShopclerkError):
    code = "bad_input"


class TooLarge(BadInput):
    code = "too_large"


class Unavailable(ShopclerkError):
    """Something that Shopclerk depends on cannot be reached just now."""

    code = "unavailable"


class NotSignedIn(ShopclerkError):
    code = "not_signed_in"


class Forbidden(ShopclerkError):
    code = "forbidden"


class CodeRejected(ShopclerkError):
    code = "code_rejected"


class NoMail(ShopclerkError):
    """Guests cannot prove an order, because no code can be sent."""

    code = "no_mail"


class Busy(ShopclerkError):
    code = "busy"


class TooManyRequests(ShopclerkError):
    code = "too_many_requests"

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class NotFound(ShopclerkError):
    """Also the answer for a record that belongs to somebody else."""

    code = "not_found"

    def __init__(self, kind: str, key: str) -> None:
        super().__init__(f"{kind.capitalize()} {key} was not found.")
        self.kind = kind
        self.key = key


def describe_problems(
    problems: Iterable[Mapping[str, Any]], name: Callable[[str], str] = str
) -> list[str]:
    """Pydantic's findings, a line each. The rejected values stay out, since one may be secret."""
    lines = []
    for problem in problems:
        place = ".".join(map(str, problem["loc"]))
        reason = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            reason = "there is no such key"
        elif problem["type"] == "string_pattern_mismatch":
            reason = "is not in the expected form, or holds a control character"
        lines.append(f"{name(place)}: {reason}" if place else reason)
    return lines
