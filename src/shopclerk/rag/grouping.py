"""Sorts questions into groups that mean the same."""

from collections.abc import Sequence

import numpy as np

from shopclerk.rag.embedding import Embedder, Vectors
from shopclerk.rag.translations import Likeness

SAME_QUESTION = 1.5
"""On the scale where a question and its answer are alike by 1."""


class QuestionGrouper:
    """Groups questions. It keeps their vectors, since the next call brings nearly the same."""

    def __init__(self, embedder: Embedder, likeness: Likeness) -> None:
        self._embedder = embedder
        self._likeness = likeness
        self._known: dict[str, Vectors] = {}

    def of(self, questions: Sequence[str]) -> list[list[int]]:
        """Joins the two closest groups, by their members' mean likeness, while they are close."""
        if not questions:
            return []
        vectors = self._embed(questions)
        cosines = vectors @ vectors.T
        np.fill_diagonal(cosines, -np.inf)
        groups = {place: [place] for place in range(len(questions))}
        while True:
            one, other = divmod(int(cosines.argmax()), len(questions))
            if self._likeness(float(cosines[one, other])) < SAME_QUESTION:
                return [sorted(group) for group in groups.values()]
            sizes = [len(groups[one]), len(groups[other])]
            cosines[one] = cosines[:, one] = np.average(cosines[[one, other]], 0, sizes)
            cosines[other] = cosines[:, other] = -np.inf
            groups[one] += groups.pop(other)

    def _embed(self, questions: Sequence[str]) -> Vectors:
        known = self._known
        if new := [question for question in questions if question not in known]:
            known = known | dict(zip(new, self._embedder.embed(new), strict=True))
        self._known = {question: known[question] for question in questions}
        return np.array([known[question] for question in questions])
