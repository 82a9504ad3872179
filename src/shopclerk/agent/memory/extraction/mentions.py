"""Finds the values that a clause mentions, whatever it says about them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from shopclerk.agent.memory.extraction.clauses import FactClause
from shopclerk.agent.memory.extraction.grammar import FactGrammar, FactTopic
from shopclerk.models.profiles import FactKey
from shopclerk.text.patterns import fold

CLOCK = re.compile(r"(\d{1,2})(?:\D([0-5]\d))?")
EARLIEST_DELIVERY_HOUR = 8
MAX_GREETING_LENGTH = 20


@dataclass(frozen=True)
class ValueMention:
    value: str
    start: int
    end: int


def mentions(clause: FactClause, topic: FactTopic, grammar: FactGrammar) -> Iterator[ValueMention]:
    if topic.key is FactKey.NAME:
        yield from _names(clause, grammar)
        return
    for found in topic.vocabulary.anything.regex.finditer(clause.folded):
        value = topic.vocabulary.value_of(clause.folded, found.start())
        if "{size}" in value:
            value = found[0].upper().replace(",", ".")
        elif "{time}" in value:
            if not (times := list(_times(found[0], grammar))):
                continue
            value = value.format(time=times[0], until=times[-1])
        yield ValueMention(value, *found.span())


def _times(phrase: str, grammar: FactGrammar) -> Iterator[str]:
    """On the 24-hour clock. Nobody means dawn by "after 6"."""
    digits = phrase
    for numeral in sorted(grammar.numerals, key=len, reverse=True):
        digits = digits.replace(fold(numeral), grammar.numerals[numeral])
    readings = [(int(hour), minute or "00") for hour, minute in CLOCK.findall(digits)]
    words = re.sub(r"\d", " ", digits)
    am, pm = grammar.says("am", words), grammar.says("pm", words)
    for hour, minute in readings:
        is_early = hour < EARLIEST_DELIVERY_HOUR
        is_late = (is_early and (pm or not am)) or (pm and len(readings) == 1)
        if hour <= 24:
            yield f"{hour + 12 if is_late and hour < 12 else hour:02}:{minute}"


def _names(clause: FactClause, grammar: FactGrammar) -> Iterator[ValueMention]:
    yield from _introduced("introduction", clause, grammar)
    if clause.start <= MAX_GREETING_LENGTH:
        loose = _introduced("loose_introduction", clause, grammar)
        yield from (name for name in loose if name.value.istitle())


def _introduced(kind: str, clause: FactClause, grammar: FactGrammar) -> Iterator[ValueMention]:
    """A name has no list: it is what follows an introduction, up to an ordinary word."""
    for lead in grammar.words[kind].regex.finditer(clause.folded):
        rest = clause.folded[lead.end() :].lstrip(" :\"'“„«「")
        if name := grammar.words["name"].regex.match(rest):
            start = len(clause.folded) - len(rest)
            end = start + name.end()
            yield ValueMention(clause.raw[start:end], start, end)
