"""Measures the router on public data and on two model-labelled sets in four languages.

    python benchmarks/routing.py [DATA_FOLDER] [--tuning]

Each set is cut in two. The figures are those of the held-out half, whose rows are never printed.
`--tuning` measures the other half instead, and lists its mistakes on the model-labelled sets. The
intents that count as right for each public label are in routing_data/labels.toml. Bitext needs
`duckdb`.
"""

import argparse
import csv
import hashlib
import re
import statistics
import time
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from shopclerk.agent.understanding.routing import Router
from shopclerk.agent.understanding.routing.examples import load_examples
from shopclerk.agent.understanding.routing.normalise import normalize
from shopclerk.models.intent import Intent, Route, Topic
from shopclerk.rag.embedding import Embedders
from shopclerk.rag.language import LanguageDetector

OWN_DATA = Path(__file__).parent / "routing_data"
LANGUAGES = ("en", "zh", "de", "fr")
BITEXT_ROWS_PER_LABEL = 100
FILLERS = {
    "Order Number": ["45231", "#W2378156", "ORD-2024-0917", "113-5540271-0094412"],
    "Invoice Number": ["#20417", "INV-0093"],
    "Account Type": ["premium", "standard", "business"],
    "Account Category": ["gold", "free", "pro"],
    "Person Name": ["Anna Weber", "Mr Okafor", "Luis"],
    "Refund Amount": ["35", "129.99", "1,200"],
    "Currency Symbol": ["$", "€", "£"],
    "Delivery City": ["Leeds", "Denver", "Lyon"],
    "Delivery Country": ["Norway", "Canada", "Japan"],
}


@dataclass(frozen=True)
class Case:
    text: str
    label: str
    accepted: tuple[Intent, ...]
    """The first is the only one that the strict figure accepts."""
    split_by: str
    language: str | None = None


def digest(text: str) -> bytes:
    return hashlib.sha256(text.strip().casefold().encode()).digest()


def half(cases: Iterable[Case], tuning: bool) -> list[Case]:
    """One half, without repeats, in an order that is random but always the same."""
    kept = {digest(c.text): c for c in cases if (digest(c.split_by)[0] % 2 == 0) == tuning}
    return [kept[key] for key in sorted(kept, key=lambda key: key[1:])]


def read_mapping(name: str) -> dict[str, tuple[Intent, ...]]:
    table = tomllib.loads((OWN_DATA / "labels.toml").read_text("utf-8"))[name]
    return {label: tuple(map(Intent, intents)) for label, intents in table.items()}


