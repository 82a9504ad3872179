"""A shop's data as one ZIP file, and back. The database in it is SQLite, whatever the shop runs."""

import filecmp
import json
import os
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from sqlalchemy.exc import DBAPIError

from shopclerk.db import copying
from shopclerk.db.database import Database, lock
from shopclerk.models.caller import Caller
from shopclerk.models.errors import BadInput, BadSetting, Unavailable
from shopclerk.models.value import Clock, Moment, Value
from shopclerk.services.backups.after_restore import RestoreChecklist, hold_for_checking

MANIFEST = "shopclerk-backup.json"
DATABASE = "shopclerk.db"
# `datasets/live` is a cache of customers' text, which is rebuilt when it is needed.
KEPT_FILE = re.compile(r"shop\.toml|intents\.toml|datasets(?!/live/)(/[^./\\][^/\\]*)+")
DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)
TRIES = 3


class BackupManifest(Value):
    version: str
    made_at: Moment
    rows: dict[str, int]
    files: tuple[str, ...]


class Backups:
    def __init__(self, database: Database, home: Path, clock: Clock) -> None:
        self._database = database
        self._home = home
        self._clock = clock

    def write(self, caller: Caller, file: Path) -> BackupManifest:
        """An earlier backup of that name stays until the new one is whole."""
        caller.require_staff_admin()
        try:
            _require_replaceable(file)
            with TemporaryDirectory(prefix=".backup-", dir=file.parent) as folder:
                copy, packed = Path(folder, DATABASE), Path(folder, "backup.zip")
                try:
                    rows = self._copy_database(copy)
                except Unavailable:
                    cause = "its disk is full, or the database cannot be reached"
                    raise Unavailable(f"{file} was not written: {cause}.") from None
                packed.touch(mode=0o600)
                manifest = self._pack(packed, copy, rows)
                with packed.open("rb+") as written:
                    os.fsync(written.fileno())
                packed.replace(file)
        except OSError as error:
            raise BadInput(f"{file} was not written: {error.strerror}.") from None
        return manifest

    def restore(self, caller: Caller, file: Path) -> tuple[BackupManifest, RestoreChecklist]:
        caller.require_staff_admin()
        try:
            with TemporaryDirectory(prefix=".restore-", dir=self._home) as folder:
                manifest = _unpack(file, Path(folder))
                with closing(Database(Path(folder, DATABASE))) as source:
                    _bring_up_to_date(source, file, manifest)
                    with source.write() as connection:
                        checklist = hold_for_checking(connection, manifest.made_at, self._clock())
                    self._take_over(source, Path(folder), manifest)
        except OSError as error:
            raise BadInput(f"Nothing was restored. {error.filename}: {error.strerror}.") from None
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            raise BadInput(f"Nothing was restored. The database says: {cause}") from None
        return manifest, checklist

    def _copy_database(self, file: Path) -> dict[str, int]:
        with closing(Database(file)) as copy:
            copy.migrate()
            with self._database.snapshot() as reading, copy.write() as writing:
                copying.copy(reading, writing)
                return copying.row_counts(writing)

    def _pack(self, packed: Path, database: Path, rows: dict[str, int]) -> BackupManifest:
        for _ in range(TRIES):
            files = self._files()
            manifest = BackupManifest(
                version=version("shopclerk"), made_at=self._clock(), rows=rows, files=files
            )
            with suppress(FileNotFoundError):
                with ZipFile(packed, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
                    for name in files:
                        archive.write(self._home / name, name)
                    # A data set that is replaced meanwhile gets files of other names.
                    if self._files() != files:
                        continue
                    archive.write(database, DATABASE)
                    archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
                return manifest
        raise Unavailable("The data sets keep changing. Try again when that has ended.")

    def _take_over(self, source: Database, folder: Path, manifest: BackupManifest) -> None:
        """The files go in before the commit, and out again if it fails."""
        with ExitStack() as undo:
            with source.read() as reading, self._database.write() as writing:
                lock(writing, "restore")
                held = [*copying.row_counts(writing), *self._files_unlike(folder)]
                if held:
                    raise BadInput(
                        f"This home already has data ({', '.join(held[:4])}). Restore into a new "
                        "SHOPCLERK_HOME, with an empty database."
                    )
                copying.copy(reading, writing)
                for name in sorted(set(manifest.files) - set(self._files())):
                    (self._home / name).parent.mkdir(parents=True, exist_ok=True)
                    undo.callback((folder / name).replace(self._home / name).unlink)
            undo.pop_all()

    def _files(self) -> tuple[str, ...]:
        found = [*self._home.glob("*.toml"), *self._home.glob("datasets/**/*")]
        names = (path.relative_to(self._home).as_posix() for path in found if path.is_file())
        return tuple(sorted(filter(KEPT_FILE.fullmatch, names)))

    def _files_unlike(self, folder: Path) -> Iterator[str]:
        """A file that is the same as the backup's is no obstacle: nothing of it can be lost."""
        _, different, absent = filecmp.cmpfiles(self._home, folder, self._files(), shallow=False)
        yield from (*different, *absent)


def _require_replaceable(file: Path) -> None:
    if file.is_dir():
        raise BadInput(f"{file} is a folder. Name a file, such as {file / 'shopclerk.zip'}.")
    if not file.exists() or (file.is_file() and not file.stat().st_size):
        return
    with suppress(BadZipFile):
        if file.is_file():
            with ZipFile(file) as archive:
                if MANIFEST in archive.namelist():
                    return
    raise BadInput(f"{file} exists and is not a backup, so it is left as it is.")


def _unpack(file: Path, folder: Path) -> BackupManifest:
    """Reading a member to its end checks its CRC."""
    with file.open("rb") as opened:
        try:
            with ZipFile(opened) as archive:
                fields = json.loads(archive.read(MANIFEST))
                if _release(fields["version"]) > _release(version("shopclerk")):
                    raise _too_new(file, fields["version"])
                manifest = BackupManifest.model_validate(fields)
                if not all(map(KEPT_FILE.fullmatch, manifest.files)):
                    raise BadZipFile
                size = sum(member.file_size for member in archive.infolist())
                if size > shutil.disk_usage(folder).free:
                    raise BadInput(f"{file} does not fit on the disk of SHOPCLERK_HOME, unpacked.")
                archive.extractall(folder, [DATABASE, *manifest.files])
        except (*DAMAGE, TypeError):
            raise BadInput(f"{file} is damaged, or is not a backup of Shopclerk's.") from None
    return manifest


def _bring_up_to_date(source: Database, file: Path, manifest: BackupManifest) -> None:
    try:
        source.migrate()
    except BadSetting:
        raise _too_new(file, manifest.version) from None


def _too_new(file: Path, made_by: str) -> BadInput:
    return BadInput(f"{file} is from a newer version of Shopclerk ({made_by}). Upgrade first.")


def _release(name: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", name)[:3]]
