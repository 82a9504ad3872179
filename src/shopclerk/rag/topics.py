"""Matches the trade's own words across languages and synonyms, which BM25 cannot."""

import re
from functools import cache, lru_cache

from shopclerk.data import by_language, in_any_language
from shopclerk.models.knowledge import Excerpt, Text
from shopclerk.text.patterns import EDGE, either, fold

IN_TEXT_ONLY = 0.6
"""What a topic counts for in a passage whose heading does not name it."""


def topic_match(question: Text, excerpt: Excerpt, language: str | None) -> float:
    """The share of the question's topics that the passage has, from 0 to 1."""
    if not (asked := topics_in(question)):
        return 0
    headed = asked & topics_in(Text(excerpt.heading, language))
    mentioned = asked & topics_in(Text(excerpt.with_title, language))
    return (len(headed) + IN_TEXT_ONLY * len(mentioned - headed)) / len(asked)


def covers_all_goods(question: Text) -> bool:
    """Whether it asks about a policy that holds for goods without naming them."""
    return not topics_in(question).isdisjoint(in_any_language("questions", "cover_all_goods"))


@lru_cache(maxsize=1024)
def topics_in(text: Text) -> frozenset[str]:
    folded = fold(text.text)
    return frozenset(name for name, it in _patterns(text.language).items() if it.search(folded))


@cache
def _patterns(language: str | None) -> dict[str, re.Pattern[str]]:
    topics = by_language("questions").get(language or "en", {}).get("topics", {})
    return {name: re.compile(EDGE + either(patterns)) for name, patterns in topics.items()}
