"""Reads a web page as Markdown: its content, without what a site puts around it."""

import re
from contextlib import suppress
from urllib.parse import quote, urljoin

from bs4 import BeautifulSoup, Comment, Tag
from bs4.element import NavigableString
from markdownify import MarkdownConverter

from shopclerk.models.errors import BadInput
from shopclerk.models.limits import MAX_NESTING, TOO_DEEP
from shopclerk.rag import html_appearance, html_tables, plain_text, superscripts
from shopclerk.rag.html_appearance import BUTTONS
from shopclerk.rag.plain_text import document_words

HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
NOT_CONTENT = "title, script, style, noscript, template, svg, select, nav, [role=navigation]"
STRUCK_OUT = "s, del, strike, [style*=line-through i]"
PAGE_FRAME = "header, footer, aside, [role=banner], [role=contentinfo]"
DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal]"
OPENS_A_PANEL = (
    "summary, dt, [aria-expanded], [aria-controls], [data-toggle=collapse], "
    "[data-bs-toggle=collapse], [class*=accordion i], [class*=collaps i]"
)
MAY_BE_A_QUESTION = "div, label, [class*=question i], [class*=accordion i], [itemprop=name]"
ICONS = "[aria-hidden=true], .material-icons, .sr-only, .visually-hidden"
ICON = r"[\s+−–\-×›»>⌄▸▾▴►▶▼▲＋]+"
ICON_AT_AN_END = re.compile(rf"^{ICON}(?=[^\W\d])|(?<![\d\s]){ICON}$")
NO_TITLE = re.compile(document_words("show_more"), re.I)

ABOUT_COOKIES = re.compile(r"cookie|consent|gdpr", re.I)
BANNER_NAME = re.compile(
    r"(cookies?|consent|gdpr)[-_]*(banner|bar|consent|dialog|modal|notice|popup)\b", re.I
)
CONSENTING = re.compile(f"{document_words('before_consent')}?{document_words('consent')}", re.I)
USES_COOKIES = re.compile(f"{document_words('uses_cookies')} ?cookie", re.I)
BANNER_LENGTH = 1000
CONSENT_LENGTH = 40

SAVED_FROM = re.compile(r"saved from url=\(\d+\)(\S+)")
URL_PUNCTUATION = "%/:?#[]@!$&'*+,;=~"

# Markdown's own marks count only beside a space or a letter, so bold is first marked with these.
BOLD_ON, BOLD_OFF = "\x02", "\x03"
BOLD_RUN = re.compile(f"{BOLD_ON}([^{BOLD_ON}{BOLD_OFF}]*){BOLD_OFF}")
BOLD_GAP = re.compile(f"{BOLD_OFF}([ \xa0]*){BOLD_ON}")
UNMARKED = str.maketrans("", "", BOLD_ON + BOLD_OFF)
FONT_WEIGHT = re.compile(r"font-weight\s*:\s*(?:(bold|[6-9]00)|\w)", re.I)


def read_html(html: str) -> str:
    page = BeautifulSoup(f"<html>{html.translate(UNMARKED)}", "lxml")
    _check_depth(page)
    title = page.title.get_text(strip=True) if page.title else ""
    html_appearance.name_icons(page)
    for element in page.select(f"{NOT_CONTENT}, {STRUCK_OUT}"):
        element.extract()
    html_appearance.remove_hidden(page)
    html_appearance.mark_superscripts(page)
    _resolve_links(page)
    for element in [*_frame(page), *_popups(page)]:
        element.extract()
    _title_panels(page)
    _mark_bold(page)
    html_tables.unwrap_layout(page)
    content = page.select_one("main, [role=main]") or page
    converter = _Converter(heading_style="atx", escape_misc=True, strip=["img", "em", "i"])
    markdown = BOLD_RUN.sub(_as_bold, BOLD_GAP.sub(r"\1", converter.convert_soup(content)))
    markdown = superscripts.resolve(markdown)
    return f"# {plain_text.escape(title)}\n\n{markdown}" if title and not content.h1 else markdown


