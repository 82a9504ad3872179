"""Measures the search: on WixQA beside the plain recipe, and by what it quotes in three shops.

python benchmarks/retrieval.py [DATA_FOLDER] [--model NAME] [--only PART]
"""

import argparse
import csv
import json
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import platformdirs
from langchain_text_splitters import RecursiveCharacterTextSplitter

from shopclerk.agent.builtin.flows.knowledge import quote
from shopclerk.db.database import Database
from shopclerk.models.value import utc_now
from shopclerk.rag.embedding import Embedder, Embedders
from shopclerk.rag.language import LanguageDetector
from shopclerk.rag.providers import choose_embedders
from shopclerk.rag.splitting import compose, split
from shopclerk.services.knowledge.search import Knowledge
from shopclerk.settings import Shop
from shopclerk.text.translator import Translator

ROOT = Path(__file__).parent.parent
LANGUAGES = ["en", "zh", "de", "fr"]
PARTS = {"tuning": slice(0, None, 2), "held out": slice(1, None, 2), "all": slice(None)}
TARGETS = {1: 0.78, 3: 0.93}
PASSAGES = 30
OUTCOMES = ["right", "wrong", "near right", "near other", "unknown"]

DATA = ROOT / "benchmarks/retrieval_data"
POLICIES, QUESTIONS = ROOT / "src/shopclerk/data/policies", ROOT / "tests/rag/questions.toml"
SHOPS = {
    "Demo": (POLICIES, QUESTIONS, ["tuning", "held out"]),
    "Pet shop": (DATA / "pet_shop", DATA / "pet_shop.toml", ["tuning", "held out"]),
    "Bike shop": (DATA / "bike_shop", DATA / "bike_shop.toml", ["all"]),
}


@contextmanager
def knowledge_of(documents: Mapping[str, str], embedders: Embedders) -> Iterator[Knowledge]:
    with TemporaryDirectory() as home, closing(Database(f"sqlite:///{home}/shop.db")) as database:
        database.migrate()
        knowledge = Knowledge(database, embedders, LanguageDetector.load(), Path(home), utc_now)
        for source, text in documents.items():
            knowledge.add(source, text)
        yield knowledge


def report(label: str, outcomes: Sequence[bool]) -> None:
    print(f"{label:<52}" + "".join(f"{fmean(outcomes[part]):>10.3f}" for part in PARTS.values()))


def heading(title: str) -> None:
    print(f"\n{title:<52}" + "".join(f"{name:>10}" for name in PARTS))


def read_lines(file: Path) -> list[dict[str, Any]]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_toml(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text("utf-8"))


def read_documents(folder: Path) -> dict[str, str]:
    return {file.name: file.read_text("utf-8") for file in sorted(folder.iterdir())}


def distinct(sources: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(sources))


def plain_recipe(
    texts: Mapping[str, str], model: Embedder
) -> Callable[[list[str]], list[list[str]]]:
    splitter = RecursiveCharacterTextSplitter(chunk_size=500, chunk_overlap=100)
    chunks = [(key, chunk) for key, text in texts.items() for chunk in splitter.split_text(text)]
    vectors = model.embed([chunk for _, chunk in chunks])

    def search(queries: list[str]) -> list[list[str]]:
        cosines = model.embed(queries) @ vectors.T
        return [[chunks[row][0] for row in np.argsort(-scores)[:PASSAGES]] for scores in cosines]

    return search


def padded(question: str, stories: int) -> str:
    """The question somewhere among some stories, with a greeting, a closing and a signature."""
    noise, random = read_toml(DATA / "noise.toml"), Random(f"{question}{stories}")
    body = random.sample(noise["stories"], stories)
    body.insert(random.randint(0, stories), question)
    start, end, name = (random.choice(noise[k]) for k in ("greetings", "closings", "signatures"))
    return f"{start}\n{' '.join(body)} {end}\n\n{name}"


def measure_wixqa(folder: Path, embedders: Embedders, plain_model: Embedder) -> None:
    articles, questions = (read_lines(folder / f"{n}.jsonl") for n in ("corpus", "questions"))
    asked = [question["question"] for question in questions]
    wordings = {"as asked": asked} | {
        f"among {n} stories": [padded(q, n) for q in asked] for n in (3, 6)
    }
    documents = {
        a["id"]: f"# {a['title']}\n\n{a['text'].removeprefix(a['title'])}" for a in articles
    }
    plain_search = plain_recipe({a["id"]: a["text"] for a in articles}, plain_model)

    def hits(rankings: Iterable[list[str]], k: int) -> list[bool]:
        return [
            any(source in question["gold_ids"] for source in ranking[:k])
            for question, ranking in zip(questions, rankings, strict=True)
        ]

    with knowledge_of(documents, embedders) as knowledge:
        for label, queries in wordings.items():
            ours = [[each.source for each in knowledge.search(q, PASSAGES)] for q in queries]
            three = [[each.source for each in knowledge.search(q, 3)] for q in queries]
            plain = plain_search(queries)
            heading(f"WixQA, {len(questions)} questions {label}")
            for name, many, few in [("Plain recipe", plain, plain), ("Shopclerk", ours, three)]:
                for k, target in TARGETS.items():
                    report(f"{name}: hit@{k} (target {target})", hits(map(distinct, many), k))
                report(f"{name}: gold among 3 passages", hits(few, 3))
            report("Shopclerk: nothing above the floor", [not ranking for ranking in ours])


class Case(NamedTuple):
    question: str
    language: str
    headings: list[str]
    """The English ones that answer it."""
    price: str | None = None
    other_price: str | None = None


