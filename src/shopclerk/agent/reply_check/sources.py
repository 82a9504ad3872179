"""Gathers what a reply may draw on. Nothing becomes a source because a model has said it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from shopclerk.agent.turn import Turn
from shopclerk.models.conversations import MAX_MESSAGE_LENGTH, Message, Mode, Step
from shopclerk.models.emails import normal_email
from shopclerk.settings import Shop

Record = dict[str, Any]
MODELS_WORDS = ("subject", "request", "summary")
"""The fields of tickets and proposals that may repeat what a model has written."""


@dataclass(frozen=True)
class Sources:
    shop: Shop
    today: date
    records: list[Record]
    """The tools' results, oldest first, with each order, ticket and passage on its own."""
    texts: list[str]
    """What the customer and staff have written, and the profile."""
    worded_by_code: list[tuple[str, str]]
    """Refusals and built-in replies, each with the tool arguments that it may be repeating."""
    summary: str
    """A model writes it, so it serves only to name what can be looked up again."""
    order_ids: list[str]


def sources_of(turn: Turn) -> Sources:
    services = turn.call.services
    earlier = earlier_steps(turn.history)
    records = [record for step in earlier for record in _records_in(step)]
    if turn.last_proposal:
        records.append(_without_models_words(turn.last_proposal.model_dump(mode="json")))
    records += [record for step in turn.steps for record in _records_in(step)]
    said = "; ".join(each.text for each in turn.history if each.role != "assistant")
    order_ids = [each["id"] if "payments" in each else each.get("order_id") for each in records]
    return Sources(
        shop=services.config.shop,
        today=turn.call.translator.day(services.clock()),
        records=records,
        texts=[said[-MAX_MESSAGE_LENGTH:], turn.text.raw, *(f.value for f in turn.profile.facts)],
        worded_by_code=list(_worded_by_code(turn, [*earlier, *turn.steps])),
        summary=turn.conversation.summary,
        order_ids=list(dict.fromkeys(filter(None, [*order_ids, turn.dialogue.order_id]))),
    )


def earlier_steps(history: Sequence[Message]) -> list[Step]:
    return [step for each in history if each.workings for step in each.workings.used_tools]


def _records_in(step: Step) -> Iterator[Record]:
    result = step.result
    if step.failed:
        return
    if "email" in step.arguments and normal_email(str(step.arguments["email"])) == result["email"]:
        result = result | {"email": None}
    listed = result.get("orders") or result.get("tickets") or result.get("passages")
    yield from map(_without_models_words, listed or [result])


def _without_models_words(record: Record) -> Record:
    kept = {name: value for name, value in record.items() if name not in MODELS_WORDS}
    if "timeline" in kept:
        kept["timeline"] = [
            entry if entry["author"].startswith("staff:") else {"time": entry["time"]}
            for entry in kept["timeline"]
        ]
    return kept


def _worded_by_code(turn: Turn, steps: Sequence[Step]) -> Iterator[tuple[str, str]]:
    for step in steps:
        if "rule" in step.result and step.failed:
            yield step.result["message"], str(step.arguments)
    for message in turn.history:
        workings = message.workings
        if message.role == "assistant" and not (workings and workings.mode is Mode.MODEL):
            yield message.text, str([step.arguments for step in earlier_steps([message])])
