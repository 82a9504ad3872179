"""Reads a PDF's text as Markdown, without its running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing

import pypdfium2

from shopclerk.models.errors import BadInput
from shopclerk.rag import plain_text

EDGE_LINES = 2
NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)")
OF_ALL = r"\s*(?:/|of|von|sur|de)\s*"
NAMED_PAGE = (
    rf"(?:(?:page|seite|p\.|s\.):?\s*\d+(?:{OF_ALL}\d+)?|第\s*\d+\s*页(?:\W*共\s*\d+\s*页)?)"
)
SEPARATOR = r"\s+[-–—|·•]\s+"
BROWSER_HEADER = re.compile(r"\d+[./-]\d+[./-]\d+,? \d+:\d\d")
BROWSER_FOOTER = re.compile(r"\w+://\S+\s+\d+/\d+")
# PDFium puts this mark where it joined a word that was hyphenated over two lines.
SOFT_HYPHEN = "\x02"


def read_pdf(content: bytes) -> str:
    try:
        with pypdfium2.PdfDocument(content) as pdf:
            pages = [_text_of(page) for page in pdf]
    except pypdfium2.PdfiumError as error:
        raise BadInput("The file is damaged, has a password, or is not a PDF.") from error
    text = "\n".join(_body_lines([page.strip().splitlines() for page in pages]))
    if not text.strip():
        raise BadInput("The PDF has no text. If it is a scan, run text recognition (OCR) on it.")
    return plain_text.to_markdown(text.replace(SOFT_HYPHEN, ""))


def _text_of(page: pypdfium2.PdfPage) -> str:
    with closing(page):
        return str(page.get_textpage().get_text_bounded())


def _body_lines(pages: Sequence[Sequence[str]]) -> Iterator[str]:
    """Leaves out a line at a page's edge if it numbers the page, or recurs on most pages."""
    recurring = Counter(
        shape
        for number, lines in enumerate(pages, 1)
        for shape in {
            shape
            for line in (*lines[:EDGE_LINES], *lines[-EDGE_LINES:])
            for shape in _shapes(line, number)
        }
    )
    usual = max(1, len(pages) / 2)
    for number, lines in enumerate(pages, 1):
        is_printed = any(BROWSER_FOOTER.fullmatch(line.strip()) for line in lines)
        for place, line in enumerate(map(str.strip, lines)):
            from_edge = min(place, len(lines) - 1 - place)
            is_running = from_edge < EDGE_LINES and (
                _names_page(line, number, len(pages))
                or (is_printed and BROWSER_HEADER.match(line))
                or (from_edge == 0 and line.strip(" -–—[]") == str(number))
                or any(recurring[shape] > usual for shape in _shapes(line, number))
            )
            if not is_running or plain_text.SENTENCE_END.search(line):
                yield line


def _shapes(line: str, page: int) -> set[str]:
    """What a running line has in common on each page: all, or all but a number that counts along.

    Rows of a price list differ in other numbers, and so are not taken for one line.
    """
    line = line.strip()
    counted = (
        f"{line[: found.start()]}\0{int(found[0]) - page}\0{line[found.end() :]}"
        for found in NUMBER.finditer(line)
    )
    return {line, *counted}


def _names_page(line: str, page: int, pages: int) -> bool:
    """Such as "Page 1", "1/1" or "Our terms | Page 1", but not "as set out on page 1"."""
    forms = (
        rf"(?i:\W*{NAMED_PAGE}\W*)",
        rf"(?i:.*{SEPARATOR}{NAMED_PAGE}|{NAMED_PAGE}{SEPARATOR}.*)",
        rf".*\s(?:Page {page}|(?:Page|Seite) {page}{OF_ALL}{pages})",
        rf"(?:\w+://\S+\s+)?{page}{OF_ALL}{pages}",
    )
    return any(re.fullmatch(form, line) for form in forms)
