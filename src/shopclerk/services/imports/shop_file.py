"""Reads the JSON shop file a record at a time."""

import codecs
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ijson
from pydantic import ValidationError

from shopclerk.files.size_limits import check_nesting
from shopclerk.models.errors import BadInput, describe_problems
from shopclerk.models.imports import FileProblem, ImportedOrder, OnProgress
from shopclerk.models.shop import Customer, Order, Product, ShopFile
from shopclerk.services.imports.checked_file import CheckedFile, as_record

PROGRESS_EVERY = 2000
BEFORE_TEXT = codecs.BOM_UTF8 + codecs.BOM_UTF32 + b" \t\r\n"
Entry = Customer | Product | Order


def is_shop_file(file: Path) -> bool:
    return file.suffix.lower() == ".json" or first_character(file) == b"{"


def first_character(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(256).lstrip(BEFORE_TEXT)[:1]


def read_shop_file(file: Path, checked_file: CheckedFile, on_progress: OnProgress) -> None:
    check_nesting(file)
    seen: dict[str, set[str]] = {}
    kinds: dict[str, type[Entry]] = {"customers": Customer, "products": Product, "orders": Order}
    try:
        for section in _sections(file, checked_file):
            with _as_utf8(file) as stream:
                # Its numbers come as decimals, so no amount ever passes through a float.
                for at, record in enumerate(ijson.items(stream, f"{section}.item")):
                    if at % PROGRESS_EVERY == 0:
                        on_progress(f"Checking {section}", at, None)
                    try:
                        entry = kinds[section].model_validate(record)
                    except ValidationError as error:
                        found = [e | {"loc": (section, at, *e["loc"])} for e in error.errors()]
                        for problem in describe_problems(found):
                            checked_file.errors.add(FileProblem(message=problem))
                    else:
                        _note_repeats(entry, seen, checked_file)
                        _add(entry, checked_file)
    except (ijson.JSONError, ValueError) as error:
        cause, _, excerpt = str(error).partition("\n")
        if near := "".join(filter(str.isprintable, excerpt.partition("\n")[0])).strip():
            cause = f"{cause.rstrip('.')}, near {near!r}"
        raise BadInput(f"It is not a shop file in JSON and UTF-8: {cause}") from None


@contextmanager
def _as_utf8(file: Path) -> Iterator[Any]:
    with file.open("rb") as stream:
        encoding = json.detect_encoding(stream.peek()[:4])
        recoded = codecs.EncodedFile(stream, "utf-8", encoding)
        # The parser would go round the recoding, through the `readinto` of the stream beneath.
        yield stream if encoding == "utf-8" else SimpleNamespace(read=recoded.read)


def _sections(file: Path, checked_file: CheckedFile) -> list[str]:
    sections = []
    with _as_utf8(file) as stream:
        events = ijson.parse(stream)
        if next(events)[1] != "start_map":
            raise ValueError("write an object with customers, products or orders")
        for prefix, event, name in events:
            if prefix or event != "map_key":
                continue
            if name not in ShopFile.model_fields:
                checked_file.errors.add(FileProblem(message=f"{name}: there is no such key"))
            elif next(events)[1] != "start_array":
                checked_file.errors.add(FileProblem(message=f"{name}: must be a list"))
            else:
                sections.append(name)
    return list(dict.fromkeys(sections))


def _note_repeats(entry: Entry, seen: dict[str, set[str]], checked_file: CheckedFile) -> None:
    for each in (entry, *(entry.variants if isinstance(entry, Product) else ())):
        kind = type(each).__name__.lower()
        if each.id in seen.setdefault(kind, set()):
            checked_file.errors.add(
                FileProblem(message=f"{kind} {each.id} appears 2 times or more")
            )
        seen[kind].add(each.id)


def _add(entry: Entry, checked_file: CheckedFile) -> None:
    if isinstance(entry, Order):
        checked_file.orders.add(as_record(ImportedOrder(order=entry)))
    else:
        spool = checked_file.customers if isinstance(entry, Customer) else checked_file.products
        spool.add(as_record(entry))
