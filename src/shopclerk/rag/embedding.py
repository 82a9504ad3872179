"""Sentence embeddings from two small models that run on the CPU."""

import json
import shutil
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import numpy as np
from filelock import FileLock
from loguru import logger
from numpy.typing import NDArray

from shopclerk.models.errors import Unavailable

Vectors = NDArray[np.float32]
Tokenize = Callable[[str], list[int]]

BATCH_SIZE = 32
HUB_TIMEOUT_SECONDS = 20


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Differs whenever the vectors would."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length for each text."""


def load_sentencepiece(file: Path, limit: int) -> Tokenize:
    """XLM-R's ids from its sentencepiece file, which takes a fifth of tokenizer.json's memory."""
    from sentencepiece import SentencePieceProcessor

    pieces = SentencePieceProcessor(model_proto=file.read_bytes())
    start, end, unknown = 0, 2, 3

    def tokenize(text: str) -> list[int]:
        ids = [piece + 1 if piece else unknown for piece in pieces.encode(text)]
        return [start, *ids[: limit - 2], end]

    return tokenize


def load_tokenizer_json(file: Path, limit: int) -> Tokenize:
    """Works before and after tokenizers 1.0, which the sentence-transformers extra cannot use."""
    from tokenizers import Tokenizer

    settings = json.loads(file.read_bytes()) | {"padding": None, "truncation": None}
    loaded: Any = Tokenizer.from_str(json.dumps(settings))
    tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded

    def tokenize(text: str) -> list[int]:
        *ids, end = tokenizer.encode(text).ids
        return [*ids[: limit - 1], end]

    return tokenize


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
        self._folder = cache / "models" / checkpoint.repository.replace("/", "--")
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

    def _load(self) -> tuple[Tokenize, Any]:
        with self._lock:
            if self._loaded is None:
                import ctranslate2

                self._install()
                checkpoint = self._checkpoint
                tokenizer_file = self._folder / checkpoint.tokenizer_file
                self._loaded = (
                    checkpoint.load_tokenizer(tokenizer_file, checkpoint.max_tokens),
                    ctranslate2.Encoder(str(self._folder), compute_type="int8", intra_threads=1),
                )
            return self._loaded

    def _install(self) -> None:
        if self._folder.exists():
            return
        from shopclerk.rag.conversion import convert_bert

        self._folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self._folder}.lock"), TemporaryDirectory(dir=self._folder.parent) as work:
            if self._folder.exists():
                return
            logger.info("Fetching the embedding model {}. This happens once.", self.name)
            draft = Path(work, "model")
            draft.mkdir()
            shutil.copy(self._download(self._checkpoint.tokenizer_file), draft)
            convert_bert(self._download("config.json"), self._download("model.safetensors"), draft)
            draft.rename(self._folder)

    def _download(self, filename: str) -> Path:
        from huggingface_hub import (
            get_hf_file_metadata,
            hf_hub_download,
            hf_hub_url,
            try_to_load_from_cache,
        )

        if isinstance(cached := try_to_load_from_cache(self.name, filename), str):
            return Path(cached)
        try:
            # Asked once first, because a download retries an unreachable hub for minutes.
            get_hf_file_metadata(hf_hub_url(self.name, filename), timeout=HUB_TIMEOUT_SECONDS)
            return Path(hf_hub_download(self.name, filename))
        except Exception as error:
            raise Unavailable(
                f"Could not download {self.name} ({type(error).__name__}). Check the connection "
                "to huggingface.co, set HF_ENDPOINT to a mirror, or copy the folder "
                f"{self._folder} from a machine where Shopclerk has run."
            ) from error


@dataclass(frozen=True)
class Embedders:
    """Two models: one for every text, and a better one that English text also goes through."""

    multilingual: Embedder
    english: Embedder

    @classmethod
    def local(cls, cache: Path) -> "Embedders":
        return cls(LocalEmbedder(MULTILINGUAL, cache), LocalEmbedder(ENGLISH, cache))
