"""Search by meaning. Vectors are appended to a file, each under the hash of its text.

So a build that was interrupted goes on where it stopped, a repeated message is embedded once, and
a new version of a data set needs vectors only for what is new.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from hashlib import sha256

import numpy as np
from filelock import FileLock, Timeout
from loguru import logger
from numpy.typing import NDArray

from shopclerk.analytics import sql
from shopclerk.analytics.snapshot import Snapshot, among
from shopclerk.data import DATA
from shopclerk.models.datasets import TABLE
from shopclerk.models.errors import ShopclerkError
from shopclerk.rag.embedding import Embedder, Vectors

BATCH = 64
SCANNED_AT_ONCE = 20_000
PIECE_LENGTH = 500
"""About as much as the model reads. A longer text is cut into pieces that overlap."""
OVERLAP = 100


class DatasetIndex:
    def __init__(self, snapshot: Snapshot, embedder: Embedder) -> None:
        self.snapshot = snapshot
        self._embedder = embedder
        self._file = snapshot.folder / f"{sha256(embedder.name.encode()).hexdigest()[:12]}.vectors"
        # Exports often hold a line break as a backslash and an n.
        words = sql.customer_words(snapshot.dataset.roles)
        self._text = rf"replace({words}, '\n', ' ')"
        self._builder: threading.Thread | None = None
        self.failure: ShopclerkError | None = None
        """Why the last build in the background stopped."""

    @cached_property
    def _hashes(self) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
        """Each different piece's hash, in order, with the first row that holds it."""
        with self.snapshot.cursor() as cursor:
            found = cursor.execute(
                f"SELECT hash, min(row) AS row FROM ({self._cut('true')}) GROUP BY 1 ORDER BY 1"
            ).fetchnumpy()
        return np.asarray(found["hash"], np.uint64), np.asarray(found["row"], np.int64)

    def _cut(self, where: str) -> str:
        """The query for the pieces of those rows."""
        step = PIECE_LENGTH - OVERLAP
        starts = f"unnest(range(1, greatest(length(text) - {OVERLAP}, 1) + 1, {step}))"
        # A short last piece would be only the greetings, which are near many queries.
        starts = f"least({starts}, greatest(length(text) - {PIECE_LENGTH - 1}, 1))"
        texts = f"SELECT rowid AS row, {self._text} AS text FROM {TABLE} WHERE {where}"
        cut = f"SELECT row, substr(text, {starts}, {PIECE_LENGTH}) AS piece FROM ({texts})"
        return f"SELECT row, piece, md5_number_lower(piece) AS hash FROM ({cut}) WHERE piece != ''"

    @cached_property
    def size(self) -> int:
        """How many different messages there are."""
        return len(np.unique(self._hashes[1]))

    def missing(self) -> NDArray[np.int64]:
        hashes, rows = self._hashes
        return np.unique(rows[~np.isin(hashes, self._stored()["hash"])])

    def build(self, on_progress: Callable[[float], None], *, waits: bool = True) -> None:
        """One builds at a time, in any process. One that waits reports the other's progress."""
        lock = FileLock(self._file.with_name(f".{self._file.name}.lock"))
        while self.snapshot.file.exists() and len(missing := self.missing()):
            on_progress(1 - len(missing) / self.size)
            with suppress(Timeout), lock.acquire(timeout=1 if waits else 0):
                return self._append(on_progress)
            if not waits:
                break
        return None

    def build_in_background(self) -> None:
        def build() -> None:
            try:
                self.build(lambda _share: None, waits=False)
            except ShopclerkError as error:
                self.failure = error
            except OSError as error:
                logger.warning("Indexing {} stopped: {}", self.snapshot.dataset.name, error)

        if not (self._builder and self._builder.is_alive()):
            self.failure, self._builder = None, threading.Thread(target=build, name="indexing")
            self._builder.start()

    def nearest(self, query: str, limit: int) -> list[tuple[int, float]]:
        """Rows with their scores: 1 for the same meaning, and 0 for no nearer than by chance."""
        hashes, rows = self._hashes
        stored, vector = self._stored(), self._embedder.embed([query])[0]
        if not (len(hashes) and len(stored)):
            return []
        cosines = np.concatenate([block @ vector for block in _blocks(stored)])
        scores = (cosines - self._chance) / (1 - self._chance)
        places = np.searchsorted(hashes, stored["hash"]).clip(max=len(hashes) - 1)
        current = np.flatnonzero(hashes[places] == stored["hash"])
        best: dict[int, float] = {}
        for each in current[np.argsort(-scores[current], kind="stable")]:
            if len(best) == limit:
                break
            best.setdefault(int(rows[places[each]]), float(scores[each]))
        return list(best.items())

    @cached_property
    def _chance(self) -> float:
        """How near the best match of an unrelated query comes.

        That depends on the model, and rises the more and the shorter the messages are.
        """
        unrelated = (DATA / "analyst" / "unrelated.txt").read_text(encoding="utf-8").splitlines()
        probes = self._embedder.embed(unrelated).T
        best = np.max([(block @ probes).max(axis=0) for block in _blocks(self._stored())], axis=0)
        return float(np.median(best))

    def _append(self, on_progress: Callable[[float], None]) -> None:
        missing = self.missing()
        with self._file.open("ab") as stream:
            stream.truncate(len(self._stored()) * self._entry.itemsize)
            for first in range(0, len(missing), BATCH):
                # The process is ending, or the data set has been removed.
                if not (threading.main_thread().is_alive() and os.fstat(stream.fileno()).st_nlink):
                    return
                rows = missing[first : first + BATCH].tolist()
                found = self.snapshot.fetch(
                    f"SELECT DISTINCT hash, piece FROM ({self._cut(among(rows))})"
                )
                entries = np.empty(len(found), self._entry)
                entries["hash"] = np.array([digest for digest, _ in found], np.uint64)
                entries["vector"] = self._embedder.embed([text for _, text in found])
                stream.write(entries.tobytes())
                stream.flush()
                on_progress(1 - (len(missing) - first - len(rows)) / self.size)

    @cached_property
    def _entry(self) -> np.dtype[np.void]:
        width = self._embedder.embed(["width"]).shape[1]
        return np.dtype([("hash", "<u8"), ("vector", "<f2", width)])

    def _stored(self) -> NDArray[np.void]:
        """Without an entry that a crash left half written."""
        with suppress(FileNotFoundError):
            size = self._file.stat().st_size
            if count := size // self._entry.itemsize:
                return np.memmap(self._file, self._entry, "r", shape=count)
        return np.empty(0, [("hash", "<u8")])


def _blocks(stored: NDArray[np.void]) -> Iterator[Vectors]:
    """So that the file is never held in memory."""
    for first in range(0, len(stored), SCANNED_AT_ONCE):
        yield stored[first : first + SCANNED_AT_ONCE]["vector"].astype(np.float32)
