"""Measures the search: on WixQA beside the plain recipe, and on the demo shop's policies.

python benchmarks/retrieval.py [DATA_FOLDER] [--model NAME] [--only PART]
"""

import argparse
import csv
import json
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from importlib.resources import files
from itertools import combinations
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import platformdirs
from langchain_text_splitters import RecursiveCharacterTextSplitter

from shopclerk.db.database import Database
from shopclerk.models.knowledge import Passage
from shopclerk.models.value import utc_now
from shopclerk.rag.embedding import Embedder, Embedders
from shopclerk.rag.language import LanguageDetector
from shopclerk.rag.providers import choose_embedders
from shopclerk.rag.splitting import compose, split
from shopclerk.services.knowledge.search import Knowledge

ROOT = Path(__file__).parent.parent
LANGUAGES = ["en", "zh", "de", "fr"]
PARTS = {"tuning": slice(0, None, 2), "held out": slice(1, None, 2), "all": slice(None)}
TARGETS = {1: 0.78, 3: 0.93}
PASSAGES = 30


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


def read_questions() -> dict[str, list[list[str]]]:
    return tomllib.loads((ROOT / "tests/rag/questions.toml").read_text("utf-8"))


def distinct(sources: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(sources))


def plain_recipe(texts: Mapping[str, str], queries: list[str], model: Embedder) -> list[list[str]]:
    splitter = RecursiveCharacterTextSplitter(chunk_size=500, chunk_overlap=100)
    chunks = [(key, chunk) for key, text in texts.items() for chunk in splitter.split_text(text)]
    cosines = model.embed(queries) @ model.embed([chunk for _, chunk in chunks]).T
    return [[chunks[row][0] for row in np.argsort(-scores)[:PASSAGES]] for scores in cosines]


def measure_wixqa(folder: Path, embedders: Embedders, plain_model: Embedder) -> None:
    articles, questions = (read_lines(folder / f"{n}.jsonl") for n in ("corpus", "questions"))
    queries = [question["question"] for question in questions]
    documents = {
        a["id"]: f"# {a['title']}\n\n{a['text'].removeprefix(a['title'])}" for a in articles
    }
    with knowledge_of(documents, embedders) as knowledge:
        ours, our_three = (
            [[passage.source for passage in knowledge.search(query, k)] for query in queries]
            for k in (PASSAGES, 3)
        )
    plain = plain_recipe({a["id"]: a["text"] for a in articles}, queries, plain_model)

    def hits(rankings: Iterable[list[str]], k: int) -> list[bool]:
        return [
            any(source in question["gold_ids"] for source in ranking[:k])
            for question, ranking in zip(questions, rankings, strict=True)
        ]

    heading(f"WixQA, {len(questions)} questions")
    for name, rankings, three in [("Plain recipe", plain, plain), ("Shopclerk", ours, our_three)]:
        for k, target in TARGETS.items():
            report(f"{name}: hit@{k} (target {target})", hits(map(distinct, rankings), k))
        report(f"{name}: gold among 3 passages", hits(three, 3))
    report("Shopclerk: nothing above the floor", [not ranking for ranking in ours])


def measure_policies(off_topic_file: Path, embedders: Embedders) -> None:
    folder = files("shopclerk") / "data" / "policies"
    documents = {file.name: file.read_text("utf-8") for file in folder.iterdir()}
    questions = read_questions()
    english = {}
    for source, text in documents.items():
        original = documents[source.replace(".zh", "")]
        for excerpt, twin in zip(split(source, text), split(source, original), strict=True):
            english[excerpt.title] = twin.heading

    def hits(results: list[list[Passage]], k: int) -> list[bool]:
        return [
            any(english[passage.title] in gold.split("|") for passage in found[:k])
            for (gold, *_), found in zip(questions["answerable"], results, strict=True)
        ]

    with knowledge_of(documents, embedders) as knowledge:
        for column, language in enumerate(LANGUAGES):
            answerable = [row[column + 1] for row in questions["answerable"]]
            unanswerable = [row[column] for row in questions["unanswerable"]]
            results = [knowledge.search(query, 3, language) for query in answerable]
            heading(f"Policies, {language}: {len(answerable)} answerable, {len(unanswerable)} not")
            report("Answerable: right passage first", hits(results, 1))
            report("Answerable: right passage among 3", hits(results, 3))
            report("Answerable: nothing found", [not found for found in results])
            report(
                "Answerable: a passage in the wrong language",
                [
                    any((".zh" in p.source) != (language == "zh") for p in found)
                    for found in results
                ],
            )
            report("Answerable: clearly answered", [knowledge.answers(q) for q in answerable])
            report(
                "Unanswerable: nothing found",
                [not knowledge.search(query, 3, language) for query in unanswerable],
            )
        if not off_topic_file.exists():
            print(f"\nCLINC150 is skipped: there is no {off_topic_file}.")
            return
        with off_topic_file.open(encoding="utf-8", newline="") as lines:
            off_topic = [row["text"] for row in csv.DictReader(lines)]
        heading(f"Policies, {len(off_topic)} off-topic requests")
        report("Nothing found", [not knowledge.search(query) for query in off_topic])
        report("Clearly answered", [knowledge.answers(query) for query in off_topic])


def measure_gaps(embedders: Embedders) -> None:
    """Groups the unanswerable questions, and then answers each for its first two wordings."""
    questions = read_questions()
    labelled = [
        (row, text) for row, texts in enumerate(questions["unanswerable"]) for text in texts
    ]
    answerable = [text for _, *texts in questions["answerable"] for text in texts]
    folder = files("shopclerk") / "data" / "policies"
    documents = {file.name: file.read_text("utf-8") for file in folder.iterdir()}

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
        measure_policies(arguments.data / "clinc150" / "off_topic.csv", embedders)
    if arguments.only in (None, "wixqa"):
        if not (arguments.data / "wixqa").is_dir():
            parser.exit(1, f"WixQA cannot be measured: there is no {arguments.data / 'wixqa'}.\n")
        measure_wixqa(arguments.data / "wixqa", embedders, local.english)


if __name__ == "__main__":
    main()
