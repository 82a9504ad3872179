"""The words in which shoppers usually write. Any other word may be a name for goods."""

import re
from functools import cache

from shopclerk.agent.understanding.goods import PART
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.agent.understanding.routing.examples import shoppers_phrasings
from shopclerk.data import in_any_language, read_toml
from shopclerk.text.characters import HAN, HAS_HAN, unaccented
from shopclerk.text.translator import catalogue

HAN_PAIR = re.compile(rf"(?=([{HAN}]{{2}}))")


def is_unfamiliar(word: str, text: ParsedMessage) -> bool:
    """Chinese has no spaces, so there it goes by the characters that fit no known pair.

    One such character is usually a particle, unless it opens the clause.
    """
    known = _vocabulary(text.language, "en")
    if not HAS_HAN.match(word):
        return any(part not in known for part in PART.findall(word))
    paired = set("".join(pair for pair in HAN_PAIR.findall(text.folded) if pair in known))
    opening = [word[0]] if text.folded.startswith(word) else []
    return any(paired.isdisjoint(run) for run in (*opening, *HAN_PAIR.findall(word)))


@cache
def _vocabulary(*languages: str) -> frozenset[str]:
    texts = in_any_language("reasons", "ordinary")
    for language in languages:
        texts += shoppers_phrasings(language)
        for lists in (read_toml(f"requests/{language}"), catalogue(language)["method_words"]):
            texts += (word for words in lists.values() for word in words)
    written = unaccented("\n".join(texts))
    return frozenset([*PART.findall(written), *HAN_PAIR.findall(written)])
