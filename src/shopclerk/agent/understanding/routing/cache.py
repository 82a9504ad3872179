"""Arrays that are slow to compute, kept on disk under a hash of all that they depend on."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock
from loguru import logger

Arrays = dict[str, Any]

KEEP_UNUSED_SECONDS = 14 * 24 * 3600


class ArrayCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: object, compute: Callable[[], Arrays]) -> Arrays:
        """When two processes start together, one computes and the other waits for its file."""
        file = self._folder / f"{sha256(ascii(key).encode()).hexdigest()[:32]}.npz"
        if arrays := _read(file):
            return arrays
        with ExitStack() as locked:
            # A folder that cannot be written costs time, not service. `_write` warns of it.
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                locked.enter_context(FileLock(file.with_suffix(".lock")))
            if not (arrays := _read(file)):
                arrays = compute()
                self._write(file, arrays)
            return arrays

    def _write(self, file: Path, arrays: Arrays) -> None:
        draft = file.with_suffix(".draft")
        try:
            with draft.open("wb") as stream:
                np.savez(stream, allow_pickle=False, **arrays)
            draft.replace(file)
        except OSError as error:
            logger.warning("The router will train again at the next start: {}", error)
        with suppress(OSError):
            for other in self._folder.iterdir():
                if time.time() - other.stat().st_mtime > KEEP_UNUSED_SECONDS:
                    other.unlink()


def _read(file: Path) -> Arrays | None:
    try:
        with file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            arrays = dict(stored)
    except (OSError, ValueError, EOFError, BadZipFile):
        return None
    with suppress(OSError):
        file.touch()
    return arrays
