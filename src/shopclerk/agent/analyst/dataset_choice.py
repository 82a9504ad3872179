"""Notices when a question names its data set, as in "use live" or "… in the zendesk data set"."""

import re
from collections.abc import Sequence

from shopclerk.agent.analyst.parser.vocabulary import cut, vocabulary_of


def named_dataset(text: str, names: Sequence[str]) -> tuple[str | None, str]:
    """The name, and the question without it."""
    words = cut(text)
    vocabulary = vocabulary_of(words)
    phrases = list(vocabulary.phrases(words))
    for name in sorted(names, key=len, reverse=True):
        for match in re.finditer(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text, re.IGNORECASE):
            start, end, is_marked = *match.span(), False
            for first, last, kinds in phrases:
                since, until = words[first].start, words[last - 1].end
                if "dataset" in kinds and since >= end and not text[end:since].strip():
                    end, is_marked = until, True
            for first, last, kinds in sorted(phrases, key=lambda each: (-each[1], each[0])):
                since, until = words[first].start, words[last - 1].end
                is_next = until <= start and not text[until:start].strip()
                if is_next and kinds & {"dataset", "switch", "light", "during"}:
                    start = since
                    # "In tickets" and "in live chat" mean no data set, but "in bitext" does.
                    is_word = vocabulary.kinds(cut(name)[0]) or text[end:].strip(" ?.!")
                    is_marked |= bool(kinds & {"dataset", "switch"}) or not is_word
            if is_marked:
                return name, f"{text[:start]} {text[end:]}".strip()
    return None, text
