"""Asks the small model which sentences of a reply its sources do not support."""

from asyncio import to_thread
from typing import Any

from pydantic import BaseModel

from shopclerk.agent.memory.jobs import latest_turns
from shopclerk.agent.model.prompting import as_json, as_record, background
from shopclerk.agent.reply_check.sources import earlier_steps
from shopclerk.agent.turn import Turn
from shopclerk.data import prompt
from shopclerk.llm.provider import Provider
from shopclerk.llm.usage import spent_on

EARLIER_RECORDS_LENGTH = 16_000


class Verdict(BaseModel):
    unsupported: tuple[str, ...]


async def unsupported_sentences(provider: Provider, turn: Turn, reply: str) -> tuple[str, ...]:
    case = await to_thread(_case, turn, reply)
    with spent_on("verify"):
        return (await provider.ask_for_json(prompt("verify"), case, Verdict)).unsupported


def _case(turn: Turn, reply: str) -> str:
    shop = turn.call.services.config.shop
    said = [{each.role: each.text_for_model} for each in latest_turns(turn.history)]
    sources = background(turn) | {
        "shop": turn.call.translator.shop_name,
        "assistant": shop.persona,
        "earlier_records": _earlier_records(turn),
        "records": [as_record(step) for step in turn.steps],
    }
    conversation = [*said, {"user": turn.text.raw}]
    return as_json({"sources": sources, "conversation": conversation, "reply": reply})


def _earlier_records(turn: Turn) -> list[dict[str, Any]]:
    """The latest that fit, each once."""
    seen, room = list(map(as_record, turn.steps)), EARLIER_RECORDS_LENGTH
    kept: list[dict[str, Any]] = []
    for record in map(as_record, reversed(earlier_steps(turn.history))):
        if record not in (*seen, *kept) and (length := len(as_json(record))) <= room:
            kept.insert(0, record)
            room -= length
    return kept
