"""Finds the passages worth ranking. It is only a cache of what the database holds."""

import json
from collections.abc import Iterable, Iterator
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
from shopclerk.rag.encoding import Question, unpack
from shopclerk.rag.keywords import Keywords, terms

# Raise this when the file's layout, or the way that terms are made, changes.
FORMAT = 3
FILE_NAME = "index.npz"


class VectorIndex:
    """An exhaustive search at one byte a dimension. Ranking then uses the stored vectors."""

    def __init__(self, serialized: NDArray[np.uint8] | None = None) -> None:
        self._index: faiss.Index | None = None
        if serialized is not None and serialized.size:
            self._index = faiss.deserialize_index(serialized)

    def add(self, passage_id: int, vector: Vectors) -> None:
        if self._index is None:
            self._index = faiss.index_factory(len(vector), "IDMap,SQ8", faiss.METRIC_INNER_PRODUCT)
            self._index.train(np.array([[-1.0], [1.0]], np.float32).repeat(len(vector), axis=1))
        self._index.add_with_ids(vector[None], np.array([passage_id]))

    def nearest(self, vector: Vectors | None, count: int) -> list[int]:
        if self._index is None or vector is None:
            return []
        if len(vector) != self._index.d:
            raise BadSetting(
                "The embedding model is not the one that embedded the documents. Serve it under a "
                "new name and set SHOPCLERK_EMBEDDING_MODEL to that, to embed them again."
            )
        _, ids = self._index.search(vector[None], count)
        return [found for found in ids[0].tolist() if found >= 0]

    def serialize(self) -> NDArray[np.uint8]:
        return np.empty(0, np.uint8) if self._index is None else faiss.serialize_index(self._index)


@dataclass(frozen=True)
class Index:
    stamp: str
    """Names the documents and the models that it was built from."""
    ids: NDArray[np.int64]
    multilingual: VectorIndex
    english: VectorIndex
    keywords: Keywords

    @classmethod
    def build(cls, stamp: str, passages: Iterable[StoredPassage]) -> "Index":
        """The passages must come in order of id."""
        ids: list[int] = []
        multilingual, english = VectorIndex(), VectorIndex()

        def add_each() -> Iterator[list[str]]:
            for passage in passages:
                ids.append(passage.id)
                multilingual.add(passage.id, unpack(passage.embedding.vector))
                if passage.embedding.english_vector:
                    english.add(passage.id, unpack(passage.embedding.english_vector))
                yield terms(passage.excerpt.with_title, passage.language)

        keywords = Keywords.build(add_each())
        return cls(stamp, np.array(ids, np.int64), multilingual, english, keywords)

    def candidates(self, question: Question, count: int) -> dict[int, float]:
        """The ids of the best passages by each measure, with how well their keywords match."""
        matches = self.keywords.match(terms(question.text, question.language))
        matching = np.flatnonzero(matches)
        ids = [
            *self.ids[matching[np.argsort(-matches[matching])[:count]]].tolist(),
            *self.multilingual.nearest(question.vector, count),
            *self.english.nearest(question.english_vector, count),
        ]
        return dict(zip(ids, matches[np.searchsorted(self.ids, ids)].tolist(), strict=True))

    def save(self, folder: Path) -> None:
        """Python writes the bytes: on Windows, FAISS cannot open a path that is not ASCII."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder) as work:
                draft = Path(work, FILE_NAME)
                np.savez(
                    draft,
                    stamp=f"{FORMAT} {self.stamp}",
                    ids=self.ids,
                    multilingual=self.multilingual.serialize(),
                    english=self.english.serialize(),
                    terms=np.frombuffer(json.dumps(list(self.keywords.columns)).encode(), np.uint8),
                    starts=self.keywords.starts,
                    rows=self.keywords.rows,
                    weights=self.keywords.weights,
                )
                draft.replace(folder / FILE_NAME)
        except OSError as error:
            logger.warning("The search index was not saved, so the next start is slower: {}", error)

    @classmethod
    def load(cls, folder: Path, stamp: str) -> "Index | None":
        """None if the file is missing, out of date or damaged."""
        try:
            with (folder / FILE_NAME).open("rb") as file, np.load(file) as saved:
                if saved["stamp"] != f"{FORMAT} {stamp}":
                    return None
                ids, names = saved["ids"], json.loads(saved["terms"].tobytes())
                columns = {term: column for column, term in enumerate(names)}
                return cls(
                    stamp,
                    ids,
                    VectorIndex(saved["multilingual"]),
                    VectorIndex(saved["english"]),
                    Keywords(columns, saved["starts"], saved["rows"], saved["weights"], len(ids)),
                )
        except FileNotFoundError:
            return None
        except Exception as error:  # zipfile's checksums catch the damage, under many names.
            logger.warning("The search index is damaged, and will be rebuilt: {!r}", error)
            return None
