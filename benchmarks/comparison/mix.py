"""The made-up shop, and its customers' conversations, drawn from `mix.toml`."""

import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from string import Template

MIX = tomllib.loads(Path(__file__).with_name("mix.toml").read_text(encoding="utf-8"))
CHOICE = re.compile(r"\{([^{}]*)\}")
ORDER_KINDS = ("pending", "shipped", "delivered", "refunded")
GREETS, ASKS_AGAIN, THANKS = 0.4, 0.35, 0.25
"""The shares of conversations that open with a greeting, make a second request, and say thanks."""
TRIES = 200


@dataclass(frozen=True)
class Message:
    """With what the scripted model does about it."""

    kind: str
    text: str
    tool: str | None
    arguments: dict[str, str]
    needs: str | None
    reply: str | None


@dataclass(frozen=True)
class Talk:
    customer: str
    details: dict[str, str]
    messages: list[Message]


def talks(seed: int) -> Iterator[Talk]:
    """No two messages are alike, even without their numbers, so that no cache can help."""
    chance, seen = random.Random(seed), set[str]()
    for number in count(1):
        [language] = chance.choices(list(MIX["languages"]), MIX["languages"].values())
        item = chance.randrange(len(MIX["items"]["en"]))
        details = {kind: str(100_000 + number * 10 + at) for at, kind in enumerate(ORDER_KINDS)}
        details["tracking"] = f"JD{7_000_000 + number}DE"
        details["item"], details["product"] = MIX["items"][language][item], MIX["items"]["en"][item]
        kinds, greets = _kinds(chance), chance.random() < GREETS
        messages = []
        for kind in kinds:
            greeting = MIX["hello"][language] if greets and not messages else ""
            text = _new_text(chance, seen, greeting, MIX["messages"][kind][language], details)
            messages.append(_message(kind, language, details | {"message": text}))
        yield Talk(f"c{number}", details, messages)


def _kinds(chance: random.Random) -> list[str]:
    shares = [request["share"] for request in MIX["requests"]]
    first, second = (each["messages"] for each in chance.choices(MIX["requests"], shares, k=2))
    asks_again = chance.random() < ASKS_AGAIN and second != first and first != ["person"]
    return [*first, *(second if asks_again else []), *(["thanks"] * (chance.random() < THANKS))]


def _new_text(
    chance: random.Random, seen: set[str], greeting: str, texts: list[str], details: dict[str, str]
) -> str:
    for _ in range(TRIES):
        pattern = greeting + chance.choice(texts)
        chosen = CHOICE.sub(lambda choice: chance.choice(choice[1].split("|")), pattern)
        text = Template(chosen).substitute(details)
        if (gist := re.sub(r"[\W\d]", "", text.lower())) not in seen:
            seen.add(gist)
            return text[0].upper() + text[1:]
    raise SystemExit(f"mix.toml has too few wordings like {texts[0]!r} for that many turns.")


def _message(kind: str, language: str, details: dict[str, str]) -> Message:
    def filled(text: str | None) -> str | None:
        return text and Template(text).substitute(details)

    table = MIX["messages"][kind]
    return Message(
        kind=kind,
        text=details["message"],
        tool=table.get("tool"),
        arguments={name: filled(value) for name, value in table.get("arguments", {}).items()},
        needs=filled(table.get("needs")),
        reply=filled(MIX["replies"][table["reply"]][language] if "reply" in table else None),
    )


def shop_file(everyone: list[Talk]) -> dict:
    """Each customer has one order of each kind."""
    address = {"line1": "12 Mill Lane", "city": "Denver", "postal_code": "80279", "country": "US"}
    return {
        "customers": [
            {
                "id": talk.customer,
                "name": "Robin Example",
                "email": f"{talk.customer}@example.com",
                "address": address,
                "payment_methods": [{"id": f"card-{talk.customer}", "kind": "credit_card"}],
            }
            for talk in everyone
        ],
        "products": [_product(name) for name in MIX["items"]["en"]],
        "orders": [
            _order(talk, kind) | {"address": address} for talk in everyone for kind in ORDER_KINDS
        ],
    }


def _product(name: str) -> dict:
    key = name.replace(" ", "-")
    variants = [
        {"id": f"{key}-{colour}", "options": {"colour": colour}, "price": "39.00"}
        for colour in ("black", "white")
    ]
    return {"id": key, "name": name.title(), "variants": variants}


def _order(talk: Talk, kind: str) -> dict:
    def days_ago(days: int) -> str:
        return (datetime.now(UTC) - timedelta(days=days)).isoformat(timespec="seconds")

    age, product = 1 + 3 * ORDER_KINDS.index(kind), _product(talk.details["product"])
    item = {"variant_id": product["variants"][0]["id"], "name": product["name"], "quantity": 1}
    payment = {"amount": "39.00", "method_id": f"card-{talk.customer}"}
    movements = ["payment", "refund"] if kind == "refunded" else ["payment"]
    order = {
        "id": talk.details[kind],
        "customer_id": talk.customer,
        "currency": "USD",
        "status": kind,
        "placed_at": days_ago(age),
        "items": [item | {"price": "39.00"}],
        "payments": [payment | {"kind": movement} for movement in movements],
    }
    if kind == "shipped":
        order["shipments"] = [{"carrier": "DHL", "tracking_number": talk.details["tracking"]}]
    if kind in ("delivered", "refunded"):
        order["delivered_at"] = days_ago(age - 3)
    return order
