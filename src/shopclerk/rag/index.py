"""Finds the passages worth ranking. It is only a cache of what the database holds."""

import json
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import faiss
import numpy as np
from loguru import logger
from numpy.typing import NDArray

from shopclerk.models.errors import BadSetting
from shopclerk.models.knowledge import StoredPassage
from shopclerk.rag.embedding import Vectors
from shopclerk.rag.encoding import EncodedQuery, unpack
from shopclerk.rag.keywords import KeywordIndex, terms

# Raise this when the file's layout, or the way that terms are made, changes.
FORMAT = 4
FILE_NAME = "index.npz"

Fetch = Callable[[Sequence[int]], Iterable[tuple[int, StoredPassage]]]
"""Gives the passages of those revisions, each with its revision."""


class VectorIndex:
    """An exhaustive search at one byte a dimension. Ranking then uses the stored vectors."""

    def __init__(self, serialized: NDArray[np.uint8] | None = None) -> None:
        self._index: faiss.Index | None = None
        if serialized is not None and serialized.size:
            self._index = faiss.deserialize_index(serialized)

    def without(self, passage_ids: NDArray[np.int64]) -> "VectorIndex":
        """A copy, since searches may still be running on this one."""
        copy = VectorIndex()
        if self._index is not None:
            copy._index = faiss.clone_index(self._index)
            if passage_ids.size:
                copy._index.remove_ids(faiss.IDSelectorBatch(passage_ids))
        return copy

    def add(self, passage_id: int, vector: Vectors) -> None:
        if self._index is None:
            self._index = faiss.index_factory(len(vector), "IDMap,SQ8", faiss.METRIC_INNER_PRODUCT)
            self._index.train(np.array([[-1.0], [1.0]], np.float32).repeat(len(vector), axis=1))
        self._index.add_with_ids(vector[None], np.array([passage_id]))

    def nearest(self, vector: Vectors | None, count: int, left_out: NDArray[np.int64]) -> list[int]:
        if self._index is None or vector is None:
            return []
        if len(vector) != self._index.d:
            raise BadSetting(
                "The embedding model is not the one that embedded the documents. Serve it under a "
                "new name and set SHOPCLERK_EMBEDDING_MODEL to that, to embed them again."
            )
        _, ids = self._index.search(vector[None], count + left_out.size)
        found: list[int] = ids[(ids >= 0) & ~np.isin(ids, left_out)][:count].tolist()
        return found

    def serialize(self) -> NDArray[np.uint8]:
        return np.empty(0, np.uint8) if self._index is None else faiss.serialize_index(self._index)


@dataclass(frozen=True)
class PassageIndex:
    model: str
    ids: NDArray[np.int64]
    revisions: NDArray[np.int64]
    """Of each passage's document."""
    multilingual: VectorIndex
    english: VectorIndex
    keywords: KeywordIndex

    @classmethod
    def empty(cls, model: str) -> "PassageIndex":
        none = np.empty(0, np.int64)
        return cls(model, none, none, VectorIndex(), VectorIndex(), KeywordIndex.empty())

    def updated(self, current: Sequence[int], fetch: Fetch) -> "PassageIndex":
        """The index of the `current` revisions. Only those that this one lacks are fetched."""
        wanted = np.array(current, np.int64)
        kept = np.isin(self.revisions, wanted)
        missing = wanted[~np.isin(wanted, self.revisions)]
        if kept.all() and not missing.size:
            return self
        gone = self.ids[~kept]
        multilingual, english = self.multilingual.without(gone), self.english.without(gone)
        ids, revisions = array("q"), array("q")

        def add_each() -> Iterator[list[str]]:
            for revision, passage in fetch(missing.tolist()):
                ids.append(passage.id)
                revisions.append(revision)
                multilingual.add(passage.id, unpack(passage.embedding.vector))
                if passage.embedding.english_vector:
                    english.add(passage.id, unpack(passage.embedding.english_vector))
                yield terms(passage.excerpt.with_title, passage.language)

        keywords = self.keywords.keeping(kept).adding(add_each())
        return PassageIndex(
            self.model,
            np.append(self.ids[kept], ids),
            np.append(self.revisions[kept], revisions),
            multilingual,
            english,
            keywords,
        )

    def candidates(
        self,
        question: EncodedQuery,
        count: int,
        gone: NDArray[np.bool_] | None = None,
        statistics: KeywordIndex | None = None,
    ) -> dict[int, float]:
        """The ids of the best passages by each measure, with how well their keywords match."""
        left_out = np.flatnonzero([] if gone is None else gone)
        matches = self.keywords.match(terms(question.text, question.language), statistics)
        matches[left_out] = 0
        best = np.flatnonzero(matches)
        if best.size > count:
            best = best[np.argpartition(-matches[best], count)[:count]]
        nearest = [
            *self.multilingual.nearest(question.vector, count, self.ids[left_out]),
            *self.english.nearest(question.english_vector, count, self.ids[left_out]),
        ]
        rows = np.append(best, np.flatnonzero(np.isin(self.ids, nearest)))
        return dict(zip(self.ids[rows].tolist(), matches[rows].tolist(), strict=True))

    def save(self, folder: Path) -> None:
        """Python writes the bytes: on Windows, FAISS cannot open a path that is not ASCII."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder) as work:
                draft = Path(work, FILE_NAME)
                np.savez(
                    draft,
                    stamp=f"{FORMAT} {self.model}",
                    ids=self.ids,
                    revisions=self.revisions,
                    multilingual=self.multilingual.serialize(),
                    english=self.english.serialize(),
                    terms=np.frombuffer(json.dumps(list(self.keywords.columns)).encode(), np.uint8),
                    starts=self.keywords.starts,
                    rows=self.keywords.rows,
                    counts=self.keywords.counts,
                    lengths=self.keywords.lengths,
                )
                draft.replace(folder / FILE_NAME)
        except OSError as error:
            logger.warning("The search index was not saved, so the next start is slower: {}", error)

    @classmethod
    def load(cls, folder: Path, model: str) -> "PassageIndex":
        """As it was last saved. Empty if the file is missing, damaged or another model's."""
        try:
            with (folder / FILE_NAME).open("rb") as file, np.load(file) as saved:
                if saved["stamp"] != f"{FORMAT} {model}":
                    return cls.empty(model)
                names = json.loads(saved["terms"].tobytes())
                columns = {term: column for column, term in enumerate(names)}
                matrix = (saved[part] for part in ("starts", "rows", "counts", "lengths"))
                return cls(
                    model,
                    saved["ids"],
                    saved["revisions"],
                    VectorIndex(saved["multilingual"]),
                    VectorIndex(saved["english"]),
                    KeywordIndex(columns, *matrix),
                )
        except FileNotFoundError:
            pass
        except Exception as error:  # zipfile's checksums catch the damage, under many names.
            logger.warning("The search index is damaged, and will be rebuilt: {!r}", error)
        return cls.empty(model)
