"""Finds the lasting facts in a customer's message, with no model.

A message is cut into clauses. A value that a clause mentions, such as a carrier or a size, is a
fact when a cue stands around it and no veto covers the clause. All the words are in `data/facts`.
"""

from shopclerk.agent.memory.extraction.canonical import answer_length_of, language_of
from shopclerk.agent.memory.extraction.corrections import (
    corrections,
    is_a_correction,
    is_number,
    only_corrects,
)
from shopclerk.agent.memory.extraction.statements import extract_facts, has_words, may_hold_facts

__all__ = [
    "answer_length_of",
    "corrections",
    "extract_facts",
    "has_words",
    "is_a_correction",
    "is_number",
    "language_of",
    "may_hold_facts",
    "only_corrects",
]