def read_rows(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def fill(template: str) -> str:
    def filler(placeholder: re.Match[str]) -> str:
        options = FILLERS[placeholder[1]]
        return options[digest(template)[2] % len(options)]

    return re.sub(r"\{\{(.*?)\}\}", filler, template)


def bitext(data: Path, tuning: bool) -> Iterator[Case]:
    import duckdb

    mapping = read_mapping("bitext")
    rows = duckdb.read_parquet(str(data / "bitext/bitext.parquet")).select("instruction, intent")
    cases = (Case(fill(text), label, mapping[label], text) for text, label in rows.fetchall())
    taken = Counter[str]()
    for case in half(cases, tuning):
        taken[case.label] += 1
        if taken[case.label] <= BITEXT_ROWS_PER_LABEL:
            yield case


def abcd(data: Path) -> Iterator[Case]:
    mapping = read_mapping("abcd")
    for row in read_rows(data / "abcd/utterances.csv"):
        label = row["intent"]
        accepted = mapping[label if label in mapping else label.partition("/")[0]]
        yield Case(row["text"], label, accepted, row["text"])


def clinc(data: Path) -> Iterator[Case]:
    """Split by subject, so that no held-out subject has had its rows looked at."""
    for row in read_rows(data / "clinc150/off_topic.csv"):
        subject = row["clinc_intent"]
        yield Case(row["text"], subject, (Intent.OUT_OF_SCOPE,), subject)


def read_own(name: str, tuning: bool) -> dict[str, list[str]]:
    file = OWN_DATA / ("tuning" if tuning else "held_out") / f"{name}.toml"
    return tomllib.loads(file.read_text("utf-8"))


def labelled(table: dict[str, list[str]], language: str) -> Iterator[Case]:
    intents = {topic.value: topic.intent for topic in Topic}
    for label, texts in table.items():
        yield from (Case(text, label, (intents[label],), text, language) for text in texts)


def translated(language: str, tuning: bool) -> list[Case]:
    """Cut in two beforehand, so that a message and its translations stay together."""
    return list(labelled(read_own(language, tuning), language))


def shoppers(language: str, tuning: bool) -> list[Case]:
    table = tomllib.loads((OWN_DATA / "shoppers" / f"{language}.toml").read_text("utf-8"))
    return half(labelled(table, language), tuning)


def load_sets(data: Path, tuning: bool) -> dict[str, list[Case]]:
    sets = {}
    if data.is_dir():
        utterances = half(abcd(data), tuning)
        sets["Bitext"] = list(bitext(data, tuning))
        sets["ABCD"] = [case for case in utterances if case.accepted]
        sets["ABCD, bare answers"] = [case for case in utterances if not case.accepted]
        sets["CLINC150"] = half(clinc(data), tuning)
    else:
        print(f"{data} is missing, so the public sets are left out.\n")
    for name, read in (("Shoppers", shoppers), ("Translated", translated)):
        cases = [case for language in LANGUAGES for case in read(language, tuning)]
        for language in LANGUAGES:
            spoken = [case for case in cases if case.language == language]
            sets[f"{name}, {language}"] = [c for c in spoken if c.label != Topic.OUT_OF_SCOPE]
        sets[f"{name}, all"] = [c for c in cases if c.label != Topic.OUT_OF_SCOPE]
        sets[f"{name}, off topic"] = [c for c in cases if c.label == Topic.OUT_OF_SCOPE]
    return sets


def share(outcomes: Iterable[bool]) -> str:
    counted = list(outcomes)
    return f"{statistics.mean(counted):.1%}" if counted else "-"


def figures(results: list[tuple[Case, Route]]) -> dict[str, str]:
    scored = [(case, route.topic.intent, route) for case, route in results if case.accepted]
    return {
        "Rows": str(len(results)),
        "Right": share(intent in case.accepted for case, intent, _ in scored),
        "Strict": share(intent is case.accepted[0] for case, intent, _ in scored),
        "Topic": share(route.topic == case.label for case, route in results if case.language),
        "Declined": share(route.topic is Topic.OUT_OF_SCOPE for _, route in results),
        "Unclear": share(route.topic is Topic.UNCLEAR for _, route in results),
        "Plain": share(route.plain for _, route in results),
        "Right if plain": share(i in case.accepted for case, i, route in scored if route.plain),
        "Language": share(r.language == case.language for case, r in results if case.language),
    }


def print_table(rows: dict[str, dict[str, str]]) -> None:
    columns = ["Set", *next(iter(rows.values()))]
    print("|", " | ".join(columns), "|")
    print("|---" * len(columns) + "|")
    for name, row in rows.items():
        print("|", " | ".join([name, *row.values()]), "|")


def print_mistakes(results: Iterable[tuple[Case, Route]]) -> None:
    for case, route in sorted(results, key=lambda result: result[0].label):
        if case.accepted and route.topic.intent not in case.accepted:
            print(f"{case.label} -> {route.topic} {route.confidence:.2f}: {case.text}")


def print_not_plain(router: Router, tuning: bool) -> None:
    for kind, texts in read_own("not_plain", tuning).items():
        taken = sum(router.route(text).plain for text in texts)
        print(f"Taken for plain, of {len(texts)} {kind} messages: {taken}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measures the router.")
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--tuning", action="store_true", help="the half that may be looked at")
    arguments = parser.parse_args()

    cache = platformdirs.user_cache_path("shopclerk")
    detector = LanguageDetector.load()
    router = Router(Embedders.local(cache), detector, cache)
    router.warm()
    sets = load_sets(arguments.data, arguments.tuning)

    distinct = dict.fromkeys(case for cases in sets.values() for case in cases)
    started = time.process_time()
    routes = {case: router.route(case.text) for case in distinct}
    seconds = time.process_time() - started
    results = {name: [(case, routes[case]) for case in cases] for name, cases in sets.items()}

    if arguments.tuning:
        print_mistakes((case, route) for case, route in routes.items() if case.language)
    print_table({name: figures(rows) for name, rows in results.items()})
    print()
    print_not_plain(router, arguments.tuning)
    for name in ("Shoppers, off topic", "Translated, off topic"):
        for language in LANGUAGES:
            topics = [route.topic for case, route in results[name] if case.language == language]
            declined = topics.count(Topic.OUT_OF_SCOPE)
            print(f"{name}, {language}: {declined} of {len(topics)} declined")
    learnt = {example.text for example in load_examples(None, detector)}
    for name, cases in sets.items():
        if same := sum(normalize(case.text) in learnt for case in cases):
            print(f"Rows of {name} that happen to equal an example: {same}")
    print(f"Processor time for a message: {1000 * seconds / len(routes):.1f} ms")


if __name__ == "__main__":
    main()
