"""`shopclerk import`"""

from pathlib import Path
from typing import Annotated

import typer

from shopclerk.cli.home import open_clerk
from shopclerk.models.caller import Caller


def import_files(
    files: Annotated[list[Path], typer.Argument(help="Shop files, in JSON.", show_default=False)],
) -> None:
    """Insert or update customers, products and orders. An error in any file changes nothing."""
    from shopclerk.services.imports import read_shop_file

    contents = [read_shop_file(file) for file in files]
    with open_clerk(demo=False) as clerk:
        for file, shop_file in zip(files, contents, strict=True):
            saved = clerk.services.imports.save(Caller.staff("command-line"), shop_file)
            print(
                f"{file}: {saved.customers} customers, {saved.products} products, "
                f"{saved.orders} orders"
            )
            if saved.outdated_orders:
                print(
                    f"  {saved.outdated_orders} more were left out, being older than those stored"
                )
