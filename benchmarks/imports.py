"""Measures `shopclerk import` on made-up orders: its time, its CPU time and its peak memory.

    python benchmarks/imports.py [--orders 100000] [--kind shopify|sheet|workbook|json] [--once]

The real command runs on a new home with SQLite, and then again on the same file. Meanwhile this
process writes to the database ten times a second, as chat would, and notes its longest wait.
"""

import argparse
import csv
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from io import BytesIO
from itertools import chain
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

FIRST_NAMES = ("Ann", "Jörg", "Zoé", "Omar", "Mei", "Luis", "Priya", "Tom")
LAST_NAMES = ("Lee", "Müller", "Lefèvre", "Haddad", "Wang", "Ortega", "Nair", "Baker")
SHIPPING = Decimal("4.90")
UNREAD = {f"Unread {n}": "some text" for n in range(54)}
"""With these, the export is as wide as Shopify's own."""
CELLS, TEXTS = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
XMLNS = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'


@dataclass(frozen=True)
class Sale:
    number: int
    buyer: int
    placed: datetime
    has_shipped: bool
    lines: list[tuple[int, int, Decimal]]
    """Product, quantity and price."""

    @property
    def name(self) -> str:
        return f"{FIRST_NAMES[self.buyer % 8]} {LAST_NAMES[self.buyer // 8 % 8]}"

    @property
    def email(self) -> str:
        return f"buyer{self.buyer}@example.com"

    @cached_property
    def subtotal(self) -> Decimal:
        return sum((quantity * price for _, quantity, price in self.lines), Decimal())

    @cached_property
    def tax(self) -> Decimal:
        return round(self.subtotal * Decimal("0.08"), 2)

    @property
    def total(self) -> Decimal:
        return self.subtotal + self.tax + SHIPPING


def sales(count: int) -> Iterator[Sale]:
    """Of one to four lines each, and three to a buyer."""
    chance, start = random.Random(1), datetime(2024, 1, 1, tzinfo=UTC)
    for number in range(count):
        products = chance.sample(range(2000), chance.randint(1, 4))
        lines = [(each, chance.randint(1, 3), Decimal(499 + 7 * each) / 100) for each in products]
        placed = start + timedelta(days=700 * number / count)
        yield Sale(
            1001 + number, chance.randrange(count // 3 + 1), placed, chance.random() < 0.9, lines
        )


def shopify_rows(sale: Sale) -> Iterator[dict[str, object]]:
    when = f"{sale.placed:%Y-%m-%d %H:%M:%S %z}"
    shared = {"Name": f"#{sale.number}", "Email": sale.email, "Created at": when}
    order = {
        "Financial Status": "paid",
        "Paid at": when,
        "Fulfillment Status": "fulfilled" if sale.has_shipped else "unfulfilled",
        "Fulfilled at": when if sale.has_shipped else "",
        "Currency": "USD",
        "Subtotal": sale.subtotal,
        "Shipping": SHIPPING,
        "Taxes": sale.tax,
        "Total": sale.total,
        "Discount Amount": "0.00",
        "Refunded Amount": "0.00",
        "Billing Name": sale.name,
        "Shipping Address1": f"{sale.buyer} Old Road",
        "Shipping City": "Salem",
        "Shipping Zip": "'07301",
        "Shipping Country": "US",
        "Id": 5_500_000_000_000 + sale.number,
        **UNREAD,
    }
    for product, quantity, price in sale.lines:
        line = {
            "Lineitem name": f"Product {product}",
            "Lineitem sku": f"P-{product}",
            "Lineitem quantity": quantity,
            "Lineitem price": price,
            "Lineitem discount": "0.00",
        }
        yield {**shared, **order, **line}
        order = {}


def sheet_rows(sale: Sale) -> Iterator[dict[str, object]]:
    order = {
        "Bestellnummer": f"{sale.number:08}",
        "Datum": f"{sale.placed:%d.%m.%Y %H:%M}",
        "Kundennummer": f"K{sale.buyer}",
        "Kunde": sale.name,
        "E-Mail": sale.email,
        "Lieferadresse": f"Alte Straße {sale.buyer}",
        "Status": "Versendet" if sale.has_shipped else "Bezahlt",
        "Versandkosten": in_euros(SHIPPING),
        "MwSt.": in_euros(sale.tax),
        "Gesamtbetrag": in_euros(sale.total),
        "Sendungsnummer": f"00340{sale.number:015}" if sale.has_shipped else "",
    }
    for product, quantity, price in sale.lines:
        line = {"Artikel": f"Produkt {product}", "Menge": quantity, "Einzelpreis": in_euros(price)}
        yield order | line


def in_euros(amount: Decimal) -> str:
    return f"{amount} €".replace(".", ",")


def as_record(sale: Sale) -> dict[str, object]:
    return {
        "id": sale.number,
        "customer_id": f"K{sale.buyer}",
        "email": sale.email,
        "currency": "USD",
        "status": "shipped" if sale.has_shipped else "confirmed",
        "address": {"line1": f"{sale.buyer} Old Road", "city": "Salem"},
        "items": [
            {"variant_id": f"P-{each}", "name": f"Product {each}", "quantity": n, "price": price}
            for each, n, price in sale.lines
        ],
        "tax": sale.tax,
        "shipping": SHIPPING,
        "payments": [{"kind": "payment", "amount": sale.total}],
        "placed_at": sale.placed,
    }


def write(file: Path, kind: str, count: int) -> None:
    if kind == "json":
        with file.open("w", encoding="utf-8") as stream:
            stream.write('{"orders": [')
            for at, sale in enumerate(sales(count)):
                stream.write(("," if at else "") + json.dumps(as_record(sale), default=str))
            stream.write("]}")
        return
    named = chain.from_iterable(
        map(shopify_rows if kind == "shopify" else sheet_rows, sales(count))
    )
    header = list(first := next(named))
    rows = chain([header], (map(row.get, header) for row in chain([first], named)))
    if kind == "workbook":
        write_workbook(file, rows)
        return
    with file.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=";" if kind == "sheet" else ",").writerows(rows)


