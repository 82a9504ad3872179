"""Cuts a message or a passage into sentences, and tells questions and bare answers."""

import re

from shopclerk.data import in_any_language
from shopclerk.text.patterns import one_of

SENTENCE_END = r"(?<!\b\w)[.!?][\"'”’»)]*\s+(?![a-z0-9])|[。！？][”’」』）]*"
# Customers often start a sentence in lower case.
_TYPED_END = re.compile(rf"{SENTENCE_END}|(?<=\w{{4}})\.\s+|[!?]\s+|\n")
# A sentence may end in a price of one digit, or start with a number.
_WRITTEN_END = re.compile(rf"{SENTENCE_END}|(?<=\W\d)\.\s+(?![a-z0-9])|(?<=\w{{4}})\.\s+(?=\d)")
_YES_OR_NO = re.compile(
    rf"{one_of(in_any_language('questions', 'yes_or_no'))}\s*($|[^\w\s-]|-\s)", re.IGNORECASE
)


def of_message(text: str) -> list[str]:
    return [each.strip() for each in cut(text, _TYPED_END) if any(map(str.isalpha, each))]


def of_line(text: str) -> list[str]:
    """Joined again, they give the line."""
    return cut(text, _WRITTEN_END)


def cut(text: str, end: re.Pattern[str]) -> list[str]:
    """Each piece keeps what ended it."""
    ends = [found.end() for found in end.finditer(text)]
    return [text[a:b] for a, b in zip([0, *ends], [*ends, len(text)], strict=True) if a < b]


def asks(sentence: str) -> bool:
    return sentence.endswith(("?", "？"))


def starts_with_yes_or_no(text: str) -> bool:
    return bool(_YES_OR_NO.match(text))
