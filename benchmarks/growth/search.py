"""Times the search, a start and a change of documents as the knowledge base grows.

python -m benchmarks.growth.search FOLDER [--sizes N ...]

Each size is a home in FOLDER. They are filled once, and used again.
"""

import argparse
import re
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.growth.homes import filled, serving
from benchmarks.growth.pattern import ADMIN, open_shop
from benchmarks.growth.report import milliseconds, print_columns, resident_megabytes
from benchmarks.retrieval import LANGUAGES, read_questions
from shopclerk.models.knowledge import Embedding, Excerpt
from shopclerk.models.value import utc_now
from shopclerk.rag.encoding import STORED, unpack
from shopclerk.services.knowledge import document_queries
from shopclerk.wiring import Application
from tests.support.desk import Desk
from tests.support.shops import Running

NAMES = {"en": "English", "zh": "Chinese", "de": "German"}
MIX = ["en", "en", "en", "zh", "de"]
PASSAGES_EACH = 20
RUNS = 5


def questions_in(language: str) -> list[str]:
    return [row[LANGUAGES.index(language) + 1] for row in read_questions()["answerable"]]


def vocabulary(language: str) -> np.ndarray:
    """The commonest first. Those are the questions' own words, which is the hardest case."""
    asked = " ".join(questions_in(language))
    if language == "zh":
        return np.array([*dict.fromkeys(asked), *map(chr, range(0x4E00, 0x4E00 + 1000))])
    words = [*dict.fromkeys(re.findall(r"\w+", asked)), *(f"{language}{n}" for n in range(50_000))]
    return np.char.add(words, " ")


def fill(application: Application, size: int) -> None:
    """The demo's policies, and made-up passages whose vectors are theirs with noise added."""
    open_shop(application)
    knowledge, random = application.services.knowledge, np.random.default_rng(0)
    with application.database.read() as connection:
        real = [
            p
            for d in knowledge.documents()
            for p in document_queries.passages_of(connection, d.source)
        ]
    models = [each.embedding for each in real if each.embedding.english_vector]
    words = {language: vocabulary(language) for language in NAMES}

    def near(stored: bytes) -> bytes:
        vector = unpack(stored)
        vector += random.normal(scale=len(vector) ** -0.5, size=len(vector))
        return bytes((vector / np.linalg.norm(vector)).astype(STORED))

    def passage(language: str) -> tuple[Excerpt, str, Embedding]:
        ranks = (len(words[language]) ** random.random(140 if language == "zh" else 70)).astype(int)
        name, vector, english = models[random.integers(len(models))]
        embedding = Embedding(name, near(vector), near(english) if language == "en" else None)
        return Excerpt("Title", "".join(words[language][ranks].tolist())), language, embedding

    with application.database.write() as connection:
        for number, first in enumerate(range(len(real), size, PASSAGES_EACH)):
            language = MIX[number % len(MIX)]
            contents = [passage(language) for _ in range(min(PASSAGES_EACH, size - first))]
            text = "\n\n".join(excerpt.text for excerpt, *_ in contents)
            document_queries.replace_document(connection, f"{number}.md", text, contents, utc_now())
    print(f"Indexed {size:,} passages in {milliseconds(knowledge.warm) / 1000:.1f} s", flush=True)


def searches(application: Application) -> dict[str, float]:
    knowledge, figures = application.services.knowledge, {}
    knowledge.warm()
    for language, name in NAMES.items():
        times = [milliseconds(partial(knowledge.search, q)) for q in questions_in(language) * 2]
        figures[f"{name} search, median, ms"] = median(times)
        figures[f"{name} search, 95% within, ms"] = np.percentile(times, 95)
    return figures


def changes(shop: Running) -> dict[str, float]:
    desk, knowledge = Desk(shop.http), shop.application.services.knowledge
    desk.sign_in(ADMIN)

    def turn() -> float:
        return milliseconds(partial(shop.chat("ann").say, "Who pays for return shipping?"))

    def change(add: Callable[[str, str], object]) -> tuple[float, float]:
        """Its time, and the slowest of the turns from its start until it has been noticed."""
        name = f"{secrets.token_hex(4)}.md"
        with ThreadPoolExecutor(1) as pool:
            text = f"# Gift wrapping\n\nWe wrap any item in paper {name} for 3 USD."
            adding, turns = pool.submit(milliseconds, partial(add, name, text)), []
            while not adding.done():
                turns.append(turn())
        turns.append(turn())
        assert name in shop.chat("ann").say(f"Can you wrap an item in paper {name}?")["reply"]
        knowledge.remove(name)
        turn()
        return adding.result(), max(turns)

    def at_the_desk(name: str, text: str) -> None:
        desk.post("/staff/knowledge/new", name=name, text=text)

    adding, meanwhile = zip(*(change(at_the_desk) for _ in range(RUNS)), strict=True)
    _, afterwards = zip(*(change(knowledge.add) for _ in range(RUNS)), strict=True)
    listing = (milliseconds(partial(desk.get, "/staff/knowledge")) for _ in range(RUNS))
    return {
        "The desk's list of documents, ms": median(listing),
        "Adding a document at the desk, ms": median(adding),
        "A turn that searches, ms": median(turn() for _ in range(RUNS)),
        "The slowest while the desk adds a document, ms": median(meanwhile),
        "The slowest while another process does, ms": median(afterwards),
    }


def measure(folder: Path, size: int) -> dict[str, float]:
    with filled(folder / f"passages-{size}", partial(fill, size=size)) as application:
        figures, began = searches(application), time.monotonic()
        with serving(application) as (shop, process_id):
            figures["The server's start, s"] = time.monotonic() - began
            figures["Its memory, MB"] = resident_megabytes(process_id)
            figures |= changes(shop)
            figures["Its memory after those changes, MB"] = resident_megabytes(process_id)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    options = parser.parse_args()
    print_columns(
        "Passages", {f"{size:,}": measure(options.folder, size) for size in options.sizes}
    )


if __name__ == "__main__":
    main()
