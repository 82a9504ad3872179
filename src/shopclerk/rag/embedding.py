"""Sentence embeddings from two small models that run on the CPU."""

import shutil
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from shopclerk.rag.checkpoints import (
    Download,
    Tokenize,
    folder_of,
    install,
    load_encoder,
    load_sentencepiece,
    load_tokenizer_json,
)
from shopclerk.rag.cross_encoder import CrossEncoder

Vectors = NDArray[np.float32]

BATCH_SIZE = 32


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Differs whenever the vectors would."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length for each text."""


@dataclass(frozen=True)
class ModelCheckpoint:
    repository: str
    tokenizer_file: str
    load_tokenizer: Callable[[Path, int], Tokenize]
    max_tokens: int


MULTILINGUAL = ModelCheckpoint(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "sentencepiece.bpe.model",
    load_sentencepiece,
    max_tokens=128,
)
ENGLISH = ModelCheckpoint(
    "sentence-transformers/all-MiniLM-L6-v2", "tokenizer.json", load_tokenizer_json, max_tokens=256
)


class LocalEmbedder:
    """An embedding model on the CPU, fetched on first use. Safe to share between threads."""

    def __init__(self, checkpoint: ModelCheckpoint, cache: Path) -> None:
        self.name = checkpoint.repository
        self._checkpoint = checkpoint
        self._folder = folder_of(self.name, cache)
        self._lock = threading.Lock()
        self._loaded: tuple[Tokenize, Any] | None = None
        # The router and then the search embed the same message.
        self._embed_one = lru_cache(maxsize=256)(lambda text: self._embed_many([text]))

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._embed_one(texts[0]).copy() if len(texts) == 1 else self._embed_many(texts)

    def _embed_many(self, texts: Sequence[str]) -> Vectors:
        tokenize, encoder = self._load()
        tokens = [tokenize(text) for text in texts]
        by_length = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
        means: dict[int, Vectors] = {}
        for first in range(0, len(by_length), BATCH_SIZE):
            rows = by_length[first : first + BATCH_SIZE]
            states = np.array(encoder.forward_batch([tokens[r] for r in rows]).last_hidden_state)
            for row, state in zip(rows, states, strict=True):
                means[row] = state[: len(tokens[row])].mean(axis=0)
        vectors = np.array([means[row] for row in range(len(tokens))], dtype=np.float32)
        vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True)
        return vectors

    def tokenizer_file(self) -> Path:
        install(self.name, self._folder, self._convert)
        return self._folder / self._checkpoint.tokenizer_file

    def _load(self) -> tuple[Tokenize, Any]:
        with self._lock:
            if self._loaded is None:
                checkpoint = self._checkpoint
                tokenize = checkpoint.load_tokenizer(self.tokenizer_file(), checkpoint.max_tokens)
                self._loaded = tokenize, load_encoder(self._folder)
            return self._loaded

    def _convert(self, download: Download, target: Path) -> None:
        from shopclerk.rag.conversion import convert_bert

        shutil.copy(download(self._checkpoint.tokenizer_file), target)
        convert_bert(download("config.json"), download("model.safetensors"), target)


@dataclass(frozen=True)
class Embedders:
    """The models that read text. A shop may replace the first two with one of its own."""

    multilingual: Embedder
    english: Embedder
    """A better model, which English text also goes through."""
    for_words: Embedder
    """Compares single words, of which a question needs too many to send them to an endpoint."""
    cross_encoder: CrossEncoder

    @classmethod
    def local(cls, cache: Path) -> "Embedders":
        multilingual = LocalEmbedder(MULTILINGUAL, cache)
        cross_encoder = CrossEncoder(cache, multilingual.tokenizer_file)
        return cls(multilingual, LocalEmbedder(ENGLISH, cache), multilingual, cross_encoder)