def write_workbook(file: Path, rows: Iterable[Iterable[object]]) -> None:
    """The library gives only the empty book, since it takes minutes over the cells."""
    Workbook().save(blank := BytesIO())
    texts: dict[object, int] = {}
    with ZipFile(blank) as empty, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in set(empty.namelist()) - {CELLS, TEXTS}:
            book.writestr(name, empty.read(name))
        with book.open(CELLS, "w") as sheet:
            sheet.write(f"<worksheet {XMLNS}><sheetData>".encode())
            for row in rows:
                cells = (
                    f"<c><v>{cell}</v></c>"
                    if isinstance(cell, int)
                    else f'<c t="s"><v>{texts.setdefault(cell, len(texts))}</v></c>'
                    for cell in row
                )
                sheet.write(f"<row>{''.join(cells)}</row>".encode())
            sheet.write(b"</sheetData></worksheet>")
        shared = "".join(f"<si><t>{text}</t></si>" for text in texts)
        book.writestr(TEXTS, f"<sst {XMLNS}>{shared}</sst>")


def wait_to_write(database: Path) -> float:
    began = time.perf_counter()
    with closing(sqlite3.connect(database, timeout=60, isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        connection.execute("COMMIT")
    return time.perf_counter() - began


def run(home: Path, *arguments: object) -> str:
    command = [sys.executable, "-m", "shopclerk", *map(str, arguments)]
    settings = os.environ | {"SHOPCLERK_HOME": str(home), "SHOPCLERK_DATABASE_URL": ""}
    database, waits, began = home / "shopclerk.db", [0.0], time.perf_counter()
    is_ready = database.exists()
    with subprocess.Popen(command, env=settings, cwd=home, stdout=subprocess.PIPE) as process:
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            waits += [wait_to_write(database)] if is_ready else []
            time.sleep(0.1)
        _, status, usage = ended
        output = process.communicate()[0].decode()
    if status:
        sys.exit(f"The command failed.\n{output}")
    megabytes = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
    return (
        f"{time.perf_counter() - began:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU, "
        f"{megabytes:.0f} MB, longest wait to write {max(waits):.2f} s; "
        + "".join(output.splitlines()[1:2]).strip()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orders", type=int, default=100_000)
    parser.add_argument(
        "--kind", choices=["shopify", "sheet", "workbook", "json"], default="shopify"
    )
    parser.add_argument("--once", action="store_true", help="Do not import a second time.")
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home, file = Path(folder), Path(folder) / "orders"
        write(file, chosen.kind, chosen.orders)
        print(f"{chosen.orders:,} orders, {chosen.kind}, {file.stat().st_size / 1e6:.0f} MB")
        run(home, "keys", "list")
        for label in ["first"] if chosen.once else ["first", "again"]:
            print(f"{label}: {run(home, 'import', file)}", flush=True)


if __name__ == "__main__":
    main()
