"""Scores candidate passages against a question, and keeps one of each set of translations."""

from collections.abc import Mapping, Sequence

import numpy as np

from shopclerk.models.knowledge import Passage, StoredPassage
from shopclerk.rag.encoding import Question, unpack

ENGLISH_SHARE = 0.75
KEYWORD_WEIGHT = 0.4
RELEVANT = 0.42
CLEAR = 0.7
TRANSLATION = 0.75


def rank(
    question: Question,
    candidates: Sequence[StoredPassage],
    keyword_matches: Mapping[int, float],
    reader: str | None,
) -> list[Passage]:
    if not candidates:
        return []
    scores = np.array([_score(question, c, keyword_matches[c.id]) for c in candidates])
    vectors = np.array([unpack(c.embedding.vector) for c in candidates])
    likeness = vectors @ vectors.T
    ranked, used = [], set()
    for row in np.argsort(-scores).tolist():
        if row in used:
            continue
        versions = {candidates[row].language: row}
        for other in np.argsort(-likeness[row]).tolist():
            if likeness[row, other] >= TRANSLATION:
                versions.setdefault(candidates[other].language, other)
        shown = versions.get(reader, versions.get("en", row))
        if shown not in used:
            chosen = candidates[shown]
            ranked.append(
                Passage(source=chosen.source, score=scores[row], **chosen.excerpt._asdict())
            )
        used.update(versions.values())
    return ranked


def _score(question: Question, passage: StoredPassage, keyword_match: float) -> float:
    meaning = float(question.vector @ unpack(passage.embedding.vector))
    if question.english_vector is not None and passage.embedding.english_vector:
        english = float(question.english_vector @ unpack(passage.embedding.english_vector))
        meaning += ENGLISH_SHARE * (english - meaning)
    return meaning + KEYWORD_WEIGHT * keyword_match
