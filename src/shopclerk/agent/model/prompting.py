"""What the model is sent. The fixed parts come first, because providers cache by prefix."""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from babel import Locale

from shopclerk.agent.memory.jobs import latest_turns
from shopclerk.agent.turn import Turn
from shopclerk.data import prompt
from shopclerk.models.conversations import Message
from shopclerk.models.profiles import MAX_VALUE_LENGTH
from shopclerk.settings import Shop
from shopclerk.text.translator import Translator
from shopclerk.tools.definition import AnyTool
from shopclerk.tools.orders import query_order_status

# Our own validation enforces these, and says so when one is broken.
SCHEMA_KEPT = ("type", "description", "properties", "required", "items", "enum")


def system_prompt(shop: Shop) -> str:
    return prompt("support").format(persona=shop.persona, shop=Translator(shop, "en").shop_name)


def opening_messages(turn: Turn) -> list[tuple[str, str]]:
    translator = turn.call.translator
    context = {
        "today": translator.day(turn.call.services.clock()).isoformat(),
        "reply_in": Locale(translator.language).english_name,
        "guest": turn.is_guest,
        "order_under_discussion": turn.dialogue.order_id,
        "profile": _profile(turn),
        "earlier_in_this_conversation": turn.conversation.summary,
        "staff": _staff(turn),
        "passages": [passage.model_dump(include={"title", "text"}) for passage in turn.passages],
        "orders": [step.result for step in turn.steps if step.name == query_order_status.name],
    }
    earlier = [_as_said(message) for message in latest_turns(turn.history)]
    return _alternating([*earlier, with_context(turn.text.raw, context)])


def with_context(message: str, context: dict[str, Any]) -> tuple[str, str]:
    # With its angle brackets escaped, no text inside the block can close it.
    block = as_json(context).replace("<", "\\u003c")
    return "user", f"<context>{block}</context>\n\n{message}"


def as_json(value: Any) -> str:
    return json.dumps(_pruned(value), ensure_ascii=False, separators=(",", ":"))


def tool_schema(tool: AnyTool) -> dict[str, Any]:
    """Flat and short: small models cope badly with `$ref` and `anyOf`, and every token is paid."""
    schema = tool.arguments.model_json_schema()

    def flatten(node: dict[str, Any]) -> dict[str, Any]:
        if "anyOf" in node:
            node = node["anyOf"][0] | node
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]] | node
        flat = {key: node[key] for key in SCHEMA_KEPT if key in node}
        if "properties" in flat:
            flat["properties"] = {name: flatten(each) for name, each in flat["properties"].items()}
        if "items" in flat:
            flat["items"] = flatten(flat["items"])
        return flat

    return flatten(schema)


def _pruned(value: Any) -> Any:
    """Without the fields that say nothing. An empty list at the top still means "none found"."""
    if isinstance(value, list):
        return [_pruned(each) for each in value]
    if not isinstance(value, dict):
        return value
    kept = {
        key: _pruned(each) for key, each in value.items() if each not in (None, "", "0", [], {})
    }
    return kept if len(value) > 2 else value | kept


def _profile(turn: Turn) -> dict[str, str]:
    """Bounded, since the keys are a fixed set and each is cut short."""
    call, values = turn.call, defaultdict(list)
    for fact in call.services.profiles.get(call.caller).facts if turn.profile.enabled else ():
        values[str(fact.key)].append(fact.value)
    return {key: "; ".join(each)[:MAX_VALUE_LENGTH] for key, each in values.items()}


def _staff(turn: Turn) -> str | None:
    if turn.hand_off is None:
        return None
    if turn.hand_off.is_open:
        return "called already, and the customer knows"
    return "have dealt with the earlier request for a person, and handed back to you"


def _as_said(message: Message) -> tuple[str, str]:
    if message.role == "staff":
        return "assistant", f"[A member of staff wrote:] {message.text_for_model}"
    return message.role, message.text


def _alternating(messages: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Some servers refuse two messages in a row from the same side."""
    runs = groupby(messages, key=lambda message: message[0])
    return [(side, "\n\n".join(text for _, text in run)) for side, run in runs]
