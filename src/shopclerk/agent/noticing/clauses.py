"""Cuts a message into clauses, and keeps those in which the customer speaks for themselves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from shopclerk.agent.noticing.grammar import Grammar

SENTENCE = re.compile(
    r"(?:[^.!?;\n]|(?<=\d)\.(?=\d)|(?<=\b[dm]r)\.|(?<=\bm(?:s|x))\.|(?<=\bmrs)\.)+\??"
)
COMMA = re.compile(r"(?<!\d),|,(?!5\b)|[()]|\s[-–]\s|—")
QUOTATION = re.compile(r'["“„«「][^"“”„«»「」\n]{1,300}["”“»」]')
PIECE = re.compile(r"[^\s,()–—-](?:.{0,299}$|.{0,299}(?=\s)|.{0,299})")
MAX_QUOTED_VALUE = 3


@dataclass(frozen=True)
class Clause:
    raw: str
    folded: str
    start: int
    lasting: bool
    """Whether its sentence has words such as "from now on"."""


def own_clauses(message: str, folded: str, grammar: Grammar) -> Iterator[Clause]:
    """Without questions, hearsay, suppositions, the past, other people and one-off wishes."""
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
            if not (unreal or elsewhere or _is_question(text, grammar)):
                yield Clause(message[start:end], text, start, lasting)


def _without_speech(quotation: re.Match[str]) -> str:
    """Quoted sentences are someone else's. A word or two, as in `call me "Sam"`, are a value."""
    text = quotation[0]
    words = len(re.findall(r"[a-z0-9']+|\w", text))
    return " " * len(text) if words >= MAX_QUOTED_VALUE + (not re.search("[a-z]", text)) else text


def _spans(sentence: re.Match[str], grammar: Grammar) -> Iterator[tuple[int, int]]:
    text, offset = sentence[0], sentence.start()
    breaks = (*COMMA.finditer(text), *grammar.words["clause_start"].regex.finditer(text))
    cuts = sorted({0, len(text), *(found.start() for found in breaks)})
    for start, end in pairwise(cuts):
        for piece in PIECE.finditer(text, start, end):
            yield offset + piece.start(), offset + piece.start() + len(piece[0].rstrip())


def _is_question(clause: str, grammar: Grammar) -> bool:
    looks_like_one = clause.endswith("?") or grammar.says("question", clause)
    return looks_like_one and not grammar.says("polite_request", clause)
