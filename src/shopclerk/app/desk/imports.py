"""Uploading an order export or sheet, to check it or to import it."""

import shutil
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import UploadFile

from shopclerk.app.desk.visit import NavigationEntry, TheForm, TheVisit, Visit
from shopclerk.models.errors import BadInput
from shopclerk.models.imports import BadFile, ImportOptions
from shopclerk.services.imports.vocabulary import vocabulary

router = APIRouter(prefix="/imports")
entry = NavigationEntry("Import", "/staff/imports", icon="upload")

OPTIONS = ("dates", "decimal", "currency", "sheet", "encoding", "overwrite")


@router.get("")
def page(visit: TheVisit) -> Response:
    return _render(visit, {})


@router.post("")
def upload(visit: TheVisit, form: TheForm) -> Response:
    file = form.get("file")
    if not isinstance(file, UploadFile) or not file.filename:
        raise BadInput("Choose a file.")
    typed = {name: value for name, value in form.items() if isinstance(value, str)}
    options = ImportOptions.typed(
        typed.get("columns", "").splitlines(),
        typed.get("statuses", "").splitlines(),
        **{name: typed.get(name) for name in OPTIONS},
    )
    imports, action = visit.services.imports, typed.get("action", "check")
    with TemporaryDirectory() as folder:
        copy = _save(file.file, file.filename, Path(folder))
        try:
            with imports.check(visit.caller, copy, options, name=file.filename) as checked_file:
                dry_run = action == "check" or action != _action_for(
                    imports.replaced_by(visit.caller, checked_file)
                )
                report = imports.take(visit.caller, checked_file, dry_run=dry_run)
        except BadFile as bad:
            return _render(visit, typed, name=file.filename, errors=bad.errors)
    go_ahead = _action_for(report.replaced_orders)
    return _render(
        visit, typed, checked_file=checked_file, report=report, dry_run=dry_run, go_ahead=go_ahead
    )


def _action_for(replaced: Sequence[str]) -> str:
    """Orders are replaced only by the button that stands under a list of just those orders."""
    return f"replace-{sha256(repr(replaced).encode()).hexdigest()}" if replaced else "import"


def _save(upload: BinaryIO, name: str, folder: Path) -> Path:
    copy = folder / ("upload.json" if PurePath(name).suffix.lower() == ".json" else "upload")
    with copy.open("wb") as stream:
        shutil.copyfileobj(upload, stream)
    return copy


def _render(visit: Visit, typed: Mapping[str, str], **result: Any) -> Response:
    return visit.render("imports.html", typed=typed, fields=vocabulary().fields, **result)
