"""Holds the figures in a model's answer against what the tools returned."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from shopclerk.data import in_any_language
from shopclerk.text.patterns import either

NUMBER = re.compile(r"(?<![\w.,])\d+(?:[.,\u00a0\u202f]\d+)*")
LIST_MARK = re.compile(r"^[ #*]*\d\d?[.)] ", re.MULTILINE)
PER_CENT = re.compile(rf"(?i)\s?(?:%|％|{either(in_any_language('analyst', 'per_cent'))})")
# With more figures than this, nearly any number is the sum of two.
MAX_COMBINED = 30


def unbacked_figure(
    answer: str, results: Sequence[Any], said: Sequence[str], *, may_add: bool = True
) -> str | None:
    """The first figure that is neither known nor a rounding, a total or a share of known ones."""
    figures = {figure for result in results for figure in _figures(result)}
    totals = {total for result in results for total in _totals(result)}
    texts = (*said, *(text for result in results for text in _texts(result)))
    known = figures | (totals if may_add else {n for result in results for n in _lengths(result)})
    known |= {value for text in texts for m in NUMBER.findall(text) for value, _ in _readings(m)}
    pairs = list(combinations(sorted(figures), 2)) if len(figures) <= MAX_COMBINED else []
    wholes = totals | set(sorted(figures)[-1:])
    shares = {100 * part / whole for part in figures for whole in wholes if whole}
    shares |= {100 * low / high for low, high in pairs if high}
    counts = {each for low, high in pairs for each in (high - low, may_add * (low + high))}

    text = LIST_MARK.sub("", answer)
    for match in NUMBER.finditer(text):
        derived = shares if PER_CENT.match(text, match.end()) else counts
        if not any(
            abs(value - each) <= 0.5 * 10**-decimals + 1e-9
            for value, decimals in _readings(match[0])
            for each in known | derived
        ):
            return match[0]
    return None


def _readings(number: str) -> Iterator[tuple[float, int]]:
    """With its decimals. `1,250` and `1.250` are each a thousand or so, or one and a bit."""
    *groups, last = re.split(r"\D", number[:40])
    if all(len(group) == 3 for group in (*groups, last)[1:]):
        yield float("".join(groups) + last), 0
    if groups:
        yield float(f"{''.join(groups)}.{last}"), len(last)


def _leaves(result: Any) -> Iterator[Any]:
    if isinstance(result, dict):
        yield from result
    if isinstance(result, dict | list):
        for each in result.values() if isinstance(result, dict) else result:
            yield from _leaves(each)
    else:
        yield result


def _figures(result: Any) -> Iterator[float]:
    return (leaf for leaf in _leaves(result) if type(leaf) in (int, float))


def _texts(result: Any) -> Iterator[str]:
    return (leaf for leaf in _leaves(result) if isinstance(leaf, str))


def _lengths(result: dict[str, Any]) -> Iterator[float]:
    return (len(part) for part in result.values() if isinstance(part, dict | list))


def _totals(result: dict[str, Any]) -> Iterator[float]:
    """How long each list is, and what each column adds up to."""
    yield from _lengths(result)
    for part in result.values():
        if isinstance(part, dict | list):
            is_table = isinstance(part, list) and all(isinstance(row, list) for row in part)
            for column in map(list, zip(*part, strict=True)) if is_table else [part]:
                yield sum(_figures(column))
