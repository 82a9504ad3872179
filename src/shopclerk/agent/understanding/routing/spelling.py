"""Mends slips of the finger in the words that shoppers use."""

import re
from collections import Counter
from collections.abc import Iterable

LONG_WORD = re.compile(r"[a-zß-ÿ]{4,}")
MIN_USES = 3


class SpellingCorrector:
    """Mends a word if dropping at most a letter from it and from a known one makes them equal."""

    def __init__(
        self, shop_talk: Iterable[str], other_talk: Iterable[str], min_uses: int = MIN_USES
    ) -> None:
        self._uses = Counter(LONG_WORD.findall(" ".join(shop_talk)))
        self._known = {*self._uses, *LONG_WORD.findall(" ".join(other_talk))}
        self._meant = {
            shortened: word
            for word, uses in reversed(self._uses.most_common())
            if uses >= min_uses
            for shortened in _shortenings(word)
        }

    def mend(self, text: str) -> str:
        return LONG_WORD.sub(lambda match: self._mend_word(match[0]), text)

    def _mend_word(self, word: str) -> str:
        if word in self._known:
            return word
        candidates = [self._meant[short] for short in _shortenings(word) if short in self._meant]
        return max(candidates, key=self._uses.__getitem__, default=word)


def _shortenings(word: str) -> list[str]:
    """The first letter stays: it is seldom the one mistyped."""
    return [word, *(word[:place] + word[place + 1 :] for place in range(1, len(word)))]
