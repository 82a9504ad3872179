"""Measures the masking of cards and passwords: what it misses, and what it masks by mistake.

    python benchmarks/masking.py [DATA_FOLDER] [--show]

Numbers are drawn at random, under a fixed seed. The sentences about passwords are model-labelled.
`--show` lists the mistakes. Bitext needs `duckdb`.
"""

import argparse
import csv
import json
import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from shopclerk.models.masking.secrets import mask_secrets

OWN_DATA = Path(__file__).parent / "masking_data"
DRAWS = 2000
CARDS = ("4" + "#" * 14, "53" + "#" * 13, "25" + "#" * 13, "37" + "#" * 12, "62" + "#" * 16)
"""Without the check digit."""
GAPS = ("", " ", "  ", "-", " - ", ".", "/", ",", ", ", "\n")
AROUND_CARDS = ("{}", "#{}", "Visa{}", "exp 12/2031 {}", "{} 05/30 321", "请用{}付款", "Karte: {}.")
OTHER_NUMBERS = {
    "order": ("#####", "####, ####, ####, ####", "###-#######-#######", "5############"),
    "tracking number": (
        "1Z###AA###########", "7###########", "9400 #### #### #### #### ##", "003404##############",
        "0#############", "SF#############", "################", "43###########",
    ),
    "phone": (
        "+49 15# ########", "+86 13# #### ####", "+33 6 ## ## ## ##", "(###) ###-####",
        "4915#########", "0049 30 ########",
    ),
    "IBAN": ("DE## #### #### #### #### ##", "FR## #### #### #### #### #### ###"),
}  # fmt: skip


def drawn(shape: str, draw: random.Random) -> str:
    return re.sub("#", lambda _: str(draw.randrange(10)), shape)


def with_check_digit(number: str) -> str:
    digits = [int(digit) * (2 - place % 2) for place, digit in enumerate(reversed(number))]
    return number + str(-sum(sum(divmod(digit, 10)) for digit in digits) % 10)


def typed_cards(draw: random.Random) -> Iterator[tuple[str, str]]:
    """Each message, with the part of it that must go."""
    for _ in range(5 * DRAWS):
        number, gap = with_check_digit(drawn(draw.choice(CARDS), draw)), draw.choice(GAPS)
        groups = re.findall(r"\d{1,4}", number)
        yield draw.choice(AROUND_CARDS).format(gap.join(groups)), gap.join(groups[1:3])


def public_texts(data: Path) -> Iterator[tuple[str, list[str]]]:
    import duckdb

    def column(file: str, name: str) -> list[str]:
        with (data / file).open(encoding="utf-8", newline="") as rows:
            return [row[name] for row in csv.DictReader(rows)]

    bitext = duckdb.read_parquet(str(data / "bitext/bitext.parquet")).select("instruction")
    yield "Bitext", [row[0] for row in bitext.fetchall()]
    yield "ABCD", column("abcd/utterances.csv", "text")
    yield "CLINC150", column("clinc150/off_topic.csv", "text")
    yield "Tickets", column("tickets/tickets.csv", "body")
    questions = (data / "wixqa/questions.jsonl").read_text("utf-8").splitlines()
    yield "WixQA", [json.loads(line)["question"] for line in questions]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--show", action="store_true")
    options, draw = parser.parse_args(), random.Random(1)

    def report(name: str, mistakes: list[str], total: int) -> None:
        print(f"{name}: {len(mistakes)} of {total}")
        for text in mistakes[:20] if options.show else ():
            print(f"    {text[:150]!r} -> {mask_secrets(text)[:150]!r}")

    def missed(name: str, cases: list[tuple[str, str]]) -> None:
        left = [text for text, secret in cases if secret in mask_secrets(text)]
        report(f"Missed, {name}", left, len(cases))

    def changed(name: str, texts: list[str]) -> None:
        report(f"Changed, {name}", [t for t in texts if mask_secrets(t) != t], len(texts))

    missed("cards", list(typed_cards(draw)))
    for name, shapes in OTHER_NUMBERS.items():
        numbers = [drawn(shape, draw) for shape in shapes for _ in range(DRAWS)]
        changed(f"{name}, so called", [f"My {name} is {number}" for number in numbers])
        changed(f"{name}, alone", numbers)
    sentences = tomllib.loads((OWN_DATA / "passwords.toml").read_text("utf-8"))
    given = [(re.sub("[<>]", "", each), re.split("[<>]", each)[1]) for each in sentences["given"]]
    missed("passwords", given)
    changed("remarks on passwords", sentences["remarks"])
    for name, texts in public_texts(options.data) if options.data.is_dir() else ():
        changed(name, texts)


if __name__ == "__main__":
    main()
