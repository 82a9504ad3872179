"""Fetches a small transformer once, converts it, and loads it to run on the CPU."""

import json
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock
from loguru import logger

from shopclerk.models.errors import Unavailable

Tokenize = Callable[[str], list[int]]
Download = Callable[[str], Path]
"""Gives a file of the model's repository by its name."""

HUB_TIMEOUT_SECONDS = 20
START, END, UNKNOWN = 0, 2, 3
"""XLM-R's special tokens."""

_loading = threading.Lock()


def load_sentencepiece(file: Path, limit: int) -> Tokenize:
    """XLM-R's ids from its sentencepiece file, which takes a fifth of tokenizer.json's memory."""
    with _loading:
        pieces = _sentencepiece(file)

    def tokenize(text: str) -> list[int]:
        ids = [piece + 1 if piece else UNKNOWN for piece in pieces.encode(text)]
        return [START, *ids[: limit - 2], END]

    return tokenize


def list_sentencepieces(file: Path) -> list[str]:
    """The text of XLM-R's tokens, by id. The special ones have none."""
    with _loading:
        pieces = _sentencepiece(file)
    return [*[""] * (UNKNOWN + 1), *pieces.id_to_piece(list(range(UNKNOWN, len(pieces))))]


@cache
def _sentencepiece(file: Path) -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=file.read_bytes())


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


def load_encoder(folder: Path) -> Any:
    import ctranslate2

    return ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)


def folder_of(repository: str, cache: Path) -> Path:
    return cache / "models" / repository.replace("/", "--")


def install(repository: str, folder: Path, convert: Callable[[Download, Path], None]) -> None:
    """Has `convert` fill the folder, unless it is there. It appears whole or not at all."""
    if folder.exists():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"), TemporaryDirectory(dir=folder.parent) as work:
        if folder.exists():
            return
        logger.info("Fetching the model {}. This happens once.", repository)
        draft = Path(work, "model")
        draft.mkdir()
        convert(lambda filename: _download(repository, filename, folder), draft)
        draft.rename(folder)


def _download(repository: str, filename: str, folder: Path) -> Path:
    from huggingface_hub import (
        get_hf_file_metadata,
        hf_hub_download,
        hf_hub_url,
        try_to_load_from_cache,
    )

    if isinstance(cached := try_to_load_from_cache(repository, filename), str):
        return Path(cached)
    try:
        # Asked once first, because a download retries an unreachable hub for minutes.
        get_hf_file_metadata(hf_hub_url(repository, filename), timeout=HUB_TIMEOUT_SECONDS)
        return Path(hf_hub_download(repository, filename))
    except Exception as error:
        raise Unavailable(
            f"Could not download {repository} ({type(error).__name__}). Check the connection "
            "to huggingface.co, set HF_ENDPOINT to a mirror, or copy the folder "
            f"{folder} from a machine where Shopclerk has run."
        ) from error
