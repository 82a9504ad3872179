"""The analyst's profile of a user: what they say of themselves, and what they ask about."""

import re
from collections.abc import Iterator, Sequence

from shopclerk.agent.analyst.parser.plan import QueryPlan
from shopclerk.agent.analyst.parser.vocabulary import composed, cut, say, vocabulary_of
from shopclerk.agent.memory.extraction import extract_facts
from shopclerk.models.datasets import ALL_TAGS, Dataset
from shopclerk.models.profiles import Fact, FactKey, Statement
from shopclerk.text.characters import STOPS
from shopclerk.text.translator import Translator

SENTENCE = re.compile(rf".+?(?:[{STOPS}]+(?:\s+|$)|[。！？]|$)", re.DOTALL)
KEPT = (FactKey.NAME, FactKey.ANSWER_LENGTH, FactKey.LANGUAGE)
MAX_SUBJECTS = 3


def split_statements(message: str) -> tuple[list[Statement], str]:
    """What the user says of themselves, and the sentences that are left."""
    statements, rest = [], ""
    for sentence in SENTENCE.findall(composed(message)):
        found = [each for each in extract_facts(sentence) if each.key in KEPT]
        found += _stated_interests(sentence)
        statements += found
        if not found or sentence.rstrip().endswith(("?", "？")):
            rest += sentence
    return [each for each in statements if each.may_be_kept(message)], rest.strip()


def asked_about(plan: QueryPlan, dataset: Dataset) -> Iterator[Statement]:
    subjects = (dataset.roles.category, dataset.roles.intent, ALL_TAGS)
    for condition in plan.conditions:
        if condition.column in subjects and condition.values and not condition.negated:
            value = condition.values[0] if len(condition.values) == 1 else condition.said
            yield Statement(key=FactKey.INTERESTS, value=value, quote=condition.said)


def listed(facts: Sequence[Fact | Statement], translator: Translator) -> list[str]:
    """A line for each key, with its latest value first."""
    values: dict[FactKey, list[str]] = {}
    for fact in facts:
        values.setdefault(fact.key, []).insert(0, fact.value or say("answer.empty"))
    return [f"{translator.say(f'fact.{key}')}: {', '.join(its)}" for key, its in values.items()]


def _stated_interests(sentence: str) -> list[Statement]:
    words = cut(sentence)
    vocabulary = vocabulary_of(words)
    phrases = list(vocabulary.phrases(words))
    lead = next((end for _, end, kinds in phrases if "interest" in kinds), None)
    if lead is None or vocabulary.found_in(words) & {"count", "share", "forget"}:
        return []
    if not vocabulary.found_in(words[:lead]) & {"self"}:
        return []
    gives_up = bool(vocabulary.found_in(words[:lead]) & {"not", "without"})
    subjects: list[list[int]] = [[]]
    for place in range(lead, len(words)):
        kinds = vocabulary.kinds(words[place])
        if kinds & {"and", "or"}:
            subjects.append([])
        elif not kinds & {"light", "filler", "during"} or subjects[-1]:
            subjects[-1].append(place)
    said = [sentence[words[each[0]].start : words[each[-1]].end] for each in subjects if each]
    return [
        Statement(key=FactKey.INTERESTS, value=None, quote=each, withdraws=each)
        if gives_up
        else Statement(key=FactKey.INTERESTS, value=each, quote=each)
        for each in said[:MAX_SUBJECTS]
    ]
