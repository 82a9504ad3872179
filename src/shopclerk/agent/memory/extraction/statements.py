"""Decides what a message says about each value that it mentions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache, partial
from itertools import islice

from shopclerk.agent.memory.extraction.clauses import FactClause, own_clauses
from shopclerk.agent.memory.extraction.grammar import FactGrammar, FactTopic, grammars
from shopclerk.agent.memory.extraction.mentions import ValueMention, mentions
from shopclerk.models.profiles import FactKey, Statement
from shopclerk.text.patterns import SLOT, fold

MAX_MENTIONS_PER_CLAUSE = 4
ONLY_SHOES_COME_IN = re.compile(r"3[579]|4[13579]|\d+\.5")
OPPOSITES = {"before": "after", "after": "before", "detailed": "short"}


class FactStance(Enum):
    """Whether a customer states a value, withdraws it or only asks about it."""

    KEEPS = auto()
    GIVES_UP = auto()
    ASKS = auto()
    """A wish that may be for one order. It lasts only if it replaces what is given up."""


@dataclass(frozen=True)
class StatedValue:
    key: FactKey
    clause: FactClause
    position: int
    value: str
    stance: FactStance


@lru_cache(maxsize=64)  # A turn asks several times.
def extract_facts(message: str) -> tuple[Statement, ...]:
    """At most one statement for each key, with the clause that it was read from."""
    folded = fold(message)
    stated_values = [
        stated for grammar in grammars() for stated in _stated_values(message, folded, grammar)
    ]
    stated_values.sort(key=lambda stated: stated.position)
    keys = dict.fromkeys(stated.key for stated in stated_values)
    statements = (
        _conclude([stated for stated in stated_values if stated.key is key]) for key in keys
    )
    return tuple(filter(None, statements))


def may_hold_facts(message: str) -> bool:
    """Whether it is worth asking a model. In doubt it is."""
    return has_words("hint", message) or bool(extract_facts(message))


def has_words(kind: str, message: str) -> bool:
    """Whether the message has that entry of `[words]`, in any language."""
    folded = fold(message)
    return any(grammar.says(kind, folded) for grammar in grammars())


def _stated_values(message: str, folded: str, grammar: FactGrammar) -> Iterator[StatedValue]:
    about_shoes = grammar.says("shoes", folded) and not grammar.says("clothes", folded)
    for clause in own_clauses(message, folded, grammar):
        for topic in grammar.topics:
            for mention in islice(mentions(clause, topic, grammar), MAX_MENTIONS_PER_CLAUSE):
                if stated := _judge(mention, clause, topic, grammar):
                    yield _with_size_settled(stated, about_shoes)


def _judge(
    mention: ValueMention, clause: FactClause, topic: FactTopic, grammar: FactGrammar
) -> StatedValue | None:
    frame = clause.folded[: mention.start] + SLOT + clause.folded[mention.end :]
    stated = partial(StatedValue, topic.key, clause, clause.start + mention.start)
    if topic.unless.found_in(frame):
        return None
    if topic.withdraws.found_in(frame):
        return stated(mention.value, FactStance.GIVES_UP)
    asks = topic.asks.found_in(frame)
    lasts = (asks and clause.lasting) or topic.states.found_in(frame)
    if not (asks or lasts):
        return None
    if not grammar.says("negated", frame):
        return stated(mention.value, FactStance.KEEPS if lasts else FactStance.ASKS)
    if lasts and (opposite := _opposite(mention.value)):
        return stated(opposite, FactStance.KEEPS)
    return stated(mention.value, FactStance.GIVES_UP) if lasts else None


def _with_size_settled(stated: StatedValue, about_shoes: bool) -> StatedValue:
    """A bare "I wear a 9" is about clothes, unless the message or the number says otherwise."""
    is_number = stated.key is FactKey.CLOTHING_SIZE and stated.value[-1].isdigit()
    if is_number and (about_shoes or ONLY_SHOES_COME_IN.fullmatch(stated.value)):
        return replace(stated, key=FactKey.SHOE_SIZE)
    return stated


def _opposite(value: str) -> str | None:
    """Some values say as much when denied: "never before 10" means after 10."""
    head, space, rest = value.partition(" ")
    return OPPOSITES[head] + space + rest if head in OPPOSITES else None


def _conclude(stated_values: list[StatedValue]) -> Statement | None:
    """The last clause that keeps a value wins, unless that value is given up afterwards."""
    kept: list[StatedValue] = []
    withdrawal = None
    given_up = {stated.value for stated in stated_values if stated.stance is FactStance.GIVES_UP}
    for stated in stated_values:
        if stated.stance is FactStance.GIVES_UP:
            withdrawal = stated
            kept = [other for other in kept if other.value != stated.value]
        elif stated.stance is FactStance.KEEPS or (
            given_up and stated.value not in given_up and not kept
        ):
            kept = [*(other for other in kept if other.clause == stated.clause), stated]
    if kept:
        value = value_from(kept[0].key, [stated.value for stated in kept])
        return Statement(key=kept[0].key, value=value, quote=kept[0].clause.raw)
    if withdrawal:
        return Statement(
            key=withdrawal.key,
            value=None,
            quote=withdrawal.clause.raw,
            withdraws=withdrawal.value,
        )
    return None


def value_from(key: FactKey, values: list[str]) -> str:
    """Times add up, as in "weekday evenings". Of anything else, the first named is the choice."""
    return ", ".join(dict.fromkeys(values)) if key is FactKey.DELIVERY_TIME else values[0]
