"""What a connector for a shop platform provides, and the list of them."""

from collections.abc import Mapping
from typing import Literal, Protocol

from shopclerk.models.imports import ImportedOrder
from shopclerk.services.connectors.shopify import connector as shopify
from shopclerk.services.connectors.woocommerce import connector as woocommerce
from shopclerk.services.imports.statuses import ImportContext

Headers = Mapping[str, str]


class Connector(Protocol):
    """A module that reads one platform's order webhooks. Header names are in lower case."""

    SECRET_SETTING: str
    """The field of `Settings` that holds the key to its signatures."""
    SIGNATURE_HEADER: str
    DELETES_REFUNDS: bool
    """A refund can be deleted there, without a change to the order's time."""

    def is_ping(self, body: bytes) -> bool:
        """Whether it is an unsigned request that only tries the address."""

    def delivery_id(self, headers: Headers, body: bytes) -> str | None:
        """What a retry has in common with the first try."""

    def is_creation(self, headers: Headers) -> bool: ...

    def read(self, headers: Headers, body: bytes, context: ImportContext) -> ImportedOrder | None:
        """`None` for a message that says nothing of use."""


Platform = Literal["shopify", "woocommerce"]
CONNECTORS: dict[Platform, Connector] = {"shopify": shopify, "woocommerce": woocommerce}