def cases_in(file: Path, part: slice) -> Iterator[Case]:
    lists = read_toml(file)
    for column, language in enumerate(LANGUAGES):
        for gold, *texts in lists["answerable"][part]:
            yield Case(texts[column], language, gold.split("|"))
        for gold, price, other_price, *texts in lists.get("destinations", [])[part]:
            yield Case(texts[column], language, [gold], price, other_price)
        for texts in lists["unanswerable"][part]:
            yield Case(texts[column], language, [])


def outcome(case: Case, knowledge: Knowledge, english: Mapping[str, str]) -> str:
    """What the built-in responder makes of a question. `english` has each title's heading."""
    found = knowledge.search(case.question, 3, case.language)
    reply = quote(found, case.question, Translator(Shop(), case.language))
    if reply is None:
        return "unknown"
    [quoted] = reply.sources
    numbers = re.findall(r"\d+", quoted.text)
    has_price = not case.price or (case.price in numbers and case.other_price not in numbers)
    is_right = english[quoted.title] in case.headings and has_price
    if quoted.is_answer:
        return "right" if is_right else "wrong"
    return "near right" if is_right else "near other"


def measure_answers(embedders: Embedders) -> None:
    print(f"\n{'Quoted as':<52}" + "".join(f"{name:>11}" for name in OUTCOMES))
    for name, (folder, questions, parts) in SHOPS.items():
        everything = read_documents(folder)
        originals = {source: text for source, text in everything.items() if source.count(".") == 1}
        english = {
            excerpt.title: twin.heading
            for source, text in everything.items()
            for excerpt, twin in zip(
                split(source, text),
                split(source, originals[re.sub(r"\..*", ".md", source)]),
                strict=True,
            )
        }
        versions = {"translated": everything} if everything != originals else {}
        for version, documents in (versions | {"in English": originals}).items():
            with knowledge_of(documents, embedders) as knowledge:
                for part in parts:
                    counts: dict[str, Counter[str]] = defaultdict(Counter)
                    for case in cases_in(questions, PARTS[part]):
                        kind = "answerable" if case.headings else "unanswerable"
                        counts[kind][outcome(case, knowledge, english)] += 1
                    for kind, counted in counts.items():
                        label = f"{name}, {version}, {part}, {kind}"
                        print(f"{label:<52}" + "".join(f"{counted[o]:>11}" for o in OUTCOMES))


def measure_off_topic(file: Path, embedders: Embedders) -> None:
    if not file.exists():
        print(f"\nCLINC150 is skipped: there is no {file}.")
        return
    with file.open(encoding="utf-8", newline="") as lines:
        requests = [row["text"] for row in csv.DictReader(lines)]
    with knowledge_of(read_documents(POLICIES), embedders) as knowledge:
        results = [knowledge.search(request) for request in requests]
    heading(f"Policies, {len(requests)} off-topic requests")
    report("Nothing found", [not found for found in results])
    report("Quoted as the answer", [any(each.is_answer for each in found) for found in results])


def measure_gaps(embedders: Embedders) -> None:
    """Groups the unanswerable questions, and then answers each for its first two wordings."""
    questions = read_toml(QUESTIONS)
    labelled = [
        (row, text) for row, texts in enumerate(questions["unanswerable"]) for text in texts
    ]
    answerable = [text for _, *texts in questions["answerable"] for text in texts]
    documents = read_documents(POLICIES)

    def sources(queries: Iterable[str]) -> list[str]:
        return [found[0].source if (found := knowledge.search(q, 1)) else "" for q in queries]

    with knowledge_of(documents, embedders) as knowledge:
        groups = knowledge.group([text for _, text in labelled])
        together = {pair for group in groups for pair in combinations(group, 2)}
        pairs = combinations(range(len(labelled)), 2)
        alike = {(one, other) for one, other in pairs if labelled[one][0] == labelled[other][0]}
        print(f"\n{len(labelled)} wordings make {len(groups)} groups")
        print(f"Pairs in a group that mean the same: {len(together & alike) / len(together):.2f}")
        print(f"Pairs that mean the same in a group: {len(together & alike) / len(alike):.2f}")

        for row, texts in enumerate(questions["unanswerable"]):
            answer = f"Yes. You will find the details on page {row + 1} of our guide."
            knowledge.add(f"answers/{row}", compose(texts[0], answer, texts[:2]))
        for label, columns in (("ticked", (0, 1)), ("unseen", (2, 3))):
            asked = [each for place, each in enumerate(labelled) if place % 4 in columns]
            found = sources(text for _, text in asked)
            right = [f"answers/{row}" == its for (row, _), its in zip(asked, found, strict=True)]
            print(f"Of the {label} wordings, the answer is first for: {fmean(right):.2f}")
        taken = fmean(source.startswith("answers/") for source in sources(answerable))
        print(f"Of the policies' own questions, an answer is first for: {taken:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--model", help="a sentence-transformers model, in place of the default")
    parser.add_argument("--only", choices=["wixqa", "policies", "gaps"])
    arguments = parser.parse_args()
    local = Embedders.local(platformdirs.user_cache_path("shopclerk"))
    embedders = choose_embedders(local, arguments.model, None, None)
    if arguments.only in (None, "gaps"):
        measure_gaps(embedders)
    if arguments.only in (None, "policies"):
        measure_answers(embedders)
        measure_off_topic(arguments.data / "clinc150" / "off_topic.csv", embedders)
    if arguments.only in (None, "wixqa"):
        if not (arguments.data / "wixqa").is_dir():
            parser.exit(1, f"WixQA cannot be measured: there is no {arguments.data / 'wixqa'}.\n")
        measure_wixqa(arguments.data / "wixqa", embedders, local.english)


if __name__ == "__main__":
    main()
