"""Orders candidate passages by meaning and by keywords, for one reader."""

from collections import Counter
from collections.abc import Mapping, Sequence
from heapq import nlargest

from shopclerk.models.knowledge import Passage, StoredPassage, gist
from shopclerk.rag.encoding import EncodedQuery, PassageEncoder
from shopclerk.rag.translations import group_translations

KEYWORD_WEIGHT = 0.8
REPEAT_PENALTY = 0.2
STRAY_PENALTY = 0.4
"""For a passage with no known translation, in a document that the reader has a translation of."""
RELEVANT = 1.0
"""The score below which a passage is not offered."""
CLEAR = 1.45
"""The score from which a passage outweighs the router's doubt that a question is the shop's."""
SAME_WORDING_LEAD = 0.1
"""Staff have said that this very question gets this answer, so it comes before any other."""


def rank(
    encoder: PassageEncoder,
    question: EncodedQuery,
    candidates: Sequence[StoredPassage],
    keyword_matches: Mapping[int, float],
    reader: str | None,
) -> list[Passage]:
    scores = {
        passage.id: encoder.relevance(question, passage.embedding)
        + KEYWORD_WEIGHT * keyword_matches[passage.id]
        for passage in candidates
    }
    best_first = sorted(candidates, key=lambda passage: -scores[passage.id])
    by_wording = [passage for passage in best_first if passage.excerpt.asked]
    best_first = [passage for passage in best_first if not passage.excerpt.asked]
    groups = list(group_translations(best_first, encoder.likeness))
    translated = {p.source for g in groups for p in g.values() if p is not _pick(g, reader, "en")}
    ranked: dict[str, Passage] = {}
    for versions in groups:
        shown = _pick(versions, reader, "en")
        # A comparison within one language is the more reliable.
        score = scores[_pick(versions, question.language).id]
        if len(versions) == 1 and shown.source in translated:
            score -= STRAY_PENALTY
        ranked.setdefault(shown.excerpt.text, _scored(shown, score))
    top = max([CLEAR, *scores.values()]) + SAME_WORDING_LEAD
    for passage in by_wording:
        is_same = gist(passage.excerpt.asked) == gist(question.text)
        found = _scored(passage, top if is_same else scores[passage.id])
        if found.text not in ranked or ranked[found.text].score < found.score:
            ranked[found.text] = found
    return sorted(ranked.values(), key=lambda passage: -passage.score)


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


def _scored(passage: StoredPassage, score: float) -> Passage:
    excerpt = passage.excerpt
    return Passage(source=passage.source, title=excerpt.title, text=excerpt.text, score=score)


def _pick(versions: Mapping[str | None, StoredPassage], *languages: str | None) -> StoredPassage:
    """The version in the first of these languages that has one, or else the best."""
    return versions[next(language for language in [*languages, *versions] if language in versions)]
