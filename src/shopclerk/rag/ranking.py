"""Orders candidate passages by meaning and by keywords, for one reader."""

from collections import Counter
from collections.abc import Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple

from shopclerk.models.knowledge import Passage, StoredPassage, Text, gist
from shopclerk.rag.encoding import EncodedQuery, PassageEncoder
from shopclerk.rag.topics import topic_match
from shopclerk.rag.translations import group_translations

KEYWORD_WEIGHT = 0.8
TOPIC_WEIGHT = 0.25
FOREIGN_TOPIC_WEIGHT = 0.65
"""More, since a passage in another language matches no keywords."""
REPEAT_PENALTY = 0.2
STRAY_PENALTY = 0.4
RELEVANT = 1.0
"""The score below which a passage is not offered."""
CLEAR = 1.45
"""The score of a typical answer."""
SAME_WORDING_LEAD = 0.1
SHORT_BYTES = 60


class Match(NamedTuple):
    """A candidate with its score."""

    passage: Passage
    """In the reader's language, where it has been translated."""
    read: StoredPassage
    """The version to compare with the question."""
    is_stray: bool = False
    """Its document has been translated for the reader, but no translation of it was found."""
    is_vouched_for: bool = False
    """Staff have said that this very question gets this answer, so it comes before any other."""


def score(
    encoder: PassageEncoder, question: EncodedQuery, passage: StoredPassage, keyword_match: float
) -> float:
    return encoder.relevance(question, passage.embedding) + KEYWORD_WEIGHT * keyword_match


def _topic_bonus(question: EncodedQuery, passage: StoredPassage) -> float:
    weight = TOPIC_WEIGHT if question.language == passage.language else FOREIGN_TOPIC_WEIGHT
    asked = Text(question.text, question.language)
    return weight * topic_match(asked, passage.excerpt, passage.language)


def rank(
    encoder: PassageEncoder,
    question: EncodedQuery,
    scored: Mapping[StoredPassage, float],
    reader: str | None,
    wording: str,
) -> list[Match]:
    """Best first. `wording` is the question as it was typed."""
    scored = {passage: it + _topic_bonus(question, passage) for passage, it in scored.items()}
    best_first = sorted(scored, key=lambda passage: -scored[passage])
    by_wording = [passage for passage in best_first if passage.excerpt.asked]
    best_first = [passage for passage in best_first if not passage.excerpt.asked]
    groups = list(group_translations(best_first, encoder.likeness))
    translated = {p.source for g in groups for p in g.values() if p is not _pick(g, reader, "en")}
    ranked: dict[str, Match] = {}
    for versions in groups:
        # A comparison within one language is the more reliable.
        shown, read = _pick(versions, reader, "en"), _pick(versions, question.language)
        is_stray = shown.language != reader and shown.source in translated
        found = _scored(shown, scored[read] - STRAY_PENALTY * is_stray)
        ranked.setdefault(_identity(found), Match(found, read, is_stray))
    top = max([CLEAR, *scored.values()]) + SAME_WORDING_LEAD
    for passage in by_wording:
        is_same = gist(passage.excerpt.asked) == gist(wording)
        found = _scored(passage, top if is_same else scored[passage])
        if (rival := ranked.get(_identity(found))) is None or rival.passage.score < found.score:
            ranked[_identity(found)] = Match(found, passage, is_vouched_for=is_same)
    return sorted(ranked.values(), key=lambda match: -match.passage.score)


def choose(ranked: Sequence[Passage], k: int) -> list[Passage]:
    """The best relevant passages, without letting one long section take every place."""
    earlier: Counter[tuple[str, str]] = Counter()
    worth = {}
    for passage in ranked:
        if passage.score >= RELEVANT:
            worth[passage] = passage.score - REPEAT_PENALTY * earlier[passage.source, passage.title]
            earlier[passage.source, passage.title] += 1
    chosen = set(nlargest(k, worth, key=worth.__getitem__))
    return [passage for passage in ranked if passage in chosen]


def _identity(passage: Passage) -> str:
    """A repeated passage counts once, but a short one such as "Yes." differs with its title."""
    is_short = len(passage.text.encode()) < SHORT_BYTES
    return f"{passage.title}\n{passage.text}" if is_short else passage.text


def _scored(passage: StoredPassage, score: float) -> Passage:
    excerpt = passage.excerpt
    language = None if excerpt.asked else passage.language  # What is stored is the wording's.
    return Passage(
        source=passage.source,
        title=excerpt.title,
        text=excerpt.text,
        score=score,
        language=language,
    )


def _pick(versions: Mapping[str | None, StoredPassage], *languages: str | None) -> StoredPassage:
    """The version in the first of these languages that has one, or else the best."""
    return versions[next(language for language in [*languages, *versions] if language in versions)]
