"""Cuts a Markdown document into passages: by heading, then by paragraph and sentence."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from langchain_text_splitters import RecursiveCharacterTextSplitter
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from shopclerk.models.knowledge import TITLE_SEPARATOR, Excerpt, gist
from shopclerk.rag.prose import escape, unwrap

# Bytes of UTF-8 track a model's tokens across scripts far better than characters do.
PASSAGE_BYTES = 500
SENTENCE_END = r"(?<!\b\w)[.!?][\"'”’»)]*\s+(?![a-z0-9])|[。！？][”’」』）]*"
BREAKS = [r"(?<![:：])\n\n", r"(?<![:：\n])\n", SENTENCE_END, r"[;；]", r",\s|[，、]", r"\s", ""]

FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*?\n---\n", re.DOTALL)
COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
UNFIT_TO_ASK = re.compile(r"[`<]")
BELOW_ALL_HEADINGS = 7
LINE_BREAK = "\u2028"
ASKED = "asked"
"""Names a fenced block of customers' wordings, one a line. Each finds its whole section."""


def split(source: str, markdown: str) -> list[Excerpt]:
    """Plain text, without repeats. Text above any heading is titled with the file's name."""
    splitter = RecursiveCharacterTextSplitter(
        BREAKS,
        keep_separator="end",
        is_separator_regex=True,
        chunk_size=PASSAGE_BYTES,
        chunk_overlap=0,
        length_function=lambda text: len(text.encode()),
    )
    name = re.sub(r"[-_]+", " ", PurePosixPath(source).stem)
    excerpts: list[Excerpt] = []
    for title, section, wordings in _sections(markdown):
        excerpts += [Excerpt(title or name, text) for text in splitter.split_text(section)]
        excerpts += [Excerpt(title or name, section, asked) for asked in wordings if gist(asked)]
    return list(dict.fromkeys(excerpt for excerpt in excerpts if gist(excerpt.text)))


def compose(question: str, answer: str, wordings: Iterable[str]) -> str:
    """A document in which each wording finds the answer, and nothing typed is taken for markup."""
    lines = dict.fromkeys(" ".join(UNFIT_TO_ASK.sub(" ", each).split()) for each in wordings)
    asked = "\n".join(lines)
    paragraphs = (map(str.strip, each.splitlines()) for each in re.split(r"\n\s*\n", answer))
    text = "\n\n".join("\\\n".join(map(escape, paragraph)) for paragraph in paragraphs)
    return f"# {escape(unwrap(question))}\n\n{text}\n\n```{ASKED}\n{asked}\n```\n"


def _sections(markdown: str) -> Iterator[tuple[str, str, list[str]]]:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    visible = COMMENT.sub("", FRONT_MATTER.sub("", markdown)).replace("\N{NO-BREAK SPACE}", " ")
    tree = SyntaxTreeNode(parser.parse(visible))
    headings: dict[int, str] = {}
    blocks: list[str] = []
    wordings: list[str] = []
    for node in tree.children:
        if level := _heading_level(node):
            yield TITLE_SEPARATOR.join(headings.values()), "\n\n".join(blocks), wordings
            headings = {above: text for above, text in headings.items() if above < level}
            headings[level] = unwrap(_plain(node))
            blocks, wordings = [], []
        elif node.type == "fence" and node.info.strip() == ASKED:
            wordings += node.content.splitlines()
        else:
            blocks.append(_plain(node))
    yield TITLE_SEPARATOR.join(headings.values()), "\n\n".join(blocks), wordings


def _heading_level(node: SyntaxTreeNode) -> int | None:
    if node.type == "heading" and _plain(node):
        return int(node.tag[1])
    following = node.next_sibling
    if _is_bold_label(node) and following and following.type != "heading":
        return None if _is_bold_label(following) else BELOW_ALL_HEADINGS
    return None


def _is_bold_label(node: SyntaxTreeNode) -> bool:
    """People who write in a word processor make a heading by making a line bold."""
    if node.type != "paragraph":
        return False
    kinds = [part.type for part in node.children[0].children if _plain(part)]
    return kinds == ["strong"] and not _plain(node).endswith((".", "!", "。", "！"))


def _plain(node: SyntaxTreeNode) -> str:
    if node.type == "table":
        return "\n".join(_table_rows(node))
    parts = [_plain(child) for child in node.children]
    match node.type:
        case "text" | "code_inline" | "fence" | "code_block":
            return node.content
        case "softbreak":
            return "\n"
        case "hardbreak":
            return LINE_BREAK
        case "image":
            return ""
        case "link":
            label, address = "".join(parts), str(node.attrs["href"])
            is_useful = address.startswith(("http://", "https://")) and label not in address
            return f"{label} ({address})" if is_useful else label
        case "bullet_list":
            return "\n".join(f"- {part}" for part in parts)
        case "ordered_list":
            first = int(node.attrs.get("start", 1))
            return "\n".join(f"{number}. {part}" for number, part in enumerate(parts, first))
        case "list_item" | "blockquote":
            return "\n".join(parts)
        case "inline":
            return "\n".join(map(unwrap, "".join(parts).split(LINE_BREAK)))
        case _:
            return "".join(parts)


def _table_rows(table: SyntaxTreeNode) -> list[str]:
    """Each row carries the column names, because it may end up in a passage of its own."""
    header, *rows = [
        [_plain(cell) for cell in row.children] for part in table.children for row in part.children
    ]
    return [
        "; ".join(
            f"{name}: {cell}" if name else cell
            for name, cell in zip(header, row, strict=True)
            if cell
        )
        for row in rows
    ] or ["; ".join(header)]
