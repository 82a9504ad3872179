"""An index of the words in buyers' names, so that finding one by name reads no other."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

from sqlalchemy import ColumnElement, Connection, FromClause, and_, delete, exists, insert, select

from shopclerk.db.columns import many
from shopclerk.db.tables import name_words

IDEOGRAPHS = re.compile(r"[\u3400-\u9fff]{2,8}")
LETTERS = re.compile(r"\w+")
LAST_CHARACTER = "\U0010ffff"
MAX_TERMS = 6

Kind = Literal["customer", "order"]


def index(connection: Connection, kind: Kind, names: Mapping[str, str | None]) -> None:
    """Replaces the name under which each record, by its id, is found."""
    theirs = name_words.c.record_id.in_(many(names))
    connection.execute(delete(name_words).where(name_words.c.kind == kind, theirs))
    add(connection, kind, names)


def add(connection: Connection, kind: Kind, names: Mapping[str, str | None]) -> None:
    """For records that have no name in the index."""
    rows = [
        {"kind": kind, "word": word, "record_id": id_}
        for id_, name in names.items()
        if name
        for word in set(map(_plain, _words(name))) - {""}
    ]
    if rows:
        connection.execute(insert(name_words), rows)


def find(connection: Connection, kind: Kind, text: str, limit: int) -> list[str]:
    """The ids of the records with a word that starts with each of the text's, in any order."""
    terms = sorted(filter(None, map(_plain, text.split())), key=len, reverse=True)[:MAX_TERMS]
    if not terms:
        return []
    query = select(name_words.c.record_id).where(_matches(name_words, kind, terms[0]))
    for term in terms[1:]:
        other = name_words.alias()
        same_record = other.c.record_id == name_words.c.record_id
        query = query.where(exists().where(same_record, _matches(other, kind, term)))
    query = query.order_by(name_words.c.word, name_words.c.record_id)
    # A name can match twice, as Anna Andersson does for "an".
    return list(dict.fromkeys(connection.scalars(query.limit(limit * 2))))[:limit]


def _words(name: str) -> set[str]:
    """Chinese has no space before the given name, so every ending of such a name is a word."""
    endings = [run[start:] for run in IDEOGRAPHS.findall(name) for start in range(1, len(run))]
    return {*name.split(), *name.replace("-", " ").split(), *LETTERS.findall(name), *endings}


@lru_cache(maxsize=4096)
def _plain(word: str) -> str:
    """Without letter case, accents and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word).casefold()))


def _matches(words: FromClause, kind: Kind, term: str) -> ColumnElement[bool]:
    return and_(words.c.kind == kind, words.c.word >= term, words.c.word < term + LAST_CHARACTER)
