"""The folder of data sets. A snapshot is never changed: a new one is published beside it."""

import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from shopclerk.analytics.snapshot import Snapshot
from shopclerk.models.datasets import Dataset, DatasetOrigin

if TYPE_CHECKING:
    from shopclerk.analytics.building import BuiltSnapshot

MANIFEST = "dataset.json"
NAME = re.compile(r"[^\W_][\w-]{0,63}")


class DatasetStorage:
    """The data sets on disk. It is safe to share between threads and between processes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open: dict[str, tuple[bytes, Snapshot]] = {}

    def get(self, name: str) -> Snapshot | None:
        try:
            if not NAME.fullmatch(name):
                return None
            manifest = (self._folder / name / MANIFEST).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            self._open.pop(name, None)
            return None
        known = self._open.get(name)
        if known is None or known[0] != manifest:
            known = manifest, Snapshot(Dataset.model_validate_json(manifest), self._folder / name)
            self._open[name] = known
        return known[1]

    def all(self) -> list[Snapshot]:
        """The one added last comes first."""
        found = (self.get(file.parent.name) for file in self._folder.glob(f"*/{MANIFEST}"))
        return sorted(filter(None, found), key=lambda each: each.dataset.version, reverse=True)

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """Whoever publishes or removes a data set holds this meanwhile."""
        self._folder.mkdir(exist_ok=True)
        with FileLock(self._folder / f".{name}.lock"):
            yield

    def publish(
        self,
        name: str,
        origin: DatasetOrigin,
        now: datetime,
        build: Callable[[Path, Path], "BuiltSnapshot"],
    ) -> Snapshot:
        """`build` gets the file to write and a scratch folder. If it fails, nothing changes."""
        folder, scratch = self._folder / name, self._scratch(name)
        latest = max((int(each.dataset.version[:8]) for each in self.all()), default=0)
        version = f"{latest + 1:08}-{secrets.token_hex(4)}"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            file = scratch / f"{version}.duckdb"
            built = build(file, scratch)
            facts = dict(origin) | vars(built) | {"notes": (*origin.notes, *built.notes)}
            dataset = Dataset(**facts, name=name, version=version, added_at=now)
            (scratch / MANIFEST).write_text(dataset.model_dump_json(), encoding="utf-8")
            folder.mkdir(exist_ok=True)
            before = self.get(name)
            file.rename(folder / file.name)
            (scratch / MANIFEST).replace(folder / MANIFEST)
            # The version before stays, for a question that is being answered from it just now.
            for older in folder.glob("*.duckdb"):
                if older.stem not in (version, before and before.dataset.version):
                    older.unlink()
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        return self.get(name) or Snapshot(dataset, folder)

    def remove(self, name: str) -> None:
        self._open.pop(name, None)
        for folder in (self._folder / name, self._scratch(name)):
            with suppress(FileNotFoundError):
                shutil.rmtree(folder)

    def _scratch(self, name: str) -> Path:
        return self._folder / f".{name}.draft"
