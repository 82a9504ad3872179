"""Makes a page's text say what a visitor sees: nothing hidden, and what its icons mean."""

import re

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString

from shopclerk.rag import plain_text, superscripts

BUTTONS = "button, [role=button], [role=tab], a[aria-expanded], a[data-toggle], a[data-bs-toggle]"
CONTROLS = f"{BUTTONS}, [aria-expanded], [onclick]"
POINTERS = ("aria-controls", "href", "data-target", "data-bs-target", "data-tab", "onclick")
HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
# Not "hidden md:block", which is hidden only on small screens.
HIDING_CLASS = re.compile(r"(?!.*(:|\bd-\w\w-))(.* )?(hidden|hide|d-none|is-hidden)( |$)")
PANEL_CLASS = re.compile(r"accordion|collaps|panel|\btab(\b|_|content)", re.I)
RAISED = "sup, [style*=vertical-align i][style*=super i], .cents, [class$=-cents], [class$=_cents]"
ICON_CLASSES = {
    "✓": re.compile(r"-(check|checkmark|tick)\b"),
    "✗": re.compile(r"-(times|xmark|cross|close|x)\b"),
}


def remove_hidden(page: BeautifulSoup) -> None:
    """A folded answer is hidden too, and stays: something opens it, or it is all its title has."""
    pointed_at = {
        name
        for control in page.select(f"{CONTROLS}, a[href^='#']")
        for pointer in POINTERS
        for name in re.findall(r"[\w-]+", str(control.get(pointer, "")))
    }
    hidden = [each for each in page.find_all(_is_hidden) if not each.select_one("main, h1")]
    titled = {id(each) for each in hidden if _follows_a_title(each)}
    folded = {_look(each) for each in hidden if id(each) in titled and not _answer_follows(each)}
    withdrawn = [
        each
        for each in hidden
        if not (id(each) in titled and _look(each) in folded)
        if not (each.get("id") in pointed_at or _is_a_panel(each))
    ]
    for element in withdrawn:
        element.extract()


def _is_hidden(element: Tag) -> bool:
    return element.name not in ("html", "body", "main") and bool(
        element.has_attr("hidden")
        or HIDING_STYLE.search(str(element.get("style", "")))
        or HIDING_CLASS.match(_classes(element))
    )


def _is_a_panel(element: Tag) -> bool:
    above = element.find_previous_sibling()
    is_opened = above is not None and above.css.match(CONTROLS)
    return is_opened or bool(PANEL_CLASS.search(f"{_classes(element)} {element.get('role')}"))


def _follows_a_title(element: Tag) -> bool:
    texts = (each for each in element.previous_elements if type(each) is NavigableString)
    title = next((text for text in texts if any(map(str.isalnum, text))), None)
    if title is None or element.name in ("span", "li", "tr", "td", "th"):
        return False
    is_prose = title.parent is element.parent or getattr(title.parent, "name", "") in ("p", "li")
    return plain_text.is_question(title.strip()) or (not is_prose and _is_short(title.strip()))


def _answer_follows(element: Tag) -> bool:
    below = (each for each in element.next_siblings if not (type(each) is Tag and _is_hidden(each)))
    text = next(filter(None, (next(iter(each.stripped_strings), "") for each in below)), "")
    is_prose = getattr(element.find_next_sibling(), "name", "") == "p"
    return bool(text) and not plain_text.is_question(text) and (is_prose or not _is_short(text))


def _look(element: Tag) -> tuple[str, str, int]:
    """What the panels of one accordion have in common."""
    return element.name, _classes(element), len(list(element.parents))


def _classes(element: Tag) -> str:
    return " ".join(element.get_attribute_list("class"))


def _is_short(text: str) -> bool:
    return not text or plain_text.is_label(text)


def name_icons(page: BeautifulSoup) -> None:
    """In a table or a list, an icon may be the whole answer. Beside prose it is decoration."""
    for cell in page.select("td, th, li"):
        text = " ".join(each for each in cell.strings if not each.find_parent("svg")).strip()
        if not _is_short(text) or cell.select_one(f"td, li, {BUTTONS}"):
            continue
        for icon in [*cell.select("img, svg, i, span, div"), cell]:
            if icon.name == "svg" and icon.title:
                icon["title"] = icon.title.extract().get_text()
            if icon.get_text(strip=True) or _is_hidden(icon):
                continue
            labels = [str(icon.get(name, "")).strip() for name in ("alt", "aria-label", "title")]
            if not text:
                labels += [
                    sign for sign, name in ICON_CLASSES.items() if name.search(_classes(icon))
                ]
            label = next(filter(None, labels), "")
            if label and not re.search(rf"(?<!\w){re.escape(label)}(?!\w)", text, re.I):
                (icon.append if icon is cell else icon.insert_after)(f" {label} ")
                text += f" {label}"


def mark_superscripts(page: BeautifulSoup) -> None:
    for element in page.select(f"{RAISED}, small"):
        text = element.get_text()
        if text.isdecimal() and (element.select_one("a[href^='#']") or _is_in_a_note_link(element)):
            element.extract()
        elif element.name != "small" or superscripts.CENTS.fullmatch(text):
            element.insert(0, superscripts.ON)
            element.append(superscripts.OFF)


def _is_in_a_note_link(element: Tag) -> bool:
    link = element.css.closest("a[href^='#']")
    return link is not None and link.get_text() == element.get_text()
