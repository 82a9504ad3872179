import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

from shopclerk.data import DATA
from shopclerk.models.errors import BadInput, NotFound
from shopclerk.models.value import utc_now
from shopclerk.services.knowledge.search import Knowledge

WRAPPING = "# Gifts\n\n## Gift wrapping\n\nWe wrap any item in recycled paper for 3 USD.\n"
HOURS = "\n## Opening hours\n\nThe showroom is open from 9 to 5 on weekdays.\n"


class Recording:
    """A real model, perhaps under another name, that remembers what it was given."""

    def __init__(self, model, name=None):
        self.name, self.texts, self._model = name or model.name, [], model

    def embed(self, texts):
        self.texts += texts
        return self._model.embed(texts)


class Crowded:
    """Like the many models that give even unrelated texts a cosine above 0.75."""

    name = "crowded"

    def __init__(self, model):
        self._model = model

    def embed(self, texts):
        return np.pad(self._model.embed(texts), [(0, 0), (0, 1)], constant_values=2) / 5**0.5


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "小店" / "faiss_index"


@pytest.fixture
def start(database, embedders, detector, folder):
    def start(model=None):
        chosen = replace(embedders, multilingual=model, english=model) if model else embedders
        return Knowledge(database, chosen, detector, folder, utc_now)

    return start


@pytest.fixture
def knowledge(start):
    return start()


@pytest.fixture(scope="module")
def policies(tmp_path_factory, databases, embedders, detector):
    home = tmp_path_factory.mktemp("policies")
    database = databases.open(home / "shop.db")
    database.migrate()
    knowledge = Knowledge(database, embedders, detector, home, utc_now)
    for file in (files("shopclerk") / "data" / "policies").iterdir():
        knowledge.add(file.name, file.read_text("utf-8"))
    yield knowledge
    database.close()


def titles(passages):
    return [passage.title for passage in passages]


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("Who bears the return shipping cost?", "Returns › Who pays for return shipping"),
        ("退货运费由谁承担？", "退货 › 退货运费由谁承担"),
        ("退货运费", "退货 › 退货运费由谁承担"),
        ("Wer trägt die Kosten der Rücksendung?", "Rückgabe › Wer die Rücksendung bezahlt"),
        ("Qui paie les frais de retour ?", "Retours › Qui paie les frais de retour"),
    ],
)
def test_question_finds_its_passage_in_the_readers_language(policies, query, title):
    assert policies.search(query)[0].title == title


def test_reader_gets_their_language_whatever_the_query_is_in(policies):
    assert policies.search("return shipping cost", language="zh")[0].source == "returns.zh.md"


def test_results_are_not_spent_on_translations(policies):
    found = policies.search("Who bears the return shipping cost?", k=3)
    assert len(found) == 3
    assert {passage.language for passage in found} == {"en"}
    assert found == sorted(found, key=lambda passage: -passage.score)


@pytest.mark.parametrize("query", ["Are you hiring?", "今天天气怎么样", "", " ?! ", "\ud83d\x00"])
def test_nothing_is_found_where_the_documents_are_silent(policies, query):
    assert policies.search(query) == []


def test_answering_is_stricter_than_finding(policies):
    assert policies.answers("Do I have to pay customs duties?")
    assert policies.search("what is covered under my insurance")
    assert not policies.answers("what is covered under my insurance")


def test_question_finds_a_document_written_only_in_another_language(knowledge):
    knowledge.add("gifts.md", WRAPPING)
    knowledge.add("安装.md", "# 家具安装\n\n我们提供上门组装家具的服务，每件收费 20 美元。")
    assert titles(knowledge.search("Do you assemble furniture?")) == ["家具安装"]


def test_terms_that_differ_between_languages_are_both_given(knowledge):
    knowledge.add("returns.md", "# Returns\n\nYou can return an item within 30 days.")
    knowledge.add("returns.zh.md", "# 退货\n\n您可以在 7 天内退回商品。")
    assert len(knowledge.search("How many days do I have to return an item?")) == 2


def test_exact_code_picks_between_passages_that_mean_the_same(knowledge):
    codes = ["KX410", "KX420", "KX430"]
    knowledge.add("errors.md", "".join(f"# Error {c}\n\nRestart the kettle {c}.\n" for c in codes))
    assert knowledge.search("kettle shows kx420")[0].title == "Error KX420"


def test_empty_knowledge_base_finds_nothing_and_loads_no_model(start, embedders):
    model = Recording(embedders.english)
    assert start(model).search("gift wrapping") == []
    assert model.texts == []


def test_only_changed_passages_are_embedded(start, embedders):
    model = Recording(embedders.english)
    knowledge = start(model)
    knowledge.add("gifts.md", WRAPPING)
    model.texts.clear()

    assert not knowledge.add("gifts.md", WRAPPING.replace("\n", "\r\n")).changed
    assert knowledge.add("gifts.md", WRAPPING + HOURS).embedded == 1
    assert not any("wrap" in text for text in model.texts)
    assert [(d.source, d.passages) for d in knowledge.documents()] == [("gifts.md", 2)]


def test_document_without_text_is_refused_and_the_old_one_stays(knowledge):
    knowledge.add("gifts.md", WRAPPING)
    with pytest.raises(BadInput, match="no text"):
        knowledge.add("gifts.md", "# Gifts\n")
    assert knowledge.search("gift wrapping")


def test_control_characters_are_not_stored(knowledge):
    knowledge.add("gifts.md", "\ufeff" + WRAPPING.replace("paper", "pa\x00\x1bper"))
    assert "recycled paper" in knowledge.search("gift wrapping")[0].text


def test_removing_an_unknown_document_is_an_error(knowledge):
    with pytest.raises(NotFound):
        knowledge.remove("gifts.md")


