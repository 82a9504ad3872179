"""Reads a Word file as Markdown, by way of HTML."""

import re
from io import BytesIO
from xml.etree.ElementTree import Element, fromstring, tostring
from zipfile import ZipFile

import mammoth

from shopclerk.models.errors import BadInput
from shopclerk.models.limits import TOO_DEEP
from shopclerk.rag.html import read_html

# A document's title stands above its headings, so each of those moves down a level.
STYLES = "\n".join(
    f"p[style-name='{style}'] => h{level}:fresh"
    for level, style in enumerate(["Title", *(f"Heading {n}" for n in range(1, 6))], 1)
)
TEXT_PART = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml")
WITHDRAWN = ("vanish", "strike", "dstrike")


def read_word(content: bytes) -> str:
    try:
        converted = mammoth.convert_to_html(
            _without_withdrawn_text(content),
            style_map=STYLES,
            convert_image=mammoth.images.img_element(lambda _: {}),  # Only its description.
        )
    except RecursionError:
        raise BadInput(f"The file is {TOO_DEEP}.") from None
    except MemoryError:
        raise
    except Exception as error:
        raise BadInput("The file is damaged, has a password, or is not a Word file.") from error
    return read_html(converted.value)


def _without_withdrawn_text(content: bytes) -> BytesIO:
    """The library leaves out tracked deletions, but knows no hidden text, nor what a style does."""
    with ZipFile(BytesIO(content)) as archive, ZipFile(copy := BytesIO(), "w") as shown:
        parts = {n: archive.read(n) for n in archive.namelist() if n.endswith((".xml", ".rels"))}
        styles: dict[str, dict[str, bool]] = {}
        for style in fromstring(parts.get("word/styles.xml", b"<none/>")).iterfind("{*}style"):
            inherited = styles.get(_attribute(style.find("{*}basedOn")), {})
            styles[_attribute(style, "styleId")] = inherited | _effects(style)
        for name, xml in parts.items():
            shown.writestr(name, _shown_part(xml, styles) if TEXT_PART.fullmatch(name) else xml)
    return copy


def _shown_part(xml: bytes, styles: dict[str, dict[str, bool]]) -> bytes:
    part = fromstring(xml)
    for paragraph in part.iterfind(".//{*}p"):
        inherited = styles.get(_attribute(paragraph.find("{*}pPr/{*}pStyle")), {})
        for run in paragraph.findall(".//{*}r"):
            own_style = styles.get(_attribute(run.find("{*}rPr/{*}rStyle")), {})
            if any((inherited | own_style | _effects(run)).values()):
                run.clear()
    return bytes(tostring(part, "utf-8"))


def _effects(run_or_style: Element) -> dict[str, bool]:
    """Which ways of withdrawing text it turns on or off."""
    return {
        name: _attribute(effect) not in ("0", "false", "off")
        for effect in run_or_style.iterfind("{*}rPr/*")
        if (name := effect.tag.rpartition("}")[2]) in WITHDRAWN
    }


def _attribute(element: Element | None, name: str = "val") -> str:
    attributes = element.items() if element is not None else ()
    return next((value for key, value in attributes if key.endswith(f"}}{name}")), "")
