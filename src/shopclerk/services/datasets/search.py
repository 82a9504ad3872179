"""The two open-ended ways into a data set: SQL, and search by word and meaning."""

import threading
from dataclasses import dataclass

from shopclerk.analytics import word_search
from shopclerk.analytics.audit import AuditLog
from shopclerk.analytics.sandbox import SqlSandbox
from shopclerk.analytics.sheets import Progress
from shopclerk.analytics.snapshot import Snapshot
from shopclerk.analytics.vector_index import DatasetIndex
from shopclerk.models.caller import Caller, Role
from shopclerk.models.datasets import LIVE, DatasetRecord, QueryRows
from shopclerk.models.errors import BadInput
from shopclerk.models.value import Clock
from shopclerk.rag.embedding import Embedder
from shopclerk.services.datasets.live_dataset import LiveDataset

INDEXED_ON_THE_SPOT = 100
"""So few new messages take about a second, which is quicker than being asked again."""
CANDIDATES = 200
WORDS_WEIGHT = 0.9


@dataclass(frozen=True)
class SearchResult:
    hits: list[tuple[DatasetRecord, float]]
    indexed: float = 1
    """Below 1, there are no hits yet."""


class DatasetSearch:
    def __init__(
        self,
        live: LiveDataset,
        sandbox: SqlSandbox,
        audit: AuditLog,
        embedder: Embedder,
        threshold: float,
        clock: Clock,
    ) -> None:
        self._live = live
        self._sandbox = sandbox
        self._audit = audit
        self._embedder = embedder
        self._threshold = threshold
        self._clock = clock
        self._indexes: dict[str, DatasetIndex] = {}
        self._lock = threading.Lock()

    def query(self, caller: Caller, snapshot: Snapshot, sql: str) -> QueryRows:
        caller.require(Role.STAFF)
        found = None
        try:
            found = self._sandbox.run(snapshot.file, sql)
            return found
        finally:
            rows = len(found.rows) if found else None
            self._audit.write(self._clock(), caller.name, snapshot.dataset.name, sql, rows)

    def search(self, caller: Caller, snapshot: Snapshot, query: str, limit: int) -> SearchResult:
        index = self._index(caller, snapshot)
        if 0 < len(index.missing()) <= INDEXED_ON_THE_SPOT:
            index.build(lambda _share: None, waits=False)
        if missing := len(index.missing()):
            failure = index.failure
            index.build_in_background()
            if failure:
                raise failure
            return SearchResult([], indexed=1 - missing / index.size)
        by_word = word_search.holding(snapshot, query, CANDIDATES)
        by_meaning = dict(index.nearest(query, CANDIDATES))
        found = {*by_word, *(row for row, score in by_meaning.items() if score >= self._threshold)}
        # Either is evidence by itself, and both together are more.
        scores = {
            row: 1 - (1 - WORDS_WEIGHT * by_word.get(row, 0)) * (1 - max(by_meaning.get(row, 0), 0))
            for row in sorted(found)
        }
        rows = sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
        longest = max(word_search.words_of(query), key=len, default="")
        records = snapshot.records(rows, showing=longest)
        return SearchResult(list(zip(records, map(scores.__getitem__, rows), strict=True)))

    def index(self, caller: Caller, snapshot: Snapshot, on_progress: Progress) -> int:
        """Returns once every message can be found, with the number of different ones."""
        index = self._index(caller, snapshot)
        index.build(on_progress)
        return index.size

    def after_erasure(self) -> None:
        """The audit log is touched too, since a query on `live` may name or quote the customer."""
        self._live.forget()
        self._audit.blank_strings(LIVE)

    def close(self) -> None:
        self._sandbox.close()

    def _index(self, caller: Caller, snapshot: Snapshot) -> DatasetIndex:
        caller.require(Role.STAFF)
        name = snapshot.dataset.name
        if not snapshot.dataset.roles.message:
            raise BadInput(f"{name} has no column of messages. Add it again with --message.")
        with self._lock:
            if name not in self._indexes or self._indexes[name].snapshot is not snapshot:
                self._indexes[name] = DatasetIndex(snapshot, self._embedder)
            return self._indexes[name]
