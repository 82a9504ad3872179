"""Reads a PDF's text as Markdown, without its running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial

import pypdfium2

from shopclerk.models.errors import BadInput
from shopclerk.rag import plain_text, superscripts
from shopclerk.rag.plain_text import document_words

EDGE_LINES = 2
LAST_DIGITS = re.compile(r"(\S\d{1,2})(?!\d)((?:\r\n)?)")
NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)")
PAGE, SHORT_PAGE = document_words("page"), document_words("page_abbreviation")
BARE_PAGE = document_words("page_after_text")
OF_ALL = rf"\s*(?:/|{document_words('page_of')})\s*"
NAMED_PAGE = rf"(?:(?:{PAGE}|{SHORT_PAGE}):?\s*\d+(?:{OF_ALL}\d+)?|{document_words('page_number')})"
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
        characters = page.get_textpage()
        text = str(characters.get_text_range())
        marked = LAST_DIGITS.sub(partial(_mark_raised, characters), text)
        if marked == text:
            return str(characters.get_text_bounded())
        return superscripts.resolve(marked).replace("\ufffe", SOFT_HYPHEN)


def _mark_raised(characters: pypdfium2.PdfTextPage, found: re.Match[str]) -> str:
    """A superscript is smaller than what it follows, and its foot is within that one's height."""

    def foot_and_top(place: int) -> tuple[float, float]:
        index = pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(characters, place)
        _, foot, _, top = characters.get_charbox(index, loose=True) if index >= 0 else (0, 0, 0, 0)
        return foot, top

    foot, top = foot_and_top(found.start())
    height = top - foot
    start = end = found.end(1)
    while start > found.start() + 1:
        its_foot, its_top = foot_and_top(start - 1)
        if not (foot + height / 6 < its_foot < top and its_top - its_foot < 0.9 * height):
            break
        start -= 1
    if start == end:
        return found[0]
    # PDFium takes the way back down for a new line.
    goes_on = abs(foot_and_top(found.end())[0] - foot) < height / 6
    raised = superscripts.mark(found.string[start:end])
    return found.string[found.start() : start] + raised + ("" if goes_on else found[2])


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
        rf".*\s(?:{BARE_PAGE} {page}|{PAGE} {page}{OF_ALL}{pages})",
        rf"(?:\w+://\S+\s+)?{page}{OF_ALL}{pages}",
    )
    return any(re.fullmatch(form, line) for form in forms)
