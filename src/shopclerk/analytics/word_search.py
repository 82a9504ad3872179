"""Search by word, over the whole of each record's subject, message and answer."""

import math
import re

from shopclerk.analytics import sql
from shopclerk.analytics.snapshot import Snapshot
from shopclerk.analytics.stemming import beginning
from shopclerk.models.datasets import TABLE
from shopclerk.text.characters import UNSPACED

# A script with no spaces is searched by pairs of characters.
WORD = re.compile(rf"(?=([{UNSPACED}]{{2}}))|([^\W_{UNSPACED}]+)")
MAX_WORDS = 12
ENOUGH = 0.8
"""The share of a query that a record must hold, with each word weighted by its rarity."""


def words_of(query: str) -> list[str]:
    found = (pair or beginning(word) for pair, word in WORD.findall(query))
    return list(dict.fromkeys(found))[:MAX_WORDS]


def holding(snapshot: Snapshot, query: str, limit: int) -> dict[int, float]:
    """Rows with a score of up to 1, which is for the very phrase in the customer's own words."""
    roles, words = snapshot.dataset.roles, words_of(query) or query.split()[:1]
    if not words:
        return {}
    own = sql.customer_words(roles)
    text = f"concat_ws(' ', {', '.join(map(sql.name, roles.prose))})"
    tests = [_holds(text, word) for word in words]
    [counts] = snapshot.fetch(f"SELECT {', '.join(f'count_if({t})' for t in tests)} FROM {TABLE}")
    rarities = [math.log((snapshot.dataset.rows + 1) / ((count or 0) + 0.5)) for count in counts]
    held = " + ".join(
        f"{test}::INT * {rarity / sum(rarities):.6f}"
        for test, rarity in zip(tests, rarities, strict=True)
    )
    phrase = " ".join(query.split())
    bonus = " + ".join(
        f"coalesce({sql.contains(each, phrase)}, false)::INT" for each in (own, text)
    )
    found = snapshot.fetch(
        f"SELECT min(rowid), max(({held} + {bonus}) / 3) AS score FROM {TABLE} "
        f"WHERE {held} >= {ENOUGH} GROUP BY {own} ORDER BY score DESC, 1 LIMIT {limit}"
    )
    return {row: min(float(score), 1) for row, score in found}


def _holds(text: str, word: str) -> str:
    if re.match(f"[{UNSPACED}]", word):
        return sql.contains(text, word)
    return sql.starts_a_word(text, re.escape(word) + (r"(\PL|$)" if len(word) < 4 else ""))
