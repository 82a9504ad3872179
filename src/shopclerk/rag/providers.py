"""Embeddings from a model of the shop's own choosing."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import httpx
import numpy as np
from pydantic import BaseModel, FiniteFloat

from shopclerk.models.errors import BadSetting, Unavailable
from shopclerk.rag.embedding import Embedder, Embedders, Vectors

# Some hosted services refuse more than ten texts in a request.
REQUEST_SIZE = 10
TIMEOUT = httpx.Timeout(30, connect=5)
ADVICE = {
    401: "Check SHOPCLERK_EMBEDDING_API_KEY.",
    403: "Check SHOPCLERK_EMBEDDING_API_KEY.",
    400: "Check SHOPCLERK_EMBEDDING_MODEL.",
    404: "Check SHOPCLERK_EMBEDDING_MODEL and SHOPCLERK_EMBEDDING_BASE_URL.",
}


def choose_embedders(
    local: Embedders, model: str | None, base_url: str | None, api_key: str | None
) -> Embedders:
    """Loads nothing and calls nothing. A chosen model is used for every language."""
    if not model:
        if base_url:
            raise BadSetting("SHOPCLERK_EMBEDDING_BASE_URL needs SHOPCLERK_EMBEDDING_MODEL too.")
        return local
    chosen: Embedder = (
        EndpointEmbedder(model, base_url, api_key) if base_url else TransformersEmbedder(model)
    )
    return replace(local, multilingual=chosen, english=chosen)


class TransformersEmbedder:
    """Any model that the sentence-transformers library can load, by name or from a folder."""

    def __init__(self, model: str) -> None:
        if find_spec("sentence_transformers") is None:
            raise BadSetting(
                "SHOPCLERK_EMBEDDING_MODEL needs the extra named sentence-transformers, or "
                "SHOPCLERK_EMBEDDING_BASE_URL to name a server that runs the model."
            )
        self.name = model
        self._lock = threading.Lock()
        self._model: Any = None

    def embed(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            if self._model is None:
                self._model = self._load()
            rows = self._model.encode(
                list(texts), normalize_embeddings=True, show_progress_bar=False
            )
        return np.asarray(rows, dtype=np.float32)

    def _load(self) -> Any:
        from sentence_transformers import SentenceTransformer

        try:
            return SentenceTransformer(self.name)
        except Exception as error:
            raise Unavailable(
                f"Could not load the embedding model {self.name} ({type(error).__name__}). "
                "Check SHOPCLERK_EMBEDDING_MODEL and the connection to huggingface.co."
            ) from error


class _Row(BaseModel):
    index: int = 0
    embedding: list[FiniteFloat]


class _Answer(BaseModel):
    data: list[_Row]


class EndpointEmbedder:
    """A server with OpenAI's `/embeddings` route."""

    def __init__(self, model: str, base_url: str, api_key: str | None) -> None:
        self.name = f"{model} (endpoint)"
        self._model = model
        self._url = base_url.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self._headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        with httpx.Client(headers=self._headers, timeout=TIMEOUT) as client:
            return np.concatenate(
                [
                    self._request(client, texts[first : first + REQUEST_SIZE])
                    for first in range(0, len(texts), REQUEST_SIZE)
                ]
            )

    def _request(self, client: httpx.Client, texts: Sequence[str]) -> Vectors:
        try:
            response = client.post(self._url, json={"model": self._model, "input": list(texts)})
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unavailable(
                f"The embeddings endpoint cannot be reached ({type(error).__name__}). "
                "Check SHOPCLERK_EMBEDDING_BASE_URL."
            ) from error
        if not response.is_success:
            advice = ADVICE.get(response.status_code, "Try again later.")
            raise Unavailable(f"The embeddings endpoint answered {response.status_code}. {advice}")
        try:
            return _unit_vectors(_Answer.model_validate_json(response.content), len(texts))
        except ValueError as error:
            raise Unavailable(
                "The embeddings endpoint did not answer with one vector for each text. "
                "Check SHOPCLERK_EMBEDDING_BASE_URL."
            ) from error


def _unit_vectors(answer: _Answer, expected: int) -> Vectors:
    rows = sorted(answer.data, key=lambda row: row.index)
    vectors = np.array([row.embedding for row in rows], dtype=np.float32)
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    if len(rows) != expected or not lengths.all():
        raise ValueError("Vectors are missing or empty.")
    vectors /= lengths
    return vectors
