"""Recognises passages that say the same thing in different languages."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath

import numpy as np

from shopclerk.models.knowledge import StoredPassage
from shopclerk.rag.encoding import unpack

# On the scale where a question and its answer are alike by 1.
SURE = 2.1
LIKELY = 1.5

NUMBER = re.compile(r"\d+")

Likeness = Callable[[float], float]
Pair = tuple[StoredPassage, StoredPassage]


def group_translations(
    passages: Sequence[StoredPassage], likeness: Likeness
) -> Iterator[dict[str | None, StoredPassage]]:
    """The versions of each passage by language, in the order given."""
    groups = {passage.id: {passage.language: passage} for passage in passages}
    for one, other in _pairs(passages, likeness):
        ours, theirs = groups[one.id], groups[other.id]
        # The closest pairs come first, so a place that is taken was taken by a better match.
        if ours.keys().isdisjoint(theirs):
            ours.update(theirs)
            groups.update({version.id: ours for version in theirs.values()})
    for passage in passages:
        if group := groups[passage.id]:
            yield {passage.language: passage} | group
            group.clear()


def _pairs(passages: Sequence[StoredPassage], likeness: Likeness) -> Iterator[Pair]:
    """A likely pair counts only between twin documents: named alike, or with a sure pair."""
    twins: set[frozenset[str]] = set()
    for cosine, (one, other) in _closest_first(passages):
        if likeness(cosine) < LIKELY:
            return
        if _numbers_differ(one.excerpt.text, other.excerpt.text):
            continue
        sources = frozenset([one.source, other.source])
        if likeness(cosine) >= SURE or _name(one.source) == _name(other.source):
            twins.add(sources)
        if sources in twins:
            yield one, other


def _closest_first(passages: Sequence[StoredPassage]) -> Iterator[tuple[float, Pair]]:
    """Every pair in two languages, with its cosine."""
    if not passages:
        return
    vectors = np.array([unpack(passage.embedding.vector) for passage in passages])
    languages = np.array([passage.language or "" for passage in passages])
    ones, others = np.nonzero(languages[:, None] < languages)
    cosines = (vectors @ vectors.T)[ones, others]
    for pair in np.argsort(-cosines):
        yield float(cosines[pair]), (passages[ones[pair]], passages[others[pair]])


def _name(source: str) -> str:
    """The same for `returns.md`, `returns.zh.md` and `de/returns.html`."""
    return PurePosixPath(source).name.partition(".")[0]


def _numbers_differ(one: str, other: str) -> bool:
    """Terms for two markets read alike. A number that only one side spells out proves nothing."""
    ours, theirs = set(NUMBER.findall(one)), set(NUMBER.findall(other))
    return bool(ours - theirs and theirs - ours)
