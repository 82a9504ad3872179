"""Documents, their passages, and the version that tells every process when they have changed."""

import secrets
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from shopclerk.models.knowledge import Document, DocumentText, Embedding, Excerpt, StoredPassage
from shopclerk.store import marks
from shopclerk.store.database import lock, upsert
from shopclerk.store.tables import documents, passages

VERSION = "knowledge_version"


def version(connection: Connection) -> str:
    return marks.get(connection, VERSION) or ""


def _begin_change(connection: Connection) -> None:
    lock(connection, VERSION)
    # A counter would repeat itself after a restore, and an old index would pass for current.
    marks.put(connection, VERSION, secrets.token_hex(16))


def list_documents(connection: Connection) -> list[Document]:
    rows = connection.execute(
        select(documents.c.source, documents.c.updated_at, func.count().label("passages"))
        .join(passages)
        .where(passages.c.asked == "")
        .group_by(documents.c.source, documents.c.updated_at)
        .order_by(documents.c.source)
    )
    return [Document.model_validate(row, from_attributes=True) for row in rows]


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
    upsert(connection, documents, [{"source": source, "text": text, "updated_at": now}])
    connection.execute(delete(passages).where(passages.c.source == source))
    rows = [
        {"source": source, "language": language, **excerpt._asdict(), **embedding._asdict()}
        for excerpt, language, embedding in contents
    ]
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


def passages_of(connection: Connection, source: str) -> list[StoredPassage]:
    return list(_passages(connection, passages.c.source == source))


def passages_by_id(connection: Connection, ids: Collection[int], model: str) -> list[StoredPassage]:
    return list(_passages(connection, passages.c.id.in_(ids) & (passages.c.embedded_by == model)))


def embedded_by_others(connection: Connection, model: str, limit: int) -> list[StoredPassage]:
    return list(_passages(connection, passages.c.embedded_by != model, limit))


def embedded_by(connection: Connection, model: str) -> Iterator[StoredPassage]:
    """Streams, so that a large knowledge base is never in memory at once."""
    return _passages(connection, passages.c.embedded_by == model)


def _passages(
    connection: Connection, condition: ColumnElement[bool], limit: int | None = None
) -> Iterator[StoredPassage]:
    query = select(passages).where(condition).order_by(passages.c.id).limit(limit)
    for row in connection.execute(query.execution_options(yield_per=1000)):
        yield StoredPassage(
            row.id,
            row.source,
            Excerpt(row.title, row.text, row.asked),
            row.language,
            Embedding(row.embedded_by, row.vector, row.english_vector),
        )
