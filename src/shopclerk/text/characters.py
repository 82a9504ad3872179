"""Scripts, accents and sentence marks. The ranges are for use inside a pattern's brackets."""

import re
import unicodedata

HAN = r"\u3400-\u9fff"
UNSPACED = rf"\u0e00-\u0e7f\u3040-\u30ff{HAN}"
"""Thai, Japanese and Chinese, which put no space between words."""
ACCENTS = r"\u0300-\u036f"
STOPS = ".!?。！？"

HAS_HAN = re.compile(f"[{HAN}]")
_ACCENT = re.compile(f"[{ACCENTS}]")


def plain(text: str) -> str:
    """With the ordinary forms of wide letters, ligatures and the curly apostrophe."""
    return unicodedata.normalize("NFKC", text).replace("’", "'")


def strip_accents(text: str) -> str:
    """Stored search indexes depend on this: see `FORMAT` in `rag/index.py`."""
    return _ACCENT.sub("", unicodedata.normalize("NFD", text))


def unaccented(text: str) -> str:
    """For comparing words: plain, in lower case, and without the marks of any script."""
    decomposed = unicodedata.normalize("NFD", plain(text).casefold())
    return "".join(character for character in decomposed if not unicodedata.combining(character))
