"""Sets each of the shop's rules beside what its documents tell customers about it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from shopclerk.agent.reply_check.figures import MINUTES_A_DAY, Figure, masked, read_figures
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
        figures = _figures_about(topic, passage.text)
        if stated := [f for f in figures if f.kind == topic["figure"] and len(f.values) == 1]:
            agrees = any(_agrees(rule, rules, figure) for figure in stated)
            said = dict.fromkeys(figure.text for figure in stated)
            return PolicyComparison(rule, passage, () if agrees else tuple(said))
    return PolicyComparison(rule, passages[0] if passages else None)


def _is_about(topic: dict[str, Any], text: str) -> bool:
    return all(re.search(pattern, text) for pattern in topic["about"])


def _figures_about(topic: dict[str, Any], text: str) -> Iterator[Figure]:
    for line in map(normalised, text.splitlines()):
        figures = read_figures(line)
        for span in SENTENCE.finditer(masked(line, figures)):
            sentence = line[span.start() : span.end()]
            if _is_about(topic, sentence) and not re.search(topic.get("unless", "(?!)"), sentence):
                yield from (each for each in figures if span.start() <= each.start < span.end())


def _agrees(rule: str, rules: Rules, figure: Figure) -> bool:
    [value] = figure.values
    if rule == "return_window_days":
        return bool(value * figure.minutes == rules.return_window_days * MINUTES_A_DAY)
    if rule == "return_fee":
        return any(value == rules.return_fee.get(code, ZERO) for code in figure.currencies)
    return any(value == rules.approval_limit(code) for code in figure.currencies)
