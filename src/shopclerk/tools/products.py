"""Tools that look in the catalogue."""

from typing import Annotated

from pydantic import Field

from shopclerk.models.errors import BadInput
from shopclerk.models.fields import Id, Line
from shopclerk.models.shop import Product
from shopclerk.tools.definition import Call, tool


@tool(about_a_customer=False)
def get_product(
    call: Call,
    product_id: Annotated[Id | None, Field(description="A product's or a variant's id.")] = None,
    name: Annotated[Line | None, Field(description="The product's name, or part of it.")] = None,
) -> Product:
    """A product with its variants, their prices, and whether each is in stock."""
    if product_id:
        return call.services.products.get(product_id)
    if name:
        return call.services.products.named(name)
    raise BadInput("Give product_id or name.")
