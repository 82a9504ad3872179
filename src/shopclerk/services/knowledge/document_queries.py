"""Documents, their passages, and the version that tells every process when they have changed."""

import secrets
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, insert, select, update

from shopclerk.db import key_values
from shopclerk.db.database import lock, upsert
from shopclerk.db.tables import documents, passages
from shopclerk.models.knowledge import Document, DocumentText, Embedding, Excerpt, StoredPassage

VERSION = "knowledge_version"
DOCUMENTS_AT_ONCE = 500


def version(connection: Connection) -> str:
    return key_values.get(connection, VERSION) or ""


def _begin_change(connection: Connection) -> None:
    lock(connection, VERSION)
    # A counter would repeat itself after a restore, and an old index would pass for current.
    key_values.put(connection, VERSION, secrets.token_hex(16))


def _new_revision() -> int:
    return secrets.randbits(63)


def revisions(connection: Connection) -> dict[int, int]:
    """Each document's, with its number of passages. It changes whenever they do."""
    return dict(connection.execute(select(documents.c.revision, documents.c.passages)).all())


def list_documents(connection: Connection) -> list[Document]:
    query = select(documents.c.source, documents.c.updated_at, documents.c.passages)
    rows = connection.execute(query.order_by(documents.c.source)).mappings()
    return [Document.model_validate(row) for row in rows]


def document(connection: Connection, source: str) -> DocumentText | None:
    query = select(documents).where(documents.c.source == source)
    row = connection.execute(query).mappings().first()
    return None if row is None else DocumentText.model_validate(row)


def replace_document(
    connection: Connection,
    source: str,
    text: str,
    contents: Iterable[tuple[Excerpt, str | None, Embedding]],
    now: datetime,
) -> None:
    _begin_change(connection)
    rows = [
        {"source": source, "language": language, **excerpt._asdict(), **embedding._asdict()}
        for excerpt, language, embedding in contents
    ]
    state = {"revision": _new_revision(), "passages": sum(not row["asked"] for row in rows)}
    upsert(connection, documents, [{"source": source, "text": text, "updated_at": now, **state}])
    connection.execute(delete(passages).where(passages.c.source == source))
    connection.execute(insert(passages), rows)


def remove_document(connection: Connection, source: str) -> bool:
    _begin_change(connection)
    return connection.execute(delete(documents).where(documents.c.source == source)).rowcount > 0


def replace_embeddings(connection: Connection, new: Mapping[StoredPassage, Embedding]) -> None:
    _begin_change(connection)
    for passage, embedding in new.items():
        # SQLite reuses ids, so the row may have become another passage since it was read.
        connection.execute(
            update(passages)
            .filter_by(id=passage.id, **passage.excerpt._asdict())
            .values(embedding._asdict())
        )
    for source in {passage.source for passage in new}:
        revised = update(documents).filter_by(source=source).values(revision=_new_revision())
        connection.execute(revised)


def passages_of(connection: Connection, source: str) -> list[StoredPassage]:
    return _passages(connection, passages.c.source == source)


def wordings(connection: Connection) -> list[tuple[str, str]]:
    """Each customer's wording that finds a passage, after its document's name."""
    query = select(passages.c.source, passages.c.asked).where(passages.c.asked != "")
    return [(source, asked) for source, asked in connection.execute(query)]


def passages_by_id(connection: Connection, ids: Collection[int], model: str) -> list[StoredPassage]:
    found = _passages(connection, passages.c.id.in_(ids))
    return [passage for passage in found if passage.embedding.embedded_by == model]


def embedded_by_others(connection: Connection, model: str, limit: int) -> list[StoredPassage]:
    # Two ranges can follow the index, which "not equal" cannot.
    by_others = (passages.c.embedded_by < model) | (passages.c.embedded_by > model)
    return list(map(_passage, connection.execute(select(passages).where(by_others).limit(limit))))


def passages_in(
    connection: Connection, revisions: Sequence[int], model: str
) -> Iterator[tuple[int, StoredPassage]]:
    """Each with its revision. Streams, so that they are never all in memory at once."""
    query = select(passages, documents.c.revision).join(documents).execution_options(yield_per=1000)
    for first in range(0, len(revisions), DOCUMENTS_AT_ONCE):
        wanted = documents.c.revision.in_(revisions[first : first + DOCUMENTS_AT_ONCE])
        for row in connection.execute(query.where(wanted)):
            if row.embedded_by == model:
                yield row.revision, _passage(row)


def _passages(connection: Connection, condition: ColumnElement[bool]) -> list[StoredPassage]:
    query = select(passages).where(condition).order_by(passages.c.id)
    return list(map(_passage, connection.execute(query)))


def _passage(row: Row[Any]) -> StoredPassage:
    return StoredPassage(
        row.id,
        row.source,
        Excerpt(row.title, row.text, row.asked),
        row.language,
        Embedding(row.embedded_by, row.vector, row.english_vector),
    )
