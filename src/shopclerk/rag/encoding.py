"""Turns passages and questions into vectors, and says how near they are in meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shopclerk.models.knowledge import Embedding, Excerpt
from shopclerk.rag.calibration import SimilarityScale
from shopclerk.rag.embedding import Embedder, Embedders, Vectors

STORED = np.dtype("<f2")
# A heading says in a few words what a passage is about, as a question does.
HEADING_WEIGHT = 0.5
ENGLISH_SHARE = 0.75


def unpack(stored: bytes) -> Vectors:
    return np.frombuffer(stored, STORED).astype(np.float32)


@dataclass(frozen=True)
class EncodedQuery:
    text: str
    language: str | None
    vector: Vectors
    english_vector: Vectors | None


class PassageEncoder:
    def __init__(self, embedders: Embedders) -> None:
        self._multilingual, self._english = embedders.multilingual, embedders.english
        self.name = " + ".join(dict.fromkeys([self._multilingual.name, self._english.name]))

    def question(self, text: str, language: str | None) -> EncodedQuery:
        english = self._english.embed([text])[0] if self._embeds_twice(language) else None
        return EncodedQuery(text, language, self._multilingual.embed([text])[0], english)

    def passages(self, passages: Sequence[tuple[Excerpt, str | None]]) -> list[Embedding]:
        vectors = _embed(self._multilingual, [excerpt for excerpt, _ in passages])
        english = _embed(self._english, [e for e, its in passages if self._embeds_twice(its)])
        return [Embedding(self.name, vectors[e], english.get(e)) for e, _ in passages]

    def relevance(self, question: EncodedQuery, passage: Embedding) -> float:
        relevance = self.likeness(float(question.vector @ unpack(passage.vector)))
        if question.english_vector is None or passage.english_vector is None:
            return relevance
        cosine = float(question.english_vector @ unpack(passage.english_vector))
        return relevance + ENGLISH_SHARE * (self._english_scale.relevance(cosine) - relevance)

    def likeness(self, cosine: float) -> float:
        """The cosine of two multilingual vectors, on the scale that all models share."""
        return self._scale.relevance(cosine)

    @cached_property
    def _scale(self) -> SimilarityScale:
        return SimilarityScale.measure(self._multilingual)

    @cached_property
    def _english_scale(self) -> SimilarityScale:
        return SimilarityScale.measure(self._english)

    def _embeds_twice(self, language: str | None) -> bool:
        return language == "en" and self._english.name != self._multilingual.name


def _embed(embedder: Embedder, excerpts: Sequence[Excerpt]) -> dict[Excerpt, bytes]:
    if not excerpts:
        return {}
    headings, rows = np.unique([excerpt.heading for excerpt in excerpts], return_inverse=True)
    vectors = embedder.embed([excerpt.with_title for excerpt in excerpts])
    vectors += HEADING_WEIGHT * embedder.embed(headings.tolist())[rows]
    vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True)
    return dict(zip(excerpts, map(bytes, vectors.astype(STORED)), strict=True))
