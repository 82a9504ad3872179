"""The product catalogue, which is open to everyone."""

from collections.abc import Iterable
from difflib import get_close_matches

from shopclerk.db.database import Database
from shopclerk.models.errors import BadInput, NotFound
from shopclerk.models.shop import Product
from shopclerk.services.orders import shop_queries

MAX_SUGGESTIONS = 10


class Products:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, product_id: str) -> Product | None:
        """By its own id or by that of a variant, which is all that an order shows."""
        with self._database.read() as connection:
            product = shop_queries.product(connection, product_id)
            return product or shop_queries.products_of(connection, [product_id]).get(product_id)

    def of_variants(self, variant_ids: Iterable[str]) -> dict[str, Product]:
        with self._database.read() as connection:
            return shop_queries.products_of(connection, variant_ids)

    def get(self, product_id: str) -> Product:
        product = self.find(product_id)
        if product is None:
            raise NotFound("product", product_id)
        return product

    def named(self, name: str) -> Product:
        """The exact name, else one that contains it, else one that is nearly it."""
        names, wanted = self.names(), name.casefold()
        near = get_close_matches(wanted, [known.casefold() for known in names.values()], cutoff=0.8)
        matches = (
            [id_ for id_, known in names.items() if known.casefold() == wanted]
            or [id_ for id_, known in names.items() if wanted in known.casefold()]
            or [id_ for id_, known in names.items() if known.casefold() in near]
        )
        if not matches:
            raise NotFound("product", name)
        if len(matches) > 1:
            listed = ", ".join(f"{names[id_]} ({id_})" for id_ in matches[:MAX_SUGGESTIONS])
            raise BadInput(f"Several products match. Choose one by its id: {listed}.")
        return self.get(matches[0])

    def names(self) -> dict[str, str]:
        with self._database.read() as connection:
            return shop_queries.product_names(connection)
