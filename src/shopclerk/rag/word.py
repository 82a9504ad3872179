"""Reads a Word file as Markdown, by way of HTML."""

from io import BytesIO

import mammoth

from shopclerk.models.errors import BadInput
from shopclerk.models.limits import TOO_DEEP
from shopclerk.rag.html import read_html

# A document's title stands above its headings, so each of those moves down a level.
STYLES = "\n".join(
    f"p[style-name='{style}'] => h{level}:fresh"
    for level, style in enumerate(["Title", *(f"Heading {n}" for n in range(1, 6))], 1)
)


def read_word(content: bytes) -> str:
    try:
        converted = mammoth.convert_to_html(
            BytesIO(content), style_map=STYLES, convert_image=lambda _: []
        )
    except RecursionError:
        raise BadInput(f"The file is {TOO_DEEP}.") from None
    except MemoryError:
        raise
    except Exception as error:
        raise BadInput("The file is damaged, has a password, or is not a Word file.") from error
    return read_html(converted.value)
