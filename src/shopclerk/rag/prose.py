"""Recovers headings and paragraphs from text that has only lines: plain text files and PDFs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

MARKUP = re.compile(r"[\\`*_#\[\]<>|~]|&(?=#?\w+;)")
RULE = re.compile(r"[-=_*~]{3,}")
MARKED_HEADING = re.compile(r"#{1,6} ")
BULLET = re.compile(r"^(?:[-*–]\s+|[•●▪◦·\uf0b7]\s*)")
NUMBERED = re.compile(r"\d+[.)]\s|\d+、")
QUESTION_LABEL = re.compile(r"^(?:Q|Question|Frage|问|问题)\s?\d*\s?[:：]\s*", re.IGNORECASE)
ANSWER_LABEL = re.compile(r"^(?:A|Answer|Antwort|Réponse|答|回答)\s?\d*\s?[:：]\s*", re.IGNORECASE)
SENTENCE_END = re.compile(r"[.!?。！？][\"'”’»)）]*$")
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


def join_pages(pages: Sequence[str]) -> str:
    """Leaves out running headers and page numbers: lines that recur at the edges of pages."""

    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line.strip())

    lined = [page.strip().splitlines() for page in pages]
    edges = Counter(s for lines in lined for s in set(map(shape, lines[:2] + lines[-2:])))
    running = {
        line
        for line, count in edges.items()
        if count > max(1, len(pages) / 2) and not SENTENCE_END.search(line)
    }
    return "\n".join(
        line
        for lines in lined
        for number, line in enumerate(lines)
        if 2 <= number < len(lines) - 2 or shape(line) not in running
    )


def to_markdown(text: str) -> str:
    paragraphs = list(_paragraphs(text))
    blocks: list[str] = []
    for paragraph, below in pairwise([*paragraphs, ""]):
        if MARKED_HEADING.match(paragraph):
            blocks.append(paragraph)
        elif _heads(paragraph, below):
            blocks.append(f"## {escape(QUESTION_LABEL.sub('', paragraph))}")
        elif not blocks and below and _is_label(paragraph):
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
    if not below or _is_question(below):
        return False
    is_body = SENTENCE_END.search(below) or BULLET.match(below) or below.endswith((":", "："))
    is_long = len(below.encode()) > HEADING_BYTES
    return _is_question(paragraph) or (_is_label(paragraph) and bool(is_body or is_long))


def _is_question(paragraph: str) -> bool:
    is_short = len(paragraph.encode()) <= QUESTION_BYTES
    return bool(QUESTION_LABEL.match(paragraph)) or (is_short and paragraph.endswith(("?", "？")))


def _is_label(paragraph: str) -> bool:
    return (
        len(paragraph.encode()) <= HEADING_BYTES
        and paragraph[-1] not in ",;，；"
        and not re.search(r"[:：]", paragraph)
        and not SENTENCE_END.search(paragraph)
        and not BULLET.match(paragraph)
    )
