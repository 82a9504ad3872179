"""Cuts a message into clauses, and keeps those in which the customer speaks for themselves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from shopclerk.agent.memory.extraction.grammar import FactGrammar
from shopclerk.data import in_any_language
from shopclerk.text.characters import HAN
from shopclerk.text.patterns import either

_ABBREVIATED = either(rf"(?<=\b{word})" for word in in_any_language("facts", "abbreviations"))
INNER_STOP = rf"(?<=\d)\.(?=\d)|{_ABBREVIATED}\."
SENTENCE = re.compile(rf"(?:[^.!?;\n]|{INNER_STOP})+\??")
COMMA = re.compile(r"(?<!\d),|,(?!5\b)|[()]|\s[-–]\s|—")
QUOTATION = re.compile(r'["“„«「][^"“”„«»「」\n]{1,300}["”“»」]')
# A clause without its leading punctuation, in pieces short enough to be quoted.
PIECE = re.compile(r"[^\s,()–—-](?:.{0,299}$|.{0,299}(?=\s)|.{0,299})")
SPEECH = re.compile(rf"\S\s+\S+\s+\S|[{HAN}]{{5}}")


@dataclass(frozen=True)
class FactClause:
    raw: str
    folded: str
    start: int
    lasting: bool
    """Whether its sentence has words such as "from now on"."""


def own_clauses(message: str, folded: str, grammar: FactGrammar) -> Iterator[FactClause]:
    """Without questions, reports, hearsay, the past, other people and one-off wishes."""
    folded = QUOTATION.sub(_without_speech, folded)
    for sentence in SENTENCE.finditer(folded):
        lasting = grammar.says("lasting", sentence[0])
        unreal = elsewhere = False
        for start, end in _spans(sentence, grammar):
            text = folded[start:end]
            if grammar.says("contrast", text):
                unreal = elsewhere = False
            elif grammar.says("back_to_me", text):
                elsewhere = False
            unreal = unreal or grammar.says("unreal", text)
            elsewhere = elsewhere or grammar.says("elsewhere", text)
            is_aside = grammar.says("narration", text) or _is_question(text, grammar)
            if not (unreal or elsewhere or is_aside):
                yield FactClause(message[start:end], text, start, lasting)


def _without_speech(quotation: re.Match[str]) -> str:
    """Quoted sentences are someone else's. A word or two, as in `call me "Sam"`, are a value."""
    return " " * len(quotation[0]) if SPEECH.search(quotation[0]) else quotation[0]


def _spans(sentence: re.Match[str], grammar: FactGrammar) -> Iterator[tuple[int, int]]:
    text, offset = sentence[0], sentence.start()
    breaks = (*COMMA.finditer(text), *grammar.words["clause_start"].regex.finditer(text))
    cuts = sorted({0, len(text), *(found.start() for found in breaks)})
    for start, end in pairwise(cuts):
        for piece in PIECE.finditer(text, start, end):
            yield offset + piece.start(), offset + piece.start() + len(piece[0].rstrip())


def _is_question(clause: str, grammar: FactGrammar) -> bool:
    looks_like_one = clause.endswith("?") or grammar.says("question", clause)
    return looks_like_one and not grammar.says("polite_request", clause)
