"""Keeps records on disk between an import's passes, so that no file has to fit in memory."""

from collections.abc import Iterable, Iterator
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, TypeVar

T = TypeVar("T")


class Spool:
    """Each record is one line of JSON."""

    def __init__(self) -> None:
        self._file: IO[bytes] = TemporaryFile(buffering=32 * 1024)  # noqa: SIM115
        self._size = 0
        self.count = 0

    def add(self, record: bytes) -> int:
        """Gives the place at which to read it again. Add all before reading any."""
        place = self._size
        self._size += self._file.write(record + b"\n")
        self.count += 1
        return place

    def at(self, place: int) -> bytes:
        self._file.seek(place)
        return self._file.readline()

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(0)
        yield from self._file

    def close(self) -> None:
        self._file.close()


def batches(records: Iterable[T], size: int) -> Iterator[list[T]]:
    records = iter(records)
    while batch := list(islice(records, size)):
        yield batch
