"""What the model is sent. The fixed parts come first, because providers cache by prefix."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from babel import Locale

from shopclerk.agent.memory.jobs import latest_turns
from shopclerk.agent.turn import Turn
from shopclerk.data import prompt
from shopclerk.models.conversations import Message, Step
from shopclerk.models.profiles import MAX_VALUE_LENGTH, FactKey
from shopclerk.settings import Shop
from shopclerk.text.translator import Translator
from shopclerk.tools import AGENT_TOOLS, PROPOSING
from shopclerk.tools.definition import AnyTool
from shopclerk.tools.tickets import transfer_to_human

# Our own validation enforces these, and says so when one is broken.
SCHEMA_KEPT = ("type", "description", "properties", "required", "items", "enum")
ANSWER = {"type": "string"}
LATER = {"type": "array", "items": {"type": "string"}}
SELF_EXPLANATORY = frozenset(
    {"order_id", "tracking_number", "query", "k", "limit", "name", "subject", "topic", "reason"}
    | {"from_variant_id", "to_variant_id", "payment_method_id", "address"}
)
"""The support agent's arguments whose name, or one line of its prompt, says enough."""
BOOKKEEPING = frozenset({"customer_id", "score", "verdict", "source", "language"})
"""The fields of an order or a passage that no reply draws on."""


def system_prompt(shop: Shop) -> str:
    return prompt("support").format(persona=shop.persona, shop=Translator(shop, "en").shop_name)


def opening_messages(turn: Turn, withheld: dict[str, Any] | None = None) -> list[tuple[str, str]]:
    """`withheld` is a reply that failed the check, with the reason."""
    steps = [step for step in turn.steps if not step.result.get("passages")]
    context = background(turn) | {
        "reply_in": reply_language(turn),
        "order_under_discussion": turn.dialogue.order_id,
        "earlier_in_this_conversation": turn.conversation.summary,
        "still_to_do": turn.dialogue.later,
        "passages": [passage.model_dump(include={"title", "text"}) for passage in turn.passages],
        "looked_up": [as_record(step) for step in steps],
        "withheld": withheld,
    }
    earlier = [_as_said(message) for message in latest_turns(turn.history)]
    return _alternating([*earlier, with_context(turn.text.raw, context)])


def background(turn: Turn) -> dict[str, Any]:
    """What both the model and its verifier are told, besides the tools' results."""
    today = turn.call.translator.day(turn.call.services.clock())
    proposal = turn.last_proposal
    return {
        "today": f"{today:%A} {today.isoformat()}",
        "guest": turn.is_guest or None,
        "profile": _profile(turn),
        "now_remembered": [each.model_dump(exclude={"quote"}) for each in turn.stated],
        "staff": _staff(turn),
        "last_proposal": proposal and proposal.model_dump(include={"status", "summary", "outcome"}),
    }


def reply_language(turn: Turn) -> str | None:
    """Only when the customer has asked for one, or has yet to write a word."""
    is_wordless = not (turn.history or re.search(r"[^\W\d]{2}", turn.text.raw))
    stated = {each.key: each.value for each in turn.stated}
    asked_for = stated.get(FactKey.LANGUAGE, turn.profile.get(FactKey.LANGUAGE))
    code = asked_for or (turn.text.language if is_wordless else None)
    return Locale("en").languages.get(code, code) if code else None


def as_record(step: Step) -> dict[str, Any]:
    """A failed or empty look-up means nothing without what was asked."""
    is_bare = step.failed or not any(step.result.values())
    asked = step.arguments if is_bare else None
    return {"tool": step.name, "asked": asked, "result": without_bookkeeping(step.result)}


def without_bookkeeping(result: dict[str, Any]) -> dict[str, Any]:
    listed = {
        name: list(map(without_bookkeeping, result[name]))
        for name in ("orders", "passages")
        if name in result
    }
    return {name: value for name, value in result.items() if name not in BOOKKEEPING} | listed


def with_context(message: str, context: dict[str, Any]) -> tuple[str, str]:
    # With its angle brackets escaped, no text inside the block can close it.
    block = as_json(context).replace("<", "\\u003c")
    return "user", f"<context>{block}</context>\n\n{message}"


def as_json(value: Any) -> str:
    return json.dumps(_pruned(value), ensure_ascii=False, separators=(",", ":"))


def tool_schema(tool: AnyTool) -> dict[str, Any]:
    """Flat and short: small models cope badly with `$ref` and `anyOf`, and every token is paid."""
    schema = tool.arguments.model_json_schema()

    def flatten(node: dict[str, Any], name: str = "") -> dict[str, Any]:
        if "anyOf" in node:
            node = node["anyOf"][0] | node
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]] | node
        flat = {key: node[key] for key in SCHEMA_KEPT if key in node}
        if name in SELF_EXPLANATORY and tool in AGENT_TOOLS:
            flat.pop("description", None)
        if "properties" in flat:
            flat["properties"] = {
                key: flatten(each, key) for key, each in flat["properties"].items()
            }
        if "items" in flat:
            flat["items"] = flatten(flat["items"])
        return flat

    flat = flatten(schema)
    return flat | {"properties": flat["properties"] | extra_arguments(tool)}


def extra_arguments(tool: AnyTool) -> dict[str, Any]:
    """A tool that ends the model's turn also takes what the model would otherwise leave undone."""
    if tool in PROPOSING:
        return {"answer": ANSWER, "later": LATER}
    return {"answer": ANSWER} if tool is transfer_to_human else {}


def _pruned(value: Any) -> Any:
    """Without the fields that say nothing. An empty list at the top still means "none found"."""
    if isinstance(value, list):
        return [_pruned(each) for each in value]
    if not isinstance(value, dict):
        return value
    kept = {
        key: _pruned(each) for key, each in value.items() if each not in (None, "", "0", (), [], {})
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
