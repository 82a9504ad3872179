"""Measures the learning of preferences on model-labelled messages in four languages.

    python benchmarks/memory.py [--mistakes] [--with-model N]

A third of memory_data/first, chosen by hash, and all of memory_data/fresh, which was written after
the patterns, are unseen: their rows are never printed. `--mistakes` lists those of the rest.

A row is `message | label; label`. A label is `carrier=DHL`, or `carrier=-DHL` for a withdrawal, or
a bare key for a fact that only a model is expected to read. A fact is right when its key and its
value match. A withdrawal must name the value that is given up.
"""

import argparse
import asyncio
import hashlib
import random
import statistics
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from shopclerk.agent.memory.extraction import (
    answer_length_of,
    extract_facts,
    language_of,
    may_hold_facts,
)
from shopclerk.data import DATA
from shopclerk.llm.endpoint import Endpoint
from shopclerk.llm.faults import ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.models.profiles import FactKey, Statement
from shopclerk.models.value import utc_now
from shopclerk.settings import Settings

OWN_DATA = Path(__file__).parent / "memory_data"
LANGUAGES = ("en", "zh", "de", "fr")
SEED = 0
MEASURED = {
    FactKey.CARRIER,
    FactKey.DELIVERY_TIME,
    FactKey.NAME,
    FactKey.LANGUAGE,
    FactKey.ANSWER_LENGTH,
    FactKey.CLOTHING_SIZE,
    FactKey.SHOE_SIZE,
}
CANONICAL = {FactKey.LANGUAGE: language_of, FactKey.ANSWER_LENGTH: answer_length_of}

Facts = frozenset[tuple[str, str]]


@dataclass(frozen=True)
class Case:
    text: str
    language: str
    part: str
    facts: Facts
    holds_any_fact: bool


class Findings(BaseModel):
    facts: list[Any]


def read_cases() -> Iterator[Case]:
    for file in sorted(OWN_DATA.glob("*/*.txt")):
        for row in file.read_text("utf-8").splitlines():
            text, _, labels = map(str.strip, row.rpartition("|"))
            pairs = [label.strip().split("=") for label in labels.split(";") if "=" in label]
            facts = frozenset((key, value.casefold()) for key, value in pairs)
            yield Case(text, file.stem, part_of(text, file.parent.name), facts, bool(labels))


def part_of(text: str, batch: str) -> str:
    if batch != "first":
        return batch
    return "tuning" if int.from_bytes(hashlib.sha256(text.encode()).digest()) % 3 else "third"


def facts_of(statements: Iterable[Statement]) -> Facts:
    return frozenset(
        (statement.key.value, (statement.value or f"-{statement.withdraws}").casefold())
        for statement in statements
        if statement.key in MEASURED
    )


def backed(findings: Findings, text: str) -> Iterator[Statement]:
    """What the profile would keep of a model's findings."""
    for fact in findings.facts:
        with suppress(ValidationError):
            statement = Statement.model_validate(fact)
            if statement.may_be_kept(text):
                canonical = CANONICAL.get(statement.key, str)(statement.value or "")
                yield statement.but(value=canonical or statement.value)


async def ask_model(cases: Sequence[Case]) -> dict[Case, Facts]:
    settings = Settings.load()
    endpoint = Endpoint.choose(settings)
    if endpoint is None:
        sys.exit("No model is set: give DEEPSEEK_API_KEY, or OPENAI_BASE_URL and OPENAI_MODEL.")
    provider = Provider(endpoint, settings.turn_timeout, utc_now)
    instructions = (DATA / "prompts" / "distil.md").read_text("utf-8")
    found = {}
    try:
        for case in cases:
            try:
                findings = await provider.ask_for_json(instructions, case.text, Findings)
            except ModelFailed as failure:
                print(f"A call failed, and counts as finding nothing: {failure}", file=sys.stderr)
                findings = Findings(facts=[])
            found[case] = facts_of(backed(findings, case.text))
    finally:
        await provider.close()
    return found


def share(hits: int, total: int) -> str:
    return f"{hits / total:.2f} ({hits}/{total})" if total else "-"


def print_table(groups: Mapping[str, Sequence[Case]], found: Mapping[Case, Facts]) -> None:
    print("| Part | Messages | Precision | Recall | Gate: recall | Gate: no-fact skipped |")
    print("|---|---|---|---|---|---|")
    for name, cases in groups.items():
        right = sum(len(found[case] & case.facts) for case in cases)
        passed = [may_hold_facts(case.text) for case in cases if case.holds_any_fact]
        skipped = [not may_hold_facts(case.text) for case in cases if not case.holds_any_fact]
        figures = (
            share(right, sum(len(found[case]) for case in cases)),
            share(right, sum(len(case.facts) for case in cases)),
            share(sum(passed), len(passed)),
            share(sum(skipped), len(skipped)),
        )
        print(f"| {name} | {len(cases)} | {' | '.join(figures)} |")


def by_language(name: str, cases: Sequence[Case]) -> dict[str, Sequence[Case]]:
    return {name: cases} | {
        f"{name}, {language}": [case for case in cases if case.language == language]
        for language in LANGUAGES
    }


def print_mistakes(cases: Iterable[Case]) -> None:
    for case in cases:
        if (found := facts_of(extract_facts(case.text))) != case.facts:
            print(f"{case.text}\n    wanted {dict(case.facts)}, found {dict(found)}")
        if case.holds_any_fact and not may_hold_facts(case.text):
            print(f"{case.text}\n    stopped by the gate")


def milliseconds(text: str) -> float:
    start = time.perf_counter()
    extract_facts(text)
    return (time.perf_counter() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--mistakes", action="store_true", help="list those of the tuning part")
    parser.add_argument("--with-model", type=int, metavar="N", help="ask on N unseen messages")
    options = parser.parse_args()

    cases = list(read_cases())
    tuning = [case for case in cases if case.part == "tuning"]
    unseen = [case for case in cases if case.part != "tuning"]
    noticed = {case: facts_of(extract_facts(case.text)) for case in cases}
    if options.mistakes:
        print_mistakes(tuning)
    elif options.with_model:
        sample = random.Random(SEED).sample(unseen, min(options.with_model, len(unseen)))
        print_table(by_language("model", sample), asyncio.run(ask_model(sample)))
        print()
        print_table({"no model, same sample": sample}, noticed)
    else:
        parts = {
            "unseen third": [case for case in unseen if case.part == "third"],
            "fresh batch": [case for case in unseen if case.part == "fresh"],
        }
        print_table(by_language("tuning", tuning) | parts | by_language("unseen", unseen), noticed)
        print(f"\nMedian: {statistics.median(milliseconds(c.text) for c in cases):.2f} ms")


if __name__ == "__main__":
    main()
