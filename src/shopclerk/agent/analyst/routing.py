"""Sorts a message into the five kinds that the analyst treats differently, with no model."""

import threading
from enum import StrEnum
from functools import partial
from pathlib import Path

import numpy as np

from shopclerk.agent.analyst.parser.parsing import TALLYING, ParsedQuestion
from shopclerk.agent.analyst.parser.plan import Operation
from shopclerk.agent.analyst.parser.vocabulary import table
from shopclerk.agent.understanding.routing.cache import ArrayCache
from shopclerk.agent.understanding.routing.classifier import load_or_train
from shopclerk.agent.understanding.routing.examples import load_examples
from shopclerk.agent.understanding.routing.normalise import as_sentence, normalize
from shopclerk.agent.understanding.routing.regression import KernelRegression
from shopclerk.models.intent import Topic
from shopclerk.rag.embedding import Embedder, Vectors
from shopclerk.rag.language import LanguageDetector

BORROWED_EXAMPLES = 200
FOR_A_CUE = 0.2
"""Added to a kind's score, which is about 1 for a message like its examples."""


class AnalystRoute(StrEnum):
    STRUCTURED = "structured"
    OPEN_ENDED = "open-ended"
    SUGGESTION = "suggestion"
    ABOUT_USER = "about the user"
    SMALL_TALK = "small talk"
    OUT_OF_SCOPE = "out of scope"


KINDS = {
    "data": AnalystRoute.STRUCTURED,
    "suggestion": AnalystRoute.SUGGESTION,
    "user": AnalystRoute.ABOUT_USER,
    "small_talk": AnalystRoute.SMALL_TALK,
    "out_of_scope": AnalystRoute.OUT_OF_SCOPE,
}


class AnalystRouter:
    def __init__(self, embedder: Embedder, detector: LanguageDetector, cache: Path) -> None:
        self._embedder = embedder
        self._detector = detector
        self._cache = ArrayCache(cache / "routing")
        self._lock = threading.Lock()
        self._regression: KernelRegression | None = None

    def route(self, text: str, parsed: ParsedQuestion, *, follows: bool) -> AnalystRoute:
        if parsed.is_personal:
            return AnalystRoute.ABOUT_USER
        is_evident = _is_about_the_data(parsed, follows)
        route = AnalystRoute.STRUCTURED if is_evident else self._likeliest(text, parsed)
        is_open = parsed.action in (None, Operation.SUMMARY, Operation.SEARCH) and not follows
        return AnalystRoute.OPEN_ENDED if route is AnalystRoute.STRUCTURED and is_open else route

    def _likeliest(self, text: str, parsed: ParsedQuestion) -> AnalystRoute:
        wording = normalize(text)
        scores = self._learnt().predict(wording, self._embed([wording])[0])
        if "suggest" in parsed.cues:
            scores[list(KINDS).index("suggestion")] += FOR_A_CUE
        else:
            scores[0] += FOR_A_CUE * (min(parsed.names_data, 2) + ("rows" in parsed.cues))
        return list(KINDS.values())[int(scores.argmax())]

    def _learnt(self) -> KernelRegression:
        with self._lock:
            if self._regression is None:
                examples = self._examples()
                texts = [text for text, _ in examples]
                targets = np.eye(len(KINDS), dtype=np.float32)[[kind for _, kind in examples]]
                vectors = partial(self._embed, texts)
                self._regression = load_or_train(
                    "the analyst", texts, targets, self._embedder, vectors, self._cache
                )
            return self._regression

    def _examples(self) -> list[tuple[str, int]]:
        own = [(normalize(t), n) for n, kind in enumerate(KINDS) for t in table("routes")[kind]]
        customers = load_examples(None, self._detector)
        astray = [each.text for each in customers if each.topic is Topic.OUT_OF_SCOPE]
        borrowed = astray[:: len(astray) // BORROWED_EXAMPLES + 1]
        return own + [(text, list(KINDS).index("out_of_scope")) for text in borrowed]

    def _embed(self, wordings: list[str]) -> Vectors:
        return self._embedder.embed([as_sentence(wording) for wording in wordings])


def _is_about_the_data(parsed: ParsedQuestion, follows: bool) -> bool:
    """By its words alone, whatever it resembles: an airline's data is all about flights."""
    unknown = len(" ".join([*parsed.unknown, parsed.parts.get("topic", "")]).split())
    if "suggest" in parsed.cues or not (parsed.action or follows):
        return False
    if parsed.parts and not parsed.doubts and "topic" not in parsed.parts:
        return True
    if parsed.action in (*TALLYING, Operation.SEARCH) and "rows" in parsed.cues:
        return True
    if parsed.action in TALLYING or follows:
        is_by_a_column = {"breakdown", "by"} <= parsed.cues
        return unknown <= parsed.names_data + is_by_a_column
    return not unknown and (parsed.names_data > 0 or bool(parsed.cues & {"schema", "examples"}))
