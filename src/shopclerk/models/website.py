"""The shop's own site, as far as the chat needs to know it: its origins and its colour."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, AnyHttpUrl, BeforeValidator, ConfigDict, ValidationError

from shopclerk.models.value import Value

DEFAULT_PORTS = {"http": 80, "https": 443}
HOST = re.compile(r"[a-z\d_-]+(\.[a-z\d_-]+)*")


def _origin(address: str) -> str:
    """As a browser spells it, from whatever the address bar showed."""
    try:
        url = AnyHttpUrl(address if "://" in address else f"https://{address}")
    except ValidationError:
        url = None
    if not url or url.username or not HOST.fullmatch(url.host or ""):
        raise ValueError("must be one site's address, such as https://shop.example")
    port = "" if url.port == DEFAULT_PORTS[url.scheme] else f":{url.port}"
    return f"{url.scheme}://{url.host}{port}"


def _listed(addresses: Any) -> Any:
    return addresses.replace(",", " ").split() if isinstance(addresses, str) else addresses


def _hex_colour(text: str) -> str:
    digits = text.removeprefix("#").lower()
    if not re.fullmatch(r"([\da-f]{3}){1,2}", digits):
        raise ValueError("must be a colour such as #1d5c4b")
    return "#" + (digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))


Colour = Annotated[str, AfterValidator(_hex_colour)]
Origin = Annotated[str, AfterValidator(_origin)]


class Widget(Value):
    """`[widget]` in shop.toml."""

    model_config = ConfigDict(extra="forbid")

    origins: Annotated[tuple[Origin, ...], BeforeValidator(_listed)] = ()
    """The sites that may show it."""
