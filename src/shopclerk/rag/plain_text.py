"""Recovers headings and paragraphs from text that has only lines: plain text files and PDFs."""

import re
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import unquote

from shopclerk.data import in_any_language
from shopclerk.models.knowledge import gist
from shopclerk.text.characters import STOPS
from shopclerk.text.patterns import either


def document_words(kind: str) -> str:
    """A pattern for that entry of `data/documents`, in any language."""
    return either(in_any_language("documents", kind))


MARKUP = re.compile(r"[\\`*_#\[\]<>|~]|&(?=#?\w+;)")
RULE = re.compile(r"[-=_*~]{3,}")
MARKED_HEADING = re.compile(r"#{1,6} ")
BULLET = re.compile(r"^(?:[-*–]\s+|[•●▪◦·\uf0b7]\s*)")
NUMBERED = re.compile(r"\d+[.)]\s|\d+、")
QUESTION_LABEL = re.compile(rf"(?i)^{document_words('question_label')}\s?\d*\s?[:：]\s*")
ANSWER_LABEL = re.compile(rf"(?i)^{document_words('answer_label')}\s?\d*\s?[:：]\s*")
SENTENCE_END = re.compile(f"[{STOPS}][\"'”’»)）]*$")
FIGURE_AFTER_A_WORD = re.compile(r"[^\W\d]\W*\d")
SCHEME = re.compile(r"([a-z][a-z0-9+]*):", re.IGNORECASE)
LEADS_NOWHERE = re.compile(r"^#|\.md(#|$)")
WEB_PREFIX = re.compile(r"^https?://(www\.)?", re.IGNORECASE)
CHINESE = r"[\u3000-\u9fff\uff00-\uffef]"
WRAP_IN_CHINESE = re.compile(rf"(?<={CHINESE})\n(?={CHINESE})")

HEADING_BYTES = 70
QUESTION_BYTES = 160
# A line was wrapped if it fills this much of the longest, in a text at least this wide.
FULL_LINE = 0.7
NARROWEST_BYTES = 50


def escape(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", text)


def unwrap(text: str) -> str:
    """One line. Chinese takes no space where it was broken."""
    return " ".join(WRAP_IN_CHINESE.sub("", text).split())


def with_address(label: str, address: str) -> str:
    """A link as plain text. One to a place on the page, or to a Markdown file, leads nowhere."""
    scheme = found[1].lower() if (found := SCHEME.match(address)) else ""
    if scheme in ("mailto", "tel"):
        address = unquote(address.partition(":")[2].partition("?")[0])
    elif scheme not in ("", "http", "https") or (not scheme and LEADS_NOWHERE.search(address)):
        return label
    is_said = gist(WEB_PREFIX.sub("", address)) in gist(label) if scheme else address in label
    return label if is_said or not label else f"{label} ({address})"


def to_markdown(text: str) -> str:
    paragraphs = list(_paragraphs(text))
    blocks: list[str] = []
    for (above, paragraph), (_, below) in pairwise(pairwise(["", *paragraphs, ""])):
        if MARKED_HEADING.match(paragraph):
            blocks.append(paragraph)
        elif _heads(paragraph, below) and not (_is_row(above) and _is_row(paragraph)):
            blocks.append(f"## {escape(QUESTION_LABEL.sub('', paragraph))}")
        elif not blocks and below and is_label(paragraph):
            blocks.append(f"# {escape(paragraph)}")
        else:
            blocks.append(escape(BULLET.sub("- ", ANSWER_LABEL.sub("", paragraph))))
    return "\n\n".join(blocks)


def _paragraphs(text: str) -> Iterator[str]:
    lines = ["" if RULE.fullmatch(line.strip()) else line.strip() for line in text.splitlines()]
    width = max([NARROWEST_BYTES, *(len(line.encode()) for line in lines)])
    paragraph: list[str] = []
    for line in [*lines, ""]:
        if paragraph and not _continues(paragraph[-1], line, width):
            yield unwrap("\n".join(paragraph))
            paragraph = []
        if line:
            paragraph.append(line)


def _continues(above: str, line: str, width: int) -> bool:
    starts = (BULLET, NUMBERED, MARKED_HEADING, QUESTION_LABEL, ANSWER_LABEL)
    if not line or SENTENCE_END.search(above) or any(start.match(line) for start in starts):
        return False
    return line[0].islower() or len(above.encode()) >= FULL_LINE * width


def _heads(paragraph: str, below: str) -> bool:
    """A question or a short label, with running text or a list under it."""
    if not below or is_question(below):
        return False
    is_body = SENTENCE_END.search(below) or BULLET.match(below) or below.endswith((":", "："))
    is_long = len(below.encode()) > HEADING_BYTES
    return is_question(paragraph) or (is_label(paragraph) and bool(is_body or is_long))


def _is_row(paragraph: str) -> bool:
    """A short line with a figure after its first word, as in a price list."""
    return bool(FIGURE_AFTER_A_WORD.search(paragraph)) and is_label(paragraph)


def is_question(paragraph: str) -> bool:
    is_short = len(paragraph.encode()) <= QUESTION_BYTES
    return bool(QUESTION_LABEL.match(paragraph)) or (is_short and paragraph.endswith(("?", "？")))


def is_label(paragraph: str) -> bool:
    return (
        len(paragraph.encode()) <= HEADING_BYTES
        and paragraph[-1] not in ",;，；"
        and not re.search(r"[:：]", paragraph)
        and not SENTENCE_END.search(paragraph)
        and not BULLET.match(paragraph)
    )
