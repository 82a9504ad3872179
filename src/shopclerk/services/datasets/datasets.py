"""The analyst's data sets: adding, listing and removing them, and which one a question means."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from shopclerk.analytics.downloads import PUBLIC
from shopclerk.analytics.sheets import Progress
from shopclerk.analytics.snapshot import Snapshot
from shopclerk.analytics.storage import NAME, DatasetStorage
from shopclerk.models.caller import Caller, Role
from shopclerk.models.datasets import LIVE, Dataset, DatasetOrigin
from shopclerk.models.errors import BadInput
from shopclerk.models.value import Clock
from shopclerk.services.datasets.live_dataset import LiveDataset

if TYPE_CHECKING:
    from shopclerk.analytics.building import BuildOptions


@dataclass(frozen=True)
class Datasets:
    storage: DatasetStorage
    live: LiveDataset
    cache: Path
    clock: Clock

    def add(
        self,
        caller: Caller,
        file_or_name: str,
        name: str | None,
        options: "BuildOptions",
        on_progress: Progress = lambda _share: None,
    ) -> Dataset:
        """Replaces a data set of the same name, but only once the new one has been read."""
        from shopclerk.analytics.building import build
        from shopclerk.analytics.sources import from_file

        caller.require_staff_admin()
        file = Path(file_or_name).expanduser()
        public = None if file.is_file() else PUBLIC.get(file_or_name.lower())
        name = _checked(name or "-".join(NAME.findall(file.stem))[:64])
        if public:
            file = public.fetch(self.cache)
        elif not file.is_file():
            raise BadInput(f"There is no file {file}. Give a file, or one of: {', '.join(PUBLIC)}.")
        origin = DatasetOrigin(
            source=f"{public.repository}/{file.name}" if public else file.name,
            licence=public.licence if public else None,
        )
        try:
            write = partial(build, from_file(file, on_progress), options=options)
            with self.storage.locked(name):
                return self.storage.publish(name, origin, self.clock(), write).dataset
        except BadInput as error:
            raise BadInput(f"{file.name}: {error}") from None
        except OSError as error:
            raise BadInput(f"{file.name}: {error.strerror}.") from error

    def names(self, caller: Caller) -> list[str]:
        """The default comes first: the one added last, or else `live`."""
        caller.require(Role.STAFF)
        added = (snapshot.dataset.name for snapshot in self.storage.all())
        return [*(name for name in added if name != LIVE), LIVE]

    def open(self, caller: Caller, name: str | None = None) -> Snapshot:
        caller.require(Role.STAFF)
        name = name.strip().lower() if name else self.names(caller)[0]
        snapshot = self.live.snapshot() if name == LIVE else self.storage.get(name)
        if snapshot is None:
            raise BadInput(f"There is no data set {name!r}. Use: {', '.join(self.names(caller))}.")
        return snapshot

    def outline(self, caller: Caller, name: str) -> Dataset:
        caller.require(Role.STAFF)
        return self.live.outline() if name == LIVE else self.open(caller, name).dataset

    def remove(self, caller: Caller, name: str) -> None:
        caller.require_staff_admin()
        if name.lower() == LIVE:
            raise BadInput(f"{LIVE} is the shop's own conversations and tickets. It always stays.")
        name = self.open(caller, name).dataset.name
        with self.storage.locked(name):
            self.storage.remove(name)


def _checked(name: str) -> str:
    if name.lower() == LIVE:
        raise BadInput(f"The name {LIVE} is taken by the shop's own data. Choose one with --name.")
    if not NAME.fullmatch(name):
        raise BadInput("Choose a --name of up to 64 letters, digits, hyphens and underscores.")
    return name.lower()
