"""Reads a message such as "no wait, L", which states a fact only in the light of the one before."""

from collections.abc import Iterator, Sequence
from itertools import islice

from shopclerk.agent.memory.extraction.clauses import FactClause, own_clauses
from shopclerk.agent.memory.extraction.grammar import FactGrammar, FactTopic, grammars
from shopclerk.agent.memory.extraction.mentions import ValueMention, mentions
from shopclerk.agent.memory.extraction.statements import (
    MAX_MENTIONS_PER_CLAUSE,
    has_words,
    value_from,
)
from shopclerk.models.profiles import FactKey, Statement
from shopclerk.text.patterns import SLOT, fold

MAX_CORRECTION_LENGTH = 300


def corrections(message: str, before: Sequence[Statement]) -> list[Statement]:
    """The new values for what was stated `before`. One that fits several keys corrects none."""
    found = []
    for old in before:
        fitting = [new for new in _replacements(message, old.key) if _replaces(new, old)]
        found += fitting[-1:]
    values = [each.value for each in found]
    return [each for each in found if values.count(each.value) == 1]


def is_a_correction(message: str) -> bool:
    """Whether it puts something in the place of what was said, be that a known value or not."""
    return has_words("meant", message) or any(any(_replacements(message, key)) for key in FactKey)


def only_corrects(message: str, key: FactKey) -> bool:
    """Whether the message holds nothing but a new value for that key."""
    whole = FactClause(message, fold(message), start=0, lasting=False)
    return any(_bare_mentions(whole, topic, grammar) for grammar, topic in _topics(key))


def is_number(statement: Statement) -> bool:
    return (statement.value or "").replace(".", "").isdigit()


def _replaces(new: Statement, old: Statement) -> bool:
    if not (new.value and old.value) or new.value == old.value:
        return False
    if new.key is FactKey.NAME:
        # "No, Samuel" corrects Sam, and "No Problem" does not.
        return new.value[0] == old.value[0] or has_words("meant", new.quote)
    return is_number(new) == is_number(old)


def _replacements(message: str, key: FactKey) -> Iterator[Statement]:
    if len(message) > MAX_CORRECTION_LENGTH:
        return
    folded = fold(message)
    for grammar, topic in _topics(key):
        if grammar.says("corrects", folded):
            # Elsewhere, a word such as "meinte" reports what somebody else said.
            own = grammar.words["meant"].regex.sub(lambda found: " " * len(found[0]), folded)
            for clause in own_clauses(message, own, grammar):
                found = _bare_mentions(clause, topic, grammar)
                if values := [m.value for m in found if not _is_ruled_out(m, clause, grammar)]:
                    yield Statement(key=key, value=value_from(key, values), quote=message)


def _topics(key: FactKey) -> Iterator[tuple[FactGrammar, FactTopic]]:
    return ((each, topic) for each in grammars() for topic in each.topics if topic.key is key)


def _bare_mentions(
    clause: FactClause, topic: FactTopic, grammar: FactGrammar
) -> list[ValueMention]:
    """The values that a clause names, if it says nothing else: "UPS lost it" has none."""
    if topic.key is FactKey.NAME:
        return _bare_name(clause, grammar)
    found = list(islice(mentions(clause, topic, grammar), MAX_MENTIONS_PER_CLAUSE))
    rest = _other_words(clause.folded, grammar) if found else ""
    for mention in found:
        rest = rest[: mention.start] + " " * (mention.end - mention.start) + rest[mention.end :]
    return [] if rest.strip() else found


def _is_ruled_out(mention: ValueMention, clause: FactClause, grammar: FactGrammar) -> bool:
    """The "no" of "no wait UPS" denies nothing."""
    frame = clause.folded[: mention.start] + SLOT + clause.folded[mention.end :]
    return grammar.says("negated", grammar.words["no"].regex.sub(" ", frame))


def _bare_name(clause: FactClause, grammar: FactGrammar) -> list[ValueMention]:
    """A name has no list: it is the capitalised word that is left, if it opens no message."""
    rest = _other_words(clause.folded, grammar)
    start, end = len(rest) - len(rest.lstrip()), len(rest.rstrip())
    name = clause.raw[start:end]
    is_capitalised = name.istitle() or name.lower() == name.upper()
    if (
        clause.start + start
        and is_capitalised
        and grammar.words["name"].regex.fullmatch(fold(name))
    ):
        return [ValueMention(name, start, end)]
    return []


def _other_words(folded: str, grammar: FactGrammar) -> str:
    """With blanks for punctuation and for the words of any correction, so that offsets hold."""
    letters = [letter if letter.isalnum() else " " for letter in folded]
    for kind in ("corrects", "around_a_value"):
        pattern = grammar.words[kind].regex
        for found in filter(None, (pattern.match(folded, at) for at in range(len(folded)))):
            letters[found.start() : found.end()] = " " * len(found[0])
    return "".join(letters)
