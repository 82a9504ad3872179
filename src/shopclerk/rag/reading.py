"""Reads the files that a shop keeps its policies in, as Markdown."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path

import mammoth
import pypdfium2
from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from shopclerk.models.errors import BadInput
from shopclerk.models.limits import MAX_NESTING, MAX_UNPACKED_DOCUMENT_BYTES, TOO_DEEP
from shopclerk.packing import check_pdf, check_zip
from shopclerk.rag import prose, sheets
from shopclerk.spreadsheets import decode

NOT_CONTENT = "title, script, style, noscript, template, svg, select, nav, [role=navigation]"
PAGE_FRAME = "header, footer, aside, [role=banner], [role=contentinfo]"
# A document's title stands above its headings, so each of those moves down a level.
WORD_STYLES = "\n".join(
    f"p[style-name='{style}'] => h{level}:fresh"
    for level, style in enumerate(["Title", *(f"Heading {n}" for n in range(1, 6))], 1)
)


def read_document(file: Path) -> str:
    """Raises BadInput with the cause, worded to follow the file's name."""
    try:
        content = file.read_bytes()
    except OSError as error:
        raise BadInput(f"{error.strerror}.") from error
    return read_content(file.name, content)


def read_content(name: str, content: bytes) -> str:
    reader = READERS.get(Path(name).suffix.lower())
    if reader is None:
        raise BadInput(f"Save it as one of these kinds of file: {' '.join(READERS)}")
    if not content:
        raise BadInput("The file is empty.")
    return reader(content)


def _read_html(html: str) -> str:
    page = BeautifulSoup(html, "html.parser")
    _check_depth(page)
    title = page.title.get_text(strip=True) if page.title else ""
    for element in page.select(NOT_CONTENT):
        element.extract()
    for element in page.select(PAGE_FRAME):
        if not element.find_parent(["main", "article", "section"]):
            element.extract()
    # These hold the questions of a list of questions and answers.
    for element in page.select("summary, dt"):
        element.name = "h6"
    for element in page.select("dd"):
        element.name = "div"
    content = page.select_one("main, [role=main]") or page
    converter = MarkdownConverter(
        heading_style="atx", escape_misc=True, table_infer_header=True, strip=["img"]
    )
    markdown = converter.convert_soup(content)
    return f"# {prose.escape(title)}\n\n{markdown}" if title and not content.h1 else markdown


def _check_depth(page: BeautifulSoup) -> None:
    level: list[Tag] = [page]
    for _ in range(MAX_NESTING + 1):
        level = [child for parent in level for child in parent.children if isinstance(child, Tag)]
    if level:
        raise BadInput(f"The file is {TOO_DEEP}. Look for tags that are never closed.")


def _read_word(content: bytes) -> str:
    check_zip(BytesIO(content), MAX_UNPACKED_DOCUMENT_BYTES)
    try:
        converted = mammoth.convert_to_html(
            BytesIO(content), style_map=WORD_STYLES, convert_image=lambda _: []
        )
    except RecursionError:
        raise BadInput(f"The file is {TOO_DEEP}.") from None
    except Exception as error:
        raise BadInput("The file is damaged, has a password, or is not a Word file.") from error
    return _read_html(converted.value)


def _read_pdf(content: bytes) -> str:
    check_pdf(content, MAX_UNPACKED_DOCUMENT_BYTES)
    try:
        with pypdfium2.PdfDocument(content) as pdf:
            pages = [page.get_textpage().get_text_bounded() for page in pdf]
    except pypdfium2.PdfiumError as error:
        raise BadInput("The file is damaged, has a password, or is not a PDF.") from error
    if not any(page.strip() for page in pages):
        raise BadInput("The PDF has no text. If it is a scan, run text recognition (OCR) on it.")
    # PDFium puts this mark where it joined a word that was hyphenated over two lines.
    return prose.to_markdown(prose.join_pages(pages).replace("\x02", ""))


READERS: dict[str, Callable[[bytes], str]] = {
    **dict.fromkeys([".md", ".markdown"], decode),
    ".txt": lambda content: prose.to_markdown(decode(content)),
    **dict.fromkeys([".html", ".htm"], lambda content: _read_html(decode(content))),
    ".pdf": _read_pdf,
    ".docx": _read_word,
    **dict.fromkeys([".csv", ".tsv"], lambda content: sheets.read_delimited(decode(content))),
    **dict.fromkeys([".xlsx", ".xls", ".ods"], sheets.read_workbook),
}
