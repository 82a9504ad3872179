"""Sets each of the shop's rules beside what its documents tell customers about it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from shopclerk.agent.reply_check.figures import (
    ANY_LANGUAGE,
    MINUTES_A_DAY,
    Figure,
    FigureValue,
    masked,
)
from shopclerk.agent.reply_check.vocabulary import normalised
from shopclerk.data import read_toml
from shopclerk.models.knowledge import Passage
from shopclerk.models.money import ZERO
from shopclerk.models.shop_rules import Rules
from shopclerk.services.knowledge.search import Knowledge
from shopclerk.settings import ShopConfig
from shopclerk.text.characters import STOPS

PASSAGES_A_QUESTION = 6
PASSAGES_A_RULE = 3
SENTENCE = re.compile(f"[^{STOPS};]+")


class PolicyComparison(NamedTuple):
    rule: str
    passage: Passage | None
    other_figures: tuple[str, ...] = ()
    """What the passage says, when none of its figures is the rule's."""


def compare_rules(config: ShopConfig, knowledge: Knowledge) -> Iterator[PolicyComparison]:
    topics = read_toml("setup/policy_questions")
    for rule, topic in topics.items():
        found = [
            passage
            for question in topic["questions"]
            for passage in knowledge.search(question, PASSAGES_A_QUESTION, config.shop.languages[0])
            if _is_about(topic, normalised(f"{passage.title} {passage.text}"))
        ]
        best_first = {p.text: p for p in sorted(found, key=lambda passage: -passage.score)}
        yield _compare(rule, topic, config.rules, list(best_first.values())[:PASSAGES_A_RULE])


def _compare(
    rule: str, topic: dict[str, Any], rules: Rules, passages: list[Passage]
) -> PolicyComparison:
    """The best passage that gives a figure decides."""
    for passage in passages if "figure" in topic else ():
        stated = {
            words: facts
            for words, figure in _figures_about(topic, passage.text)
            if (facts := [fact for fact in figure.backed_by if fact.kind == topic["figure"]])
        }
        if stated:
            agrees = any(_agrees(rule, rules, fact) for facts in stated.values() for fact in facts)
            return PolicyComparison(rule, passage, () if agrees else tuple(stated))
    return PolicyComparison(rule, passages[0] if passages else None)


def _is_about(topic: dict[str, Any], text: str) -> bool:
    return all(re.search(pattern, text) for pattern in topic["about"])


def _figures_about(topic: dict[str, Any], text: str) -> Iterator[tuple[str, Figure]]:
    for line in map(normalised, text.splitlines()):
        figures = ANY_LANGUAGE.figures(line)
        for span in SENTENCE.finditer(masked(line, figures)):
            sentence = line[span.start() : span.end()]
            if _is_about(topic, sentence) and not re.search(topic.get("unless", "(?!)"), sentence):
                within = (each for each in figures if span.start() <= each.start < span.end())
                yield from ((line[each.start : each.end], each) for each in within)


def _agrees(rule: str, rules: Rules, fact: FigureValue) -> bool:
    if rule == "return_window_days":
        return fact.value == rules.return_window_days * MINUTES_A_DAY
    if rule == "return_fee":
        return fact.value == rules.return_fee.get(fact.unit, ZERO)
    return fact.value == rules.approval_limit(fact.unit)
