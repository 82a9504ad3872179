import io
import sys

import pytest
from typer.testing import CliRunner

from shopclerk.cli.knowledge import commands
from shopclerk.models.errors import BadInput, NotFound

WRAPPING = "# Gift wrapping\n\nWe wrap any item for [bold]3[/bold] USD :smile:.\n"
HOURS = "Question;Answer\nWhen are you open?;From 9 to 5 on weekdays.\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOPCLERK_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(commands, list(map(str, arguments)))


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "help"
    (folder / "showroom").mkdir(parents=True)
    (folder / "gifts.md").write_text(WRAPPING)
    (folder / "showroom" / "faq.csv").write_text(HOURS)
    return folder


def test_added_folder_is_listed_and_searched_as_plain_text(run, folder):
    assert run("add", folder).exit_code == 0
    assert "showroom/faq.csv" in run("list").stdout
    found = run("search", "Do you wrap gifts?").stdout
    assert "gifts.md" in found
    assert "[bold]3[/bold] USD :smile:." in found
    assert "Nothing" in run("search", "Who won the match?").stdout


def test_adding_again_embeds_only_what_changed(run, folder):
    run("add", folder)
    (folder / "gifts.md").write_text(WRAPPING + "\n# Cards\n\nA greeting card is free.")
    assert run("add", folder).stdout.splitlines() == [
        "[1/2] gifts.md: updated, 2 passages, 1 embedded",
        "[2/2] showroom/faq.csv: unchanged",
    ]


def test_file_added_alone_is_the_document_that_came_with_its_folder(run, folder):
    run("add", folder)
    assert "showroom/faq.csv: unchanged" in run("add", folder / "showroom" / "faq.csv").stdout


def test_unreadable_files_are_named_and_the_rest_are_added(run, folder, tmp_path):
    (folder / "broken.pdf").write_text("not a PDF")
    (tmp_path / "empty").mkdir()
    result = run("add", "missing.md", "empty", folder)
    assert isinstance(result.exception, BadInput)
    assert str(result.exception) == "Skipped 3 of 5 files."
    assert all(name in result.stderr for name in ("broken.pdf", "missing.md", "no documents"))
    assert "gifts.md" in run("list").stdout


def test_hidden_files_and_pictures_in_a_folder_are_passed_over(run, folder):
    for name in (".DS_Store", "~$terms.docx", "logo.png"):
        (folder / name).write_bytes(b"\x00")
    assert run("add", folder).exit_code == 0


def test_second_file_of_one_name_does_not_replace_the_first(run, folder, tmp_path):
    (tmp_path / "gifts.md").write_text("We sell no gifts.")
    assert "same name" in run("add", folder, "gifts.md").stderr
    assert "We wrap" in run("search", "Do you wrap gifts?").stdout


def test_removed_document_is_gone(run, folder):
    run("add", folder / "gifts.md")
    assert run("remove", "gifts.md").exit_code == 0
    assert "No documents" in run("list").stdout
    assert isinstance(run("remove", "gifts.md").exception, NotFound)


def test_demo_has_its_policies(run):
    assert "returns.md" in run("search", "--demo", "Who bears the return shipping cost?").stdout


def test_passage_is_shown_on_a_terminal_that_has_only_ascii(shopclerk, tmp_path, monkeypatch):
    (tmp_path / "a.md").write_text(f"# Gifts\n#{WRAPPING}")
    shopclerk("knowledge", "add", tmp_path / "a.md")
    terminal = io.TextIOWrapper(io.BytesIO(), "ascii", "surrogateescape")
    monkeypatch.setattr(sys, "stdout", terminal)

    assert shopclerk("knowledge", "search", "Do you wrap gifts?")[0] == 0
    assert b"Gifts ? Gift wrapping" in terminal.buffer.getvalue()
