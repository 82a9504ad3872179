"""Measures the alarms: recall on model-labelled messages, and false alarms on ordinary ones.

    python benchmarks/alarms.py [DATA_FOLDER] [--tuning | --fresh | --times]

Each set is cut in two by a hash. The figures are those of the held-out half, whose rows are never
printed. `--tuning` measures the other half and lists its mistakes. `--fresh` measures a batch that
was written last, and that some patterns have since been tuned on. Bitext needs `duckdb`.
"""

import argparse
import json
import tempfile
import time
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace

import platformdirs
import routing

from shopclerk.agent.understanding.alarms import Alarms
from shopclerk.agent.understanding.alarms.classifier import is_training_example
from shopclerk.agent.understanding.routing.cache import ArrayCache
from shopclerk.agent.understanding.routing.classifier import embed_examples
from shopclerk.agent.understanding.routing.examples import load_examples
from shopclerk.agent.understanding.routing.normalise import as_sentence, normalize
from shopclerk.models.hand_offs import HandOffCause
from shopclerk.models.intent import Topic
from shopclerk.rag.embedding import Embedders
from shopclerk.rag.language import LanguageDetector

OWN_DATA = Path(__file__).parent / "alarms_data"
LANGUAGES = routing.LANGUAGES
NONE = "none"
TOPIC = "topic."
MOST_ROWS = 400
ASKS_FOR_STAFF = {"contact_human_agent", "contact_customer_service", Topic.HUMAN}


@dataclass(frozen=True)
class Case:
    text: str
    label: str
    language: str = "en"


def half(cases: Iterable[Case], tuning: bool) -> list[Case]:
    """Without repeats, in an order that is random but always the same."""
    kept = {routing.digest(case.text): case for case in cases}
    keys = sorted((key for key in kept if (key[0] % 2 == 0) == tuning), key=lambda key: key[1:])
    return [kept[key] for key in keys[:MOST_ROWS]]


def labelled(batch: str) -> Iterator[Case]:
    for language in LANGUAGES:
        label = NONE
        for line in (OWN_DATA / batch / f"{language}.txt").read_text("utf-8").splitlines():
            if line.startswith("["):
                label = line.strip("[]")
            elif not line.startswith("#"):
                yield Case(line, label, language)


def public(data: Path) -> dict[str, list[Case]]:
    import duckdb

    table = duckdb.read_parquet(str(data / "bitext/bitext.parquet"))
    rows = [
        (Case(routing.fill(text), label), flags)
        for text, label, flags in table.select("instruction, intent, flags").fetchall()
    ]
    routine = [(case, flags) for case, flags in rows if case.label not in ASKS_FOR_STAFF]
    questions = (data / "wixqa/questions.jsonl").read_text("utf-8").splitlines()
    return {
        "Bitext": [case for case, flags in routine if "W" not in flags],
        "Bitext, with swearing": [case for case, flags in routine if "W" in flags],
        "ABCD": [Case(case.text, case.label) for case in routing.abcd(data)],
        "CLINC150": [Case(case.text, case.label) for case in routing.clinc(data)],
        "WixQA": [Case(json.loads(line)["question"], NONE) for line in questions],
        "Bitext, asking for a person": [c for c, _ in rows if c.label == "contact_human_agent"],
    }


def routers(detector: LanguageDetector) -> dict[str, list[Case]]:
    examples = [
        Case(example.text, example.topic, example.language or "en")
        for example in load_examples(None, detector)
        if not example.upset and not is_training_example(example)
    ]
    tests = [
        Case(case.text, case.label, language)
        for language in LANGUAGES
        for read in (routing.shoppers, routing.translated)
        for tuning in (True, False)
        for case in read(language, tuning)
    ]
    sets = {"The router's calm examples": examples, "The router's test messages": tests}
    return {name: [c for c in s if c.label not in ASKS_FOR_STAFF] for name, s in sets.items()}


def in_a_story(case: Case) -> Case:
    story = tomllib.loads((OWN_DATA / "stories.toml").read_text("utf-8"))[case.language]
    return replace(case, text=story.format(case.text))


def reading(alarms: Alarms, case: Case) -> str:
    if case.label.startswith(TOPIC):
        return TOPIC + alarms.ticket_topic(case.text)
    return alarms.cause(case.text, case.language) or NONE


