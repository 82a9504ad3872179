"""A model that reads a question and a passage together, and scores how well the one is answered."""

import threading
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from loguru import logger

from shopclerk.data import in_any_language
from shopclerk.models.errors import Unavailable
from shopclerk.rag.checkpoints import (
    END,
    UNKNOWN,
    Download,
    Tokenize,
    folder_of,
    install,
    list_sentencepieces,
    load_encoder,
    load_sentencepiece,
)

REPOSITORY = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
MAX_TOKENS = 192
"""Of the question, and again of the passage."""
MAX_UNREADABLE = 0.2
HEAD_FILE = "head.npz"


class _Loaded(NamedTuple):
    tokenize: Tokenize
    encoder: Any
    head: dict[str, Any]


class CrossEncoder:
    """Fetched on first use, and safe to share between threads.

    Most of its size is a vocabulary for a hundred languages. It keeps only the scripts of the
    languages that Shopclerk has, and borrows the multilingual embedding model's tokenizer.
    """

    def __init__(self, cache: Path, tokenizer_file: Callable[[], Path]) -> None:
        self._scripts = _scripts("".join(in_any_language("questions", "yes_or_no")))
        self._folder = folder_of("-".join([REPOSITORY, *sorted(self._scripts)]).lower(), cache)
        self._tokenizer_file = tokenizer_file
        self._lock = threading.Lock()
        self._loaded: _Loaded | None = None
        self._is_unavailable = False
        # A message is judged to decide its topic, and again to answer it.
        self.score = lru_cache(maxsize=256)(self._score)

    def _score(self, question: str, passage: str) -> float | None:
        """From about -10 to 10. `None` for a script that it cannot read, or with no model."""
        if (loaded := self.load()) is None:
            return None
        tokenize, encoder, head = loaded
        asked, read = (head["ids"][tokenize(text)] for text in (question, passage))
        if max(np.mean(asked == UNKNOWN), np.mean(read == UNKNOWN)) > MAX_UNREADABLE:
            return None
        pair = [*asked.tolist(), END, *read[1:].tolist()]
        first = np.array(encoder.forward_batch([pair]).last_hidden_state)[0, 0]
        hidden = np.tanh(head["dense.weight"] @ first + head["dense.bias"])
        return float((head["out_proj.weight"] @ hidden + head["out_proj.bias"])[0])

    def load(self) -> _Loaded | None:
        with self._lock:
            if self._loaded is None and not self._is_unavailable:
                try:
                    install(REPOSITORY, self._folder, self._convert)
                except Unavailable as error:
                    self._is_unavailable = True
                    logger.warning("Fewer questions get a sure answer until a restart. {}", error)
                    return None
                tokenize = load_sentencepiece(self._tokenizer_file(), MAX_TOKENS)
                with np.load(self._folder / HEAD_FILE) as head:
                    self._loaded = _Loaded(tokenize, load_encoder(self._folder), dict(head))
            return self._loaded

    def _convert(self, download: Download, target: Path) -> None:
        from shopclerk.rag.conversion import convert_roberta_classifier

        files = download("config.json"), download("model.safetensors")
        pieces = list_sentencepieces(self._tokenizer_file())
        kept = [token for token, piece in enumerate(pieces) if _scripts(piece) <= self._scripts]
        ids = np.full(len(pieces), UNKNOWN, np.int32)
        ids[kept] = range(len(kept))
        np.savez(target / HEAD_FILE, ids=ids, **convert_roberta_classifier(*files, kept, target))


def _scripts(text: str) -> set[str]:
    return {unicodedata.name(letter, "").partition(" ")[0] for letter in text if letter.isalpha()}
