"""Draws a month of conversations, tickets and hand-offs from the script."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from random import Random

from shopclerk.data import DATA
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import ConversationOutcome, ReplyDetails, Step
from shopclerk.models.knowledge import TITLE_SEPARATOR, Passage
from shopclerk.models.money import ZERO, Amount
from shopclerk.models.proposals import OrderReport
from shopclerk.models.shop import Order, OrderStatus
from shopclerk.rag.ranking import CLEAR
from shopclerk.services.demo.conversation import DemoConversation, take_to_staff
from shopclerk.services.demo.customers import DemoCustomers, DemoPurchase
from shopclerk.services.demo.script import ScriptedConversation, ScriptedTurn, script
from shopclerk.settings import Shop
from shopclerk.text.translator import Translator

MONTH = timedelta(days=30)
SETTLED = timedelta(hours=3)
"""Only the conversations that say so are newer than this."""
OUTCOMES = {"down": ConversationOutcome.UNSOLVED, "silence": None}


class DemoHistory:
    def __init__(self, customers: DemoCustomers, shop: Shop, random: Random, now: datetime) -> None:
        self._customers = customers
        self._shop = shop
        self._random = random
        self._now = now

    def conversations(self) -> list[DemoConversation]:
        """Oldest first."""
        told = [
            self._play(scripted, each)
            for scripted in script().stories
            for each in self._starts(scripted)
        ]
        return sorted(told, key=lambda demo: demo.messages[0].created_at)

    def _starts(self, scripted: ScriptedConversation) -> Iterator[DemoConversation]:
        random = self._random
        if scripted.order:
            occasions = [(each, self._time(scripted, each)) for each in self._customers.purchases]
            fitting = [(each, time) for each, time in occasions if self._fits(scripted, each, time)]
            for purchase, time in random.sample(fitting, min(scripted.times, len(fitting))):
                caller = Caller.customer(purchase.shopper.customer.id)
                yield self._begin(caller, purchase.shopper.language, purchase, time)
            return
        for _ in range(scripted.times):
            guest = Caller.guest(f"guest_{random.getrandbits(96):024x}")
            language = scripted.language or random.choice(self._customers.shoppers).language
            yield self._begin(guest, language, None, self._time(scripted, None))

    def _time(self, scripted: ScriptedConversation, purchase: DemoPurchase | None) -> datetime:
        if scripted.minutes_ago:
            return self._now - timedelta(minutes=scripted.minutes_ago)
        if purchase:
            return purchase.placed_at + timedelta(days=self._random.uniform(*scripted.after))
        return self._now - SETTLED - (MONTH - SETTLED) * self._random.random()

    def _fits(self, scripted: ScriptedConversation, purchase: DemoPurchase, time: datetime) -> bool:
        earliest, latest = scripted.after
        return (
            purchase.end is scripted.order
            and scripted.language in (None, purchase.shopper.language)
            and earliest <= (time - purchase.placed_at) / timedelta(days=1) <= latest
            and (bool(scripted.minutes_ago) or SETTLED < self._now - time < MONTH)
        )

    def _begin(
        self, caller: Caller, language: str, purchase: DemoPurchase | None, time: datetime
    ) -> DemoConversation:
        conversation_id = f"conv_{self._random.getrandbits(96):024x}"
        return DemoConversation(
            conversation_id, caller, Translator(self._shop, language), purchase, time
        )

    def _play(self, scripted: ScriptedConversation, demo: DemoConversation) -> DemoConversation:
        ticket_id = f"T-{self._random.getrandbits(32):08X}"
        for name in scripted.talk:
            self._add_turn(demo, script().exchanges[name], ticket_id)
        if scripted.ticket:
            take_to_staff(demo, scripted, ticket_id, self._random, self._now)
        if scripted.cause:
            return demo

        weights = script().endings[scripted.ending]
        [ending] = self._random.choices(list(weights), list(weights.values()))
        demo.outcome = OUTCOMES.get(ending, ConversationOutcome.SOLVED)
        if ending == "thanks":
            self._add_turn(demo, script().exchanges["thanks"], ticket_id)
        elif ending in ("up", "down"):
            demo.messages[-1] = demo.messages[-1].but(rating=ending)
        return demo

    def _add_turn(self, demo: DemoConversation, turn: ScriptedTurn, ticket_id: str) -> None:
        translator, order = demo.translator, demo.purchase and demo.purchase.order
        facts = {"ticket": ticket_id} | (_facts(order, translator) if order else {})
        said = self._random.choice(turn.said[translator.language]).format(**facts)
        demo.add("user", said, self._random.uniform(10, 50))

        steps: tuple[Step, ...] = ()
        sources = (_section(*turn.section, translator.language),) if turn.section else ()
        if sources or turn.is_unanswered:
            found = {"passages": [each.model_dump() for each in sources]}
            steps = (Step(name="search_knowledge_base", arguments={"query": said}, result=found),)
        elif order and turn.order_was:
            steps = (_look_up(order, turn.order_was),)

        if sources:
            [passage] = sources
            reply = f"{passage.text}\n\n{translator.say('talk.source', title=passage.title)}"
        elif turn.reply:
            reply = turn.reply[translator.language].format(**facts)
        else:
            reply = translator.say(turn.sentence or "talk.unknown", **facts)
        details = ReplyDetails(intent=turn.intent, used_tools=steps, sources=sources)
        demo.add("assistant", reply, 0, workings=details)
        demo.is_unanswered |= turn.is_unanswered


def _facts(order: Order, translator: Translator) -> dict[str, str]:
    [item] = order.items
    amount = translator.show(Amount(item.price, order.currency))
    facts = {"order": order.id, "item": item.name, "amount": amount}
    for shipment in order.shipments:
        facts |= {"carrier": str(shipment.carrier), "parcel": str(shipment.tracking_number)}
    return facts


def _look_up(order: Order, status: OrderStatus) -> Step:
    """The order as it stood then."""
    then = order.but(status=status, payments=order.payments[:1])
    if status in (OrderStatus.PENDING, OrderStatus.SHIPPED):
        then = then.but(delivered_at=None)
    if status is OrderStatus.PENDING:
        then = then.but(shipped_at=None, shipments=())
    paid = order.payments[0].amount
    report = OrderReport.model_construct(**dict(then), paid=paid, refunded=ZERO, requests=())
    result = report.model_dump(mode="json")
    return Step(name="query_order_status", arguments={"order_id": order.id}, result=result)


@cache
def _section(policy: str, number: int, language: str) -> Passage:
    """In English, where the policy has no translation."""
    translation = DATA / "policies" / f"{policy}.{language}.md"
    file = translation if translation.exists() else translation.with_name(f"{policy}.md")
    sections = file.read_text("utf-8").removeprefix("# ").split("\n## ")
    heading, _, text = sections[number].partition("\n")
    title = f"{sections[0].strip()}{TITLE_SEPARATOR}{heading}"
    return Passage(source=file.name, title=title, text=text, score=CLEAR, verdict="answer")
