"""The Markdown pages lead only to files and headings that exist. No web address is fetched."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("benchmarks/*.md")])
FOLDERS = (".ci", "benchmarks", "deploy", "examples", "src", "tests")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@cache
def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def spans(page):
    return [span for block in blocks(page) for span in block.children or ()]


def anchors(page):
    """The anchors that GitHub gives the headings. It numbers a heading that is repeated."""
    seen = Counter()
    for opening, heading in zip(blocks(page), blocks(page)[1:], strict=False):
        if opening.type == "heading_open":
            text = "".join(span.content for span in heading.children)
            anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def links(page):
    """Each link or image that stays in the repository, with the file and anchor that it names."""
    for span in spans(page):
        address = span.attrGet("href") or span.attrGet("src")
        if address and not (parts := urlsplit(address)).scheme:
            target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
            yield address, target, unquote(parts.fragment)


def broken_links(page):
    return [
        address
        for address, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


@cache
def files():
    found = [*ROOT.iterdir(), *(file for name in FOLDERS for file in (ROOT / name).rglob("*"))]
    return [file for file in found if file.is_file() and "__pycache__" not in file.parts]


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    assert broken_links(page) == []


def test_missing_file_heading_and_image_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# 1. `shop.toml`\n\n## Twice\n\n## Twice\n\n```sh\n# comment\n```\n\n"
        "[a](#1-shoptoml) [b](page.md#twice-1) [c](https://shop.example/#gone)\n\n"
        "| [d](#comment) | [e](gone.md) |\n|---|---|\n\n![f](gone.png)\n",
        encoding="utf-8",
    )

    assert broken_links(page) == ["#comment", "gone.md", "gone.png"]


def test_readme_links_to_every_page():
    readme = ROOT / "README.md"

    assert set(PAGES) - {target for _, target, _ in links(readme)} == {readme}


@each_page
def test_every_source_file_that_a_page_names_exists(page):
    """A page may give only the end of a path, such as `agent/agent.py`."""
    code = [span.content for span in spans(page) if span.type == "code_inline"]
    named = [text for text in code if re.fullmatch(r"\w[\w/-]*\.(py|js|css|html)", text)]

    assert [name for name in named if not any(file.match(name) for file in files())] == []


def test_every_page_that_the_code_names_exists():
    missing = [
        (str(file.relative_to(ROOT)), name.decode())
        for file in files()
        for name in re.findall(rb"\bdocs/[\w-]+\.md\b", file.read_bytes())
        if not (ROOT / name.decode()).exists()
    ]

    assert missing == []
