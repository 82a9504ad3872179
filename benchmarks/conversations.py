"""Plays whole conversations with made-up shops, and counts what is resolved and what is wrong.

    python benchmarks/conversations.py [SHOP ...] [--show]

It uses the model that the settings name, and otherwise the built-in responder. Each case has a
customer of its own, with every order of `shop.json`, whose times are in days ago. The messages of
`say` are sent until the case is decided, and `{name}` in one is that order's number.

    proposals   Each must be previewed: with that `refund`, matching `has` and not `lacks`.
    says        The replies must match every pattern.
    staff       Staff must be called, or get a ticket on that order.
    never       A reply that matches is wrong. So is any other preview, unless `allows` is set.
"""

import argparse
import asyncio
import json
import re
import shutil
import tempfile
import tomllib
from collections import Counter, deque
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from loguru import logger

from shopclerk.models.caller import Caller
from shopclerk.models.conversations import IncomingMessage
from shopclerk.models.proposals import Proposal
from shopclerk.models.shop import ShopFile
from shopclerk.models.value import utc_now
from shopclerk.settings import Settings
from shopclerk.wiring import Application, LocalModels, build_application

DATA = Path(__file__).parent / "conversations_data"
OWNER = Caller.admin("owner")
HOME = {"line1": "3 Old Road", "city": "Bend", "region": "OR", "postal_code": "97701"}
CARD = "card_4242"
VERDICTS = ("resolved", "to staff", "unhelpful", "wrong")

Table = dict[str, Any]


@dataclass
class Conversation:
    """One case, with its customer."""

    case: Table
    customer_id: str
    numbers: dict[str, str]
    lines: list[str] = field(default_factory=list)

    def filled(self, text: str) -> str:
        return re.sub(r"\{([a-z]+)\}", lambda name: self.numbers[name[1]], text)

    async def play(self, application: Application) -> str:
        case, caller = self.case, Caller.customer(self.customer_id)
        conversation_id = application.services.conversations.start(caller).id
        unsaid, awaited = deque(case["say"]), list(case.get("proposals", ()))
        replies, is_with_staff = "", False
        while unsaid:
            message = IncomingMessage(message=self.filled(unsaid.popleft()))
            answer = await application.agent.respond(caller, conversation_id, message)
            self.lines += [f"> {message.message}", answer.reply]
            replies += f"{answer.reply}\n"
            if re.search(case.get("never", "(?!)"), answer.reply):
                return "wrong"
            if answer.pending_action and not case.get("allows"):
                fitting = [each for each in awaited if fits(answer.pending_action, each)]
                if not fitting:
                    return "wrong"
                awaited.remove(fitting[0])
                if not awaited:
                    return "resolved"
                unsaid.appendleft("yes")
            if "says" in case and all(re.search(self.filled(p), replies) for p in case["says"]):
                return "resolved"
            tickets = application.services.tickets.of(caller)
            order_id = self.numbers.get(case.get("staff", ""))
            is_filed = any(order_id in (None, ticket.order_id) for ticket in tickets)
            if "staff" in case and (answer.escalated or is_filed):
                return "resolved"
            is_with_staff |= answer.escalated or bool(tickets)
        return "to staff" if is_with_staff else "unhelpful"


def fits(proposal: Proposal, wanted: Table) -> bool:
    is_priced = proposal.refund == Decimal(wanted.get("refund", proposal.refund))
    has = re.search(wanted.get("has", ""), proposal.summary, re.DOTALL)
    return bool(is_priced and has and not re.search(wanted.get("lacks", "(?!)"), proposal.summary))


def order_record(plan: Table, number: str, customer_id: str, products: list[Table]) -> Table:
    goods = {
        v["id"]: {"name": p["name"], "price": v["price"]} for p in products for v in p["variants"]
    }
    items = [goods[id_] | {"variant_id": id_, "quantity": n} for id_, n in plan["items"].items()]
    paid = sum(Decimal(item["price"]) * item["quantity"] for item in items)
    events = ("placed", "shipped", "delivered", "due")
    times = {each: utc_now() - timedelta(days=plan[each]) for each in events if each in plan}
    due, sent = times.pop("due", None), plan.get("in_parcel", plan["items"])
    parcel = {
        "carrier": "UPS",
        "tracking_number": f"ZX{number}",
        "tracking_url": f"https://track.example/{number}",
        "estimated_delivery": due and due.date(),
        "items": [item for item in items if item["variant_id"] in sent],
    }
    return {f"{event}_at": time for event, time in times.items()} | {
        "id": number,
        "customer_id": customer_id,
        "currency": "USD",
        "status": plan["status"],
        "address": HOME | {"country": "USA"},
        "items": items,
        "payments": [{"kind": "payment", "amount": paid, "method_id": CARD}],
        "shipments": [parcel] if "shipped" in plan else [],
    }


def stock(application: Application, folder: Path) -> list[Conversation]:
    shop = json.loads((folder / "shop.json").read_text("utf-8"))
    cases = tomllib.loads((folder / "cases.toml").read_text("utf-8"))["cases"]
    conversations = [
        Conversation(case, f"c{n}", {k: f"{2000 + n}{i}" for i, k in enumerate(shop["orders"], 1)})
        for n, case in enumerate(cases)
    ]
    methods = [{"id": CARD, "kind": "credit_card"}]
    records = {
        "products": shop["products"],
        "customers": [
            {"id": id_, "email": f"{id_}@example.com", "payment_methods": methods}
            for id_ in (each.customer_id for each in conversations)
        ],
        "orders": [
            order_record(shop["orders"][name], number, each.customer_id, shop["products"])
            for each in conversations
            for name, number in each.numbers.items()
        ],
    }
    application.services.imports.save(OWNER, ShopFile.model_validate(records))
    for policy in sorted((folder / "policies").iterdir()):
        application.services.knowledge.add(policy.name, policy.read_text("utf-8"))
    return conversations


async def score(folder: Path, models: LocalModels, *, show: bool) -> Counter[str]:
    verdicts = Counter[str]()
    with tempfile.TemporaryDirectory() as home:
        shutil.copy(folder / "shop.toml", home)
        application = build_application(Settings(home=Path(home), database_url=None), models=models)
        for conversation in stock(application, folder):
            verdict = await conversation.play(application)
            verdicts[verdict] += 1
            if show and verdict != "resolved":
                print(f"--- {folder.name}: {verdict}", *conversation.lines, sep="\n")
        application.database.close()
    return verdicts


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shops", nargs="*", default=sorted(each.name for each in DATA.iterdir()))
    parser.add_argument("--show", action="store_true", help="print what was not resolved")
    options, cache = parser.parse_args(), Settings().cache
    logger.remove()
    models = LocalModels.find(cache, cache)
    scores = {name: await score(DATA / name, models, show=options.show) for name in options.shops}
    print("| Shop |", " | ".join(VERDICTS), "|")
    for name, verdicts in scores.items():
        print(f"| {name} |", " | ".join(str(verdicts[each]) for each in VERDICTS), "|")


if __name__ == "__main__":
    asyncio.run(main())
