"""The two steps of the check. Code stops what is plainly wrong, and a model judges the rest."""

import re
from asyncio import to_thread
from typing import NamedTuple

from shopclerk.agent.reply_check.evidence import Evidence
from shopclerk.agent.reply_check.figures import read_figures
from shopclerk.agent.reply_check.sources import sources_of
from shopclerk.agent.reply_check.statuses import wrong_statuses
from shopclerk.agent.reply_check.verifier import unsupported_sentences
from shopclerk.agent.reply_check.vocabulary import normalised
from shopclerk.agent.turn import Turn
from shopclerk.llm.provider import Provider

MACHINE_TALK = re.compile(
    r"< ?/? ?(?:\||tool|function|invoke|think|context)|\[tool_calls\]"
    r"|(?m:^)\[? ?\{|\"(?:arguments|parameters)\" ?:"
)
MAX_REPLY_LENGTH = 8000


class Objection(NamedTuple):
    """Why a reply may not be sent."""

    reason: str
    quotes: tuple[str, ...] = ()
    """The parts of the reply that are meant. Unlike the reason, they are not safe to log."""


async def check_reply(provider: Provider, turn: Turn, reply: str) -> Objection | None:
    """Raises `ModelFailed` when the small model gives no verdict."""
    if objection := await to_thread(check_by_code, turn, reply):
        return objection
    if sentences := await unsupported_sentences(provider, turn, reply):
        return Objection("a sentence that the sources do not support", sentences)
    return None


def check_by_code(turn: Turn, reply: str) -> Objection | None:
    text = "\n".join(map(normalised, reply.splitlines()))
    if len(text) > MAX_REPLY_LENGTH:
        return Objection("too much text")
    if "```" in reply or MACHINE_TALK.search(text):
        return Objection("a tool call written as text")
    sources = sources_of(turn)
    if unknown := Evidence(sources).unknown_among(read_figures(text)):
        quotes = dict.fromkeys(figure.text for figure in unknown)
        return Objection(f"an unknown {unknown[0].kind}", tuple(quotes))
    if sentences := wrong_statuses(turn.call, sources.order_ids, text):
        return Objection("a status that the order does not have", sentences)
    return None
