"""A language is its files in `data/`, and nothing else."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from shopclerk.data import DATA, LANGUAGES

SPANISH = {
    "messages": ('\nyes = ["', '\nyes = ["vale", "'),
    "page": ('name = "English"', 'name = "Español"'),
    "intents": ("\njoiners = [", '\njoiners = ["además", '),
    "facts": ("\nhint = [", "\nhint = ['siempre', "),
    "reply_check": ("\nchf = [", "\npesos = ["),
    "secrets": ("\npassword = [", "\npassword = ['clave', "),
    "sheets": ('\nyes = ["', '\nyes = ["vale", "'),
    "documents": ("\nquestion_column = [", "\nquestion_column = ['pregunta', "),
    "analyst": ("\ntotal_row = [", "\ntotal_row = ['suma', "),
}
"""For each folder, an edit that puts a word into the copy of the English file."""

ASK_EACH_READER = """
import json

from shopclerk.agent.analyst.parser.vocabulary import vocabularies
from shopclerk.agent.memory.extraction import may_hold_facts
from shopclerk.agent.reply_check.figures import read_figures
from shopclerk.agent.understanding.alarms.patterns import patterns_by_language
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.agent.understanding.routing.examples import load_joiners
from shopclerk.analytics.sheets import TOTAL
from shopclerk.app.chat.pages import choose_language, words_in
from shopclerk.cli.init import QUESTIONS
from shopclerk.models.masking.secrets import mask_secrets
from shopclerk.rag.sheets import read_delimited
from shopclerk.services.imports.vocabulary import vocabulary
from shopclerk.settings import Shop
from shopclerk.text.translator import Translator

shop = Shop(languages=("en", "es"))
print(json.dumps({
    "init": " es " in QUESTIONS["languages"].text,
    "replies": Translator(shop, "es-MX").show(["uno", "dos"]) == "uno y dos",
    "messages": ParsedMessage("Vale", "es").says_yes(),
    "page": words_in(choose_language(shop, [], "es"))["language"]["name"] == "Español",
    "intents": "además" in load_joiners()["es"],
    "alarms": "es" in patterns_by_language(),
    "facts": may_hold_facts("siempre"),
    "reply_check": read_figures("5 pesos")[0].kind == "amount",
    "secrets": "Tr0mpeta9" not in mask_secrets("clave: Tr0mpeta9"),
    "sheets": vocabulary().answer("vale"),
    "documents": read_delimited("Id,Pregunta,Answer\\n1,Plazo,Un mes").startswith("# Plazo"),
    "analyst": bool(TOTAL.fullmatch("Suma")) and "es" in [v.language for v in vocabularies()],
}))
"""


def files_lacking(data, language):
    wanted = (english.with_stem(language) for english in sorted(data.glob("*/en.toml")))
    return [file.relative_to(data).as_posix() for file in wanted if not file.exists()]


def languages_begun():
    folders = [english.parent for english in DATA.glob("*/en.toml")]
    codes = {file.stem for folder in folders for file in folder.glob("??.toml")}
    return sorted({*codes, *LANGUAGES})


@pytest.mark.parametrize("language", languages_begun())
def test_language_has_a_file_beside_each_english_one(language):
    lacking = files_lacking(DATA, language)

    assert not lacking, f"Translate en.toml into these files in data/: {', '.join(lacking)}"


def test_files_alone_add_a_language(tmp_path):
    package = Path(shutil.copytree(DATA.parent, tmp_path / "shopclerk"))
    data = package / "data"
    for file in data.glob("*/es.toml"):
        file.unlink()
    assert {"alarms/es.toml", "messages/es.toml"} < set(files_lacking(data, "es"))
    for name in files_lacking(data, "es"):
        english = (data / name).with_stem("en").read_text("utf-8")
        old, new = SPANISH.get(Path(name).parent.name, ("", ""))
        (data / name).write_text(english.replace(old, new, 1), "utf-8")

    asked = subprocess.run(
        [sys.executable, "-c", ASK_EACH_READER],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )

    assert asked.returncode == 0, asked.stderr
    assert [reader for reader, knows in json.loads(asked.stdout).items() if not knows] == []
