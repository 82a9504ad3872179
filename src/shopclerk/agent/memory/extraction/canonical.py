"""Maps a model's own wording of a value onto the one that the responders understand."""

from shopclerk.agent.memory.extraction.grammar import grammars
from shopclerk.models.profiles import FactKey
from shopclerk.text.patterns import SLOT, fold


def language_of(value: str) -> str | None:
    """`de` for "German", "Deutsch" or "de-AT"."""
    code = fold(value).strip().replace("_", "-").partition("-")[0]
    return _canonical(FactKey.LANGUAGE, value, code)


def answer_length_of(value: str) -> str | None:
    """`short` or `detailed`, for such words as "brief" and "详细"."""
    return _canonical(FactKey.ANSWER_LENGTH, value, fold(value).strip())


def _canonical(key: FactKey, wording: str, code: str) -> str | None:
    """None unless the wording names exactly one value that it does not rule out."""
    folded = fold(wording)
    named, ruled_out = set(), set()
    for grammar in grammars():
        vocabulary = next(topic.vocabulary for topic in grammar.topics if topic.key is key)
        if code in vocabulary.spellings:
            return code
        for found in vocabulary.anything.regex.finditer(folded):
            value = vocabulary.value_of(folded, found.start())
            named.add(value)
            if grammar.says("negated", folded[: found.start()] + SLOT + folded[found.end() :]):
                ruled_out.add(value)
    left = named - ruled_out
    return left.pop() if len(left) == 1 else None
