"""Turns passages and questions into the vectors that are stored and compared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shopclerk.models.knowledge import Embedding, Excerpt
from shopclerk.rag.embedding import Embedders, Vectors

STORED = np.dtype("<f2")


def pack(vector: Vectors) -> bytes:
    return vector.astype(STORED).tobytes()


def unpack(stored: bytes) -> Vectors:
    return np.frombuffer(stored, STORED).astype(np.float32)


@dataclass(frozen=True)
class Question:
    text: str
    language: str | None
    vector: Vectors
    english_vector: Vectors | None


class Encoder:
    def __init__(self, embedders: Embedders) -> None:
        self._multilingual, self._english = embedders.multilingual, embedders.english
        self.name = " + ".join(dict.fromkeys([self._multilingual.name, self._english.name]))

    def _embeds_twice(self, language: str | None) -> bool:
        return language == "en" and self._english.name != self._multilingual.name

    def question(self, text: str, language: str | None) -> Question:
        english = self._english.embed([text])[0] if self._embeds_twice(language) else None
        return Question(text, language, self._multilingual.embed([text])[0], english)

    def passages(self, passages: Sequence[tuple[Excerpt, str | None]]) -> list[Embedding]:
        if not passages:
            return []
        texts = ["\n".join(excerpt) for excerpt, _ in passages]
        rows = [row for row, (_, language) in enumerate(passages) if self._embeds_twice(language)]
        again = self._english.embed([texts[row] for row in rows]) if rows else []
        english = dict(zip(rows, map(pack, again), strict=True))
        return [
            Embedding(self.name, pack(vector), english.get(row))
            for row, vector in enumerate(self._multilingual.embed(texts))
        ]