class _Converter(MarkdownConverter):
    def __init__(self, **options: object) -> None:
        super().__init__(**options)  # type: ignore[arg-type]
        self._tables = html_tables.TableConverter()

    def convert_strong(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Line by line, since bold may begin or end with a line break."""
        if parent_tags & {"_noformat", "_inline", "strong", "a"} or el.find(
            [*HEADINGS, "li", "td"]
        ):
            return text
        return re.sub(r"\S(.*\S)?", rf"{BOLD_ON}\g<0>{BOLD_OFF}", text)

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        self._tables.note_cell(el, text)
        return ""

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text

    def convert_table(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{text.strip()}\n\n{self._tables.to_markdown(el)}\n\n"


def _as_bold(run: re.Match[str]) -> str:
    """Only bold that starts a line can be a title. Elsewhere the text is enough."""
    before = run.string[run.string.rfind("\n", 0, run.start()) + 1 : run.start()]
    after = run.string[run.end() : run.end() + 1]
    if any(map(str.isalpha, before)) or (before.strip() and not before.endswith(" ")):
        return run[1]
    if after.strip():
        return f"**{run[1]}** " if plain_text.is_question(run[1]) else run[1]
    return f"**{run[1]}**"


def _check_depth(page: BeautifulSoup) -> None:
    level: list[Tag] = [page.body or page]
    for _ in range(MAX_NESTING + 1):
        level = [child for parent in level for child in parent.children if isinstance(child, Tag)]
    if level:
        raise BadInput(f"The file is {TOO_DEEP}. Look for tags that are never closed.")


def _text(element: Tag) -> str:
    return ICON_AT_AN_END.sub("", plain_text.unwrap(element.get_text()))


def _resolve_links(page: BeautifulSoup) -> None:
    """Makes links absolute, if the page says where it was published."""
    comments = page.find_all(string=lambda text: isinstance(text, Comment))
    own = page.select("link[rel=canonical][href], meta[property='og:url'][content]")
    stated = [
        *(address for comment in comments for address in SAVED_FROM.findall(str(comment))),
        *(str(element.get("href") or element["content"]) for element in own),
    ]
    base = next((each for each in stated if each.startswith(("http://", "https://"))), "")
    if element := page.select_one("base[href]"):
        base = _joined(base, str(element["href"]))
    for link in page.select("a[href]"):
        address = str(link["href"]).strip()
        if address and not address.startswith(("#", "javascript:", "data:", "file:")):
            link.attrs |= {"href": quote(_joined(base, address), URL_PUNCTUATION), "title": ""}
        else:
            del link["href"]


def _joined(base: str, address: str) -> str:
    address = f"https:{address}" if address.startswith("//") else address
    with suppress(ValueError):
        return urljoin(base, address)
    return address


def _frame(page: BeautifulSoup) -> list[Tag]:
    """The site's header, footer and sidebars. An accordion's question may be a header too."""
    return [
        element
        for element in page.select(PAGE_FRAME)
        if not element.find_parent(["main", "article", "section"])
        if not (element.name == "header" and plain_text.is_question(_text(element)))
    ]


def _popups(page: BeautifulSoup) -> list[Tag]:
    """Cookie banners and sign-up boxes.

    The word alone proves nothing: a shop has a cookie policy, and may sell cookies.
    """
    found = [
        dialog
        for dialog in page.select(DIALOGS)
        if ABOUT_COOKIES.search(dialog.get_text()) or dialog.select_one("input[type=email]")
    ]
    found += [box for box in page.select("div, section") if _is_named_banner(box)]
    for button in page.select("button, a, [role=button], input[type=button], input[type=submit]"):
        label = _text(button) or str(button.get("value", ""))
        if len(label) <= CONSENT_LENGTH and CONSENTING.match(label) and not label.endswith("?"):
            found += _banner_around(button)
    return [each for each in found if not each.select_one("main, [role=main], h1, body")]


def _is_named_banner(box: Tag) -> bool:
    if not ABOUT_COOKIES.search(names := _names(box)):
        return False
    is_notice = len(_text(box)) <= BANNER_LENGTH and USES_COOKIES.search(_text(box))
    is_content = box.find(HEADINGS) or box.find_parent(["main", "article", "details"])
    return bool(BANNER_NAME.search(names) or (is_notice and not is_content))


def _banner_around(button: Tag) -> list[Tag]:
    """The nearest small box that speaks of cookies, and those around it that are named for them."""
    boxes: list[Tag] = []
    for box in button.parents:
        text = box.get_text(" ", strip=True)
        if len(text) > BANNER_LENGTH or box.name in ("body", "main", "article"):
            break
        says_more = ABOUT_COOKIES.search(text.replace(button.get_text(" ", strip=True), ""))
        if ABOUT_COOKIES.search(_names(box)) or (
            says_more and not boxes and len(box.find_all(HEADINGS)) < 2
        ):
            boxes.append(box)
    return boxes


def _names(element: Tag) -> str:
    names = (element.get_attribute_list(name) for name in ("id", "class", "aria-label"))
    return " ".join(name for each in names for name in each)


def _title_panels(page: BeautifulSoup) -> None:
    """Makes a heading of whatever opens an answer, and removes the other buttons."""
    panels = {element["id"]: element for element in page.select("[id]")}
    for control in page.select(f"summary, dt, {BUTTONS}"):
        for icon in control.select(ICONS):
            icon.extract()
        text = _text(control)
        is_opener = control.css.match(OPENS_A_PANEL) and not NO_TITLE.fullmatch(text)
        if control.find_parent(HEADINGS):
            control.replace_with(text)
        elif control.find(HEADINGS) or len(text.encode()) > plain_text.QUESTION_BYTES * 2:
            control.name = "div"
        elif _is_in_a_sentence(control) and not plain_text.is_question(text):
            continue
        elif text and (is_opener or plain_text.is_question(text)):
            control.name, control.string = "h6", text
            # A row of tabs stands above all of its panels.
            panel = panels.get(str(control.get("aria-controls")))
            if panel and control.get("role") == "tab":
                panel.insert(0, page.new_tag("h5", string=text))
                control.extract()
        elif control.name != "a" or NO_TITLE.fullmatch(text):
            control.extract()
    for element in page.select(MAY_BE_A_QUESTION):
        is_alone = not (element.find_parent([*HEADINGS, "td", "th"]) or element.find(HEADINGS))
        if is_alone and not element.select_one("div, p, li, br, a[href]"):
            text = _text(element)
            if plain_text.is_question(text):
                element.name = "p"
                element.clear()
                element.append(page.new_tag("strong", string=text))
    for element in page.select("dd"):
        element.name = "div"


def _is_in_a_sentence(control: Tag) -> bool:
    before = control.previous_sibling
    return control.name != "dt" and type(before) is NavigableString and bool(before.strip())


def _mark_bold(page: BeautifulSoup) -> None:
    """Editors also make text bold by a style, and Google Docs wraps all in a `b` that is not."""
    for element in page.select("b, strong, span[style]"):
        weight = FONT_WEIGHT.search(str(element.get("style", "")))
        is_bold = bool(weight[1]) if weight else element.name != "span"
        element.name = "strong" if is_bold else "span"