def test_next_search_sees_what_another_process_changed(start):
    server, command = start(), start()
    assert server.search("gift wrapping") == []
    command.add("gifts.md", WRAPPING)
    assert "3 USD" in server.search("gift wrapping")[0].text
    command.add("gifts.md", WRAPPING.replace("3 USD", "4 USD"))
    assert "4 USD" in server.search("gift wrapping")[0].text
    command.remove("gifts.md")
    assert server.search("gift wrapping") == []


def test_searches_stay_right_while_documents_are_added(knowledge):
    knowledge.add("gifts.md", WRAPPING)

    def add_and_search(number):
        knowledge.add(f"{number}.md", f"# Branch {number}\n\nIt opens at {number} o'clock.")
        return knowledge.search("gift wrapping")[0].source

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(add_and_search, range(12))) == {"gifts.md"}
    assert len(knowledge.documents()) == 13


def test_index_that_followed_the_changes_ranks_as_a_new_one_does(start, knowledge, folder):
    knowledge.add("gifts.md", WRAPPING)
    knowledge.add("hours.md", HOURS)
    knowledge.add("cards.md", "# Gift cards\n\nA gift card never expires.")
    knowledge.warm()
    knowledge.remove("hours.md")
    knowledge.add("gifts.md", WRAPPING.replace("3 USD", "4 USD") + HOURS)

    running, restarted = knowledge.ranked("gift paper"), start().ranked("gift paper")
    shutil.rmtree(folder)
    new = start().ranked("gift paper")

    assert len(new) == 3
    assert running == restarted == new


def test_few_changes_to_a_large_index_are_found_without_writing_it_again(
    start, knowledge, folder, monkeypatch
):
    monkeypatch.setattr("shopclerk.rag.overlay.MAX_SHARE", 2)
    knowledge.add("hours.md", HOURS)
    knowledge.add("gifts.md", WRAPPING)
    knowledge.warm()
    saved = (folder / "index.npz").read_bytes()

    knowledge.add("gifts.md", WRAPPING.replace("recycled paper", "tissue"))
    knowledge.remove("hours.md")
    knowledge.warm()

    for process in (knowledge, start()):
        [found] = process.ranked("When are you open?")
        assert process.search("wrapping in tissue")[0].text == found.text
        assert "tissue" in found.text
    assert (folder / "index.npz").read_bytes() == saved


def test_restart_uses_the_saved_index(start, knowledge, folder):
    knowledge.add("gifts.md", WRAPPING)
    found = knowledge.search("gift wrapping")
    [file] = folder.iterdir()
    saved = file.stat()
    assert start().search("gift wrapping") == found
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == (saved.st_ino, saved.st_mtime_ns)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:1500] + b"\xff" * 200 + content[1700:],
    ],
    ids=["empty", "cut short", "overwritten"],
)
def test_damaged_index_is_rebuilt(start, knowledge, folder, damage):
    knowledge.add("gifts.md", WRAPPING)
    found = knowledge.search("gift wrapping")
    [file] = folder.iterdir()
    damaged = damage(file.read_bytes())
    file.write_bytes(damaged)
    assert start().search("gift wrapping") == found
    assert file.read_bytes() != damaged


def test_search_works_where_the_index_cannot_be_saved(knowledge, folder):
    folder.parent.write_text("not a folder")
    knowledge.add("gifts.md", WRAPPING)
    assert knowledge.search("gift wrapping")


def test_index_is_rebuilt_when_the_model_changes(start, knowledge, embedders):
    knowledge.add("gifts.md", WRAPPING + HOURS)
    knowledge.warm()
    model = Recording(Crowded(embedders.english))
    assert titles(start(model).search("When are you open?")) == ["Gifts › Opening hours"]
    assert any("showroom" in text for text in model.texts)
    assert titles(knowledge.search("When are you open?")) == ["Gifts › Opening hours"]


def test_floor_holds_for_a_model_with_another_range_of_cosines(start, embedders):
    knowledge = start(Crowded(embedders.english))
    knowledge.add("gifts.md", WRAPPING)
    assert knowledge.search("Can you wrap a present?")
    assert knowledge.search("Who won the football match?") == []


def test_importing_the_service_loads_no_heavy_library():
    script = "import sys, shopclerk.services.knowledge; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"faiss", "bm25s", "langchain_core", "ctranslate2"} & set(loaded)


def test_forgotten_wording_leaves_the_document_and_the_saved_index(start, folder):
    knowledge = start()
    knowledge.add("a.md", f"{WRAPPING}\n```asked\nwrap it for Zbigniew\ndo you wrap presents\n```")
    knowledge.warm()
    assert b"zbigniew" in (folder / "index.npz").read_bytes()

    knowledge.forget_wordings(
        ["Wrap it for Zbigniew!", "We wrap any item in recycled paper for 3 USD."]
    )

    assert knowledge.document("a.md").text == f"{WRAPPING}\n```asked\ndo you wrap presents\n```"
    assert b"zbigniew" not in (folder / "index.npz").read_bytes()
    assert knowledge.answers("do you wrap presents")


def test_demo_policies_have_the_same_sections_and_numbers_in_every_language():
    def numbers(file):
        sections = re.sub(r"(?<=\d)[,. ](?=\d{3})", "", file.read_text("utf-8")).split("\n## ")
        return [set(re.findall(r"\d+", section)) for section in sections]

    originals = [file for file in (DATA / "policies").iterdir() if file.suffixes == [".md"]]
    assert originals
    for original in originals:
        for language in ("de", "fr", "zh"):
            assert numbers(original.with_suffix(f".{language}.md")) == numbers(original)