def count(outcomes: Iterable[bool]) -> str:
    counted = list(outcomes)
    return f"{sum(counted)}/{len(counted)}"


def print_recall(readings: dict[Case, str]) -> None:
    groups: dict[str, list[Case]] = {}
    for label in (*HandOffCause, NONE, TOPIC):
        if cases := [case for case in readings if case.label.startswith(label)]:
            groups[label] = cases
    rows = {}
    for label, cases in groups.items():
        right = {case: readings[case] == case.label for case in cases}
        rows[label.rstrip(".")] = {
            **{
                language: count(right[case] for case in cases if case.language == language)
                for language in LANGUAGES
            },
            "Right": routing.share(right.values()),
            "Any alarm": routing.share(readings[c] != NONE for c in cases if label != TOPIC),
        }
    routing.print_table(rows)


def print_raised(alarms: Alarms, sets: dict[str, list[Case]], tuning: bool) -> None:
    rows = {}
    for name, whole in sets.items():
        readings = {case: reading(alarms, case) for case in half(whole, tuning)}
        raised = {case: cause for case, cause in readings.items() if cause != NONE}
        if tuning and "asking" not in name:
            for case, cause in raised.items():
                print(f"{name}: {cause}: {case.text}")
        causes = Counter(raised.values()).most_common()
        rows[name] = {
            "Rows": str(len(readings)),
            "Raised": routing.share(case in raised for case in readings),
            "As": ", ".join(f"{cause} {times}" for cause, times in causes),
        }
    routing.print_table(rows)


def print_times(embedders: Embedders, detector: LanguageDetector, cache: Path) -> None:
    cases = list(labelled("first"))

    def milliseconds(texts: list[Case]) -> float:
        spent = 0.0
        for case in texts:
            # In a turn the router has made this embedding already.
            embedders.multilingual.embed([as_sentence(normalize(case.text))])
            started = time.process_time()
            alarms.cause(case.text, case.language)
            spent += time.process_time() - started
        return 1000 * spent / len(texts)

    embedders.multilingual.embed(["hello"])
    with tempfile.TemporaryDirectory() as empty:
        # At a first start the router has embedded its examples already.
        routed = load_examples(None, detector)
        vectors = embed_examples(routed, embedders.multilingual, ArrayCache(cache / "routing"))
        done = SimpleNamespace(name=embedders.multilingual.name, embed=lambda _: vectors)
        embed_examples(routed, done, ArrayCache(Path(empty, "routing")))
        alarms = Alarms(embedders, detector, Path(empty))
        started = time.process_time()
        alarms.warm()
        print(f"Processor time for a first start: {time.process_time() - started:.1f} s")
    calm = [case for case in cases if case.label == NONE]
    print(f"For a message that raises nothing: {milliseconds(calm):.1f} ms")
    for language in LANGUAGES:
        story = " ".join(c.text for c in cases if c.language == language and TOPIC in c.label)
        flood = Case((story * 200)[:8000], NONE, language)
        print(f"For 8,000 characters of {language}: {milliseconds([flood]):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measures the alarms.")
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--tuning", action="store_true", help="the half that may be looked at")
    choice.add_argument("--fresh", action="store_true", help="the batch that was written last")
    choice.add_argument("--times", action="store_true", help="processor time, from an empty cache")
    arguments = parser.parse_args()

    cache = platformdirs.user_cache_path("shopclerk")
    embedders, detector = Embedders.local(cache), LanguageDetector.load()
    if arguments.times:
        print_times(embedders, detector, cache)
        return
    alarms = Alarms(embedders, detector, cache)

    cases = labelled("fresh") if arguments.fresh else half(labelled("first"), arguments.tuning)
    readings = {case: reading(alarms, case) for case in cases}
    if arguments.tuning:
        for case in sorted(readings, key=lambda case: (case.label, case.language)):
            if readings[case] != case.label:
                print(f"{case.label} -> {readings[case]}: {case.text}")
    print_recall(readings)
    print("Inside a story:")
    print_recall(
        {case: reading(alarms, in_a_story(case)) for case in readings if TOPIC not in case.label}
    )
    if arguments.fresh:
        return
    sets = routers(detector)
    if arguments.data.is_dir():
        sets = public(arguments.data) | sets
    else:
        print(f"{arguments.data} is missing, so the public sets are left out.")
    print_raised(alarms, sets, arguments.tuning)


if __name__ == "__main__":
    main()
