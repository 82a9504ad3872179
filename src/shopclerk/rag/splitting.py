"""Cuts a Markdown document into passages: by heading, then by paragraph and sentence."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from langchain_text_splitters import RecursiveCharacterTextSplitter
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from shopclerk.models.knowledge import TITLE_SEPARATOR, Excerpt, gist
from shopclerk.rag import plain_text, superscripts
from shopclerk.rag.plain_text import escape, is_question, unwrap
from shopclerk.rag.sentences import SENTENCE_END

# Bytes of UTF-8 track a model's tokens across scripts far better than characters do.
PASSAGE_BYTES = 500
BREAKS = [r"(?<![:：])\n\n", r"(?<![:：\n])\n", SENTENCE_END, r"[;；]", r",\s|[，、]", r"\s", ""]

FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*?\n---\n", re.DOTALL)
COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
STRUCK_OUT = re.compile(r"(?<![~\\])~~[^\s~][^~\n]*~~|<(s|del|strike)>[^<]*</\1>")
RAISED = re.compile(r"<sup>([^<]*)</sup>")
UNFIT_TO_ASK = re.compile(r"[`<]")
BELOW_ALL_HEADINGS = 7
LINE_BREAK = "\u2028"
LINE_ENDS = ("softbreak", "hardbreak")
QUESTION_NUMBER = re.compile(r"(Q|Q?\d+)[.:)]\s*")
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


def without_wordings(markdown: str, gists: Collection[str]) -> str:
    """The document without those lines of its blocks of wordings."""
    lines: list[str | None] = list(markdown.splitlines())
    for token in MarkdownIt("commonmark", {"html": False}).parse(markdown):
        if token.type == "fence" and token.info.strip() == ASKED and token.map:
            for number, wording in enumerate(token.content.splitlines(), token.map[0] + 1):
                if gist(wording) in gists:
                    lines[number] = None
    return "\n".join(line for line in lines if line is not None)


class Block(NamedTuple):
    """A heading, a paragraph, a list or a table, as plain text."""

    text: str
    level: int | None = None
    """Of a heading."""
    is_bold: bool = False
    """A line in bold, which is how people make a heading in a word processor."""
    is_wordings: bool = False


def _sections(markdown: str) -> Iterator[tuple[str, str, list[str]]]:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    visible = COMMENT.sub("", FRONT_MATTER.sub("", markdown)).replace("\N{NO-BREAK SPACE}", " ")
    visible = superscripts.resolve(
        RAISED.sub(superscripts.mark(r"\1"), STRUCK_OUT.sub("", visible))
    )
    blocks = list(_blocks(SyntaxTreeNode(parser.parse(visible))))
    headings: dict[int, str] = {}
    texts: list[str] = []
    wordings: list[str] = []
    for place, block in enumerate(blocks):
        if level := block.level or _level_of_bold(blocks, place):
            yield TITLE_SEPARATOR.join(headings.values()), "\n\n".join(texts), wordings
            headings = {above: text for above, text in headings.items() if above < level}
            headings[level] = unwrap(block.text)
            texts, wordings = [], []
        elif block.is_wordings:
            wordings += block.text.splitlines()
        else:
            texts.append(block.text)
    yield TITLE_SEPARATOR.join(headings.values()), "\n\n".join(texts), wordings


def _level_of_bold(blocks: Sequence[Block], place: int) -> int | None:
    """A bold line heads the text below it, or the bold questions below it."""
    block, below = blocks[place], blocks[place + 1 : place + 3]
    if not (block.is_bold and below) or below[0].level:
        return None
    if not below[0].is_bold:
        return BELOW_ALL_HEADINGS + 1
    is_answered = is_question(below[0].text) and not (below[-1].is_bold or below[-1].level)
    stands_alone = not is_question(block.text) and not (place and blocks[place - 1].is_bold)
    return BELOW_ALL_HEADINGS if is_answered and stands_alone else None


def _blocks(parent: SyntaxTreeNode) -> Iterator[Block]:
    above = ""
    for node in parent.children:
        text = _plain(node)
        if node.type == "heading" and text:
            yield Block(_label(node), level=int(node.tag[1]))
        elif node.type == "fence" and node.info.strip() == ASKED:
            yield Block(node.content, is_wordings=True)
        elif node.type == "paragraph":
            yield from _paragraph_blocks(node, is_announced=above.endswith((":", "：")))
        elif node.type in ("bullet_list", "ordered_list"):
            # Questions and their answers are often the items of a list.
            inner = [block for item in node.children for block in _blocks(item)]
            has_titles = any(b.level or (b.is_bold and is_question(b.text)) for b in inner)
            yield from inner if has_titles else [Block(text)]
        else:
            yield Block(text)
        above = text


def _paragraph_blocks(paragraph: SyntaxTreeNode, is_announced: bool) -> Iterator[Block]:
    """Cuts a paragraph at each bold question that starts a line, and after a bold first line.

    A bold first line stays where it belongs to what follows, as a name does to its address.
    """
    parts = [part for part in paragraph.children[0].children if _plain(part)]
    start = 0
    for place, part in enumerate(parts):
        if part.type != "strong":
            continue
        label = _label(part)
        is_numbered = place == 1 and QUESTION_NUMBER.fullmatch(parts[0].content)
        starts_line = place == 0 or is_numbered or parts[place - 1].type in LINE_ENDS
        if (starts_line and is_question(label)) or (place == 0 and _is_title(parts, is_announced)):
            if not is_numbered and (text := _inline(parts[start:place])):
                yield Block(text)
            yield Block(label if len(parts) > 1 else _plain(part), is_bold=True)
            start = place + 1
    if text := _inline(parts[start:]):
        yield Block(text)


def _is_title(parts: Sequence[SyntaxTreeNode], is_announced: bool) -> bool:
    """Whether the bold start of a paragraph is a label, alone or on a line above sentences."""
    if _plain(parts[0]).endswith((".", "!", "。", "！")):
        return False
    if not (rest := _inline(parts[1:])):
        return True
    is_prose = plain_text.SENTENCE_END.search(rest) and not rest[0].islower()
    return parts[1].type in LINE_ENDS and bool(is_prose) and not is_announced


def _label(node: SyntaxTreeNode) -> str:
    """The text without the addresses of links."""
    is_leaf = not node.children or node.type == "image"
    return _plain(node) if is_leaf else "".join(map(_label, node.children))


def _inline(parts: Iterable[SyntaxTreeNode]) -> str:
    return "\n".join(map(unwrap, "".join(map(_plain, parts)).split(LINE_BREAK))).strip()


def _plain(node: SyntaxTreeNode) -> str:
    if node.type == "table":
        return "\n".join(_table_rows(node))
    if node.type == "inline":
        return _inline(node.children)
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
            return plain_text.with_address("".join(parts), str(node.attrs["href"]))
        case "bullet_list":
            return "\n".join(f"- {part}" for part in parts)
        case "ordered_list":
            first = int(node.attrs.get("start", 1))
            return "\n".join(f"{number}. {part}" for number, part in enumerate(parts, first))
        case "list_item" | "blockquote":
            return "\n".join(parts)
        case _:
            return "".join(parts)


def _cell_text(cell: SyntaxTreeNode) -> str:
    """An icon that is alone in its cell is read as its description."""
    return _plain(cell) or " ".join(node.content for node in cell.walk() if node.type == "image")


def _table_rows(table: SyntaxTreeNode) -> list[str]:
    """Each row carries the column names, because it may end up in a passage of its own."""
    header, *rows = [
        list(map(_cell_text, row.children)) for part in table.children for row in part.children
    ]
    return [
        "; ".join(
            f"{name}: {cell}" if name else cell
            for name, cell in zip(header, row, strict=True)
            if cell
        )
        if any(header) or len(row) != 2
        else f"{row[0].rstrip(':：')}: {row[1]}".strip(": ")
        for row in rows
    ] or ["; ".join(header)]
