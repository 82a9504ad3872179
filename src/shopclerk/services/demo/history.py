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
from shopclerk.services.demo.customers import DemoCustomers, Purchase
from shopclerk.services.demo.script import ScriptedTurn, Story, script
from shopclerk.settings import Shop
from shopclerk.text.translator import Translator

MONTH = timedelta(days=30)
SETTLED = timedelta(hours=3)
"""Only the stories that say so are newer than this."""
OUTCOMES = {"down": ConversationOutcome.UNSOLVED, "silence": None}


class DemoHistory:
    def __init__(self, crowd: DemoCustomers, shop: Shop, random: Random, now: datetime) -> None:
        self._crowd = crowd
        self._shop = shop
        self._random = random
        self._now = now

    def episodes(self) -> list[DemoConversation]:
        """Oldest first."""
        told = [self._tell(story, each) for story in script().stories for each in self._cast(story)]
        return sorted(told, key=lambda episode: episode.messages[0].created_at)

    def _cast(self, story: Story) -> Iterator[DemoConversation]:
        random = self._random
        if story.order:
            occasions = [(each, self._time(story, each)) for each in self._crowd.purchases]
            fitting = [(each, time) for each, time in occasions if self._fits(story, each, time)]
            for purchase, time in random.sample(fitting, min(story.times, len(fitting))):
                caller = Caller.customer(purchase.shopper.customer.id)
                yield self._begin(caller, purchase.shopper.language, purchase, time)
            return
        for _ in range(story.times):
            guest = Caller.guest(f"guest_{random.getrandbits(96):024x}")
            language = story.language or random.choice(self._crowd.shoppers).language
            yield self._begin(guest, language, None, self._time(story, None))

    def _time(self, story: Story, purchase: Purchase | None) -> datetime:
        if story.minutes_ago:
            return self._now - timedelta(minutes=story.minutes_ago)
        if purchase:
            return purchase.placed_at + timedelta(days=self._random.uniform(*story.after))
        return self._now - SETTLED - (MONTH - SETTLED) * self._random.random()

    def _fits(self, story: Story, purchase: Purchase, time: datetime) -> bool:
        earliest, latest = story.after
        return (
            purchase.end is story.order
            and story.language in (None, purchase.shopper.language)
            and earliest <= (time - purchase.placed_at) / timedelta(days=1) <= latest
            and (bool(story.minutes_ago) or SETTLED < self._now - time < MONTH)
        )

    def _begin(
        self, caller: Caller, language: str, purchase: Purchase | None, time: datetime
    ) -> DemoConversation:
        conversation_id = f"conv_{self._random.getrandbits(96):024x}"
        return DemoConversation(
            conversation_id, caller, Translator(self._shop, language), purchase, time
        )

    def _tell(self, story: Story, episode: DemoConversation) -> DemoConversation:
        ticket_id = f"T-{self._random.getrandbits(32):08X}"
        for name in story.talk:
            self._exchange(episode, script().exchanges[name], ticket_id)
        if story.new_ticket:
            take_to_staff(episode, story, ticket_id, self._random, self._now)
        if story.cause:
            return episode

        weights = script().endings[story.ending]
        [ending] = self._random.choices(list(weights), list(weights.values()))
        episode.outcome = OUTCOMES.get(ending, ConversationOutcome.SOLVED)
        if ending == "thanks":
            self._exchange(episode, script().exchanges["thanks"], ticket_id)
        elif ending in ("up", "down"):
            episode.messages[-1] = episode.messages[-1].but(rating=ending)
        return episode

    def _exchange(self, episode: DemoConversation, exchange: ScriptedTurn, ticket_id: str) -> None:
        translator, order = episode.translator, episode.purchase and episode.purchase.order
        facts = {"ticket": ticket_id} | (_facts(order, translator) if order else {})
        said = self._random.choice(exchange.said[translator.language]).format(**facts)
        episode.add("user", said, self._random.uniform(10, 50))

        steps: tuple[Step, ...] = ()
        sources = (_section(*exchange.section, translator.language),) if exchange.section else ()
        if sources or exchange.is_unanswered:
            found = {"passages": [each.model_dump() for each in sources]}
            steps = (Step(name="search_knowledge_base", arguments={"query": said}, result=found),)
        elif order and exchange.order_was:
            steps = (_look_up(order, exchange.order_was),)

        if sources:
            [passage] = sources
            reply = f"{passage.text}\n\n{translator.say('talk.source', **dict(passage))}"
        elif exchange.reply:
            reply = exchange.reply[translator.language].format(**facts)
        else:
            reply = translator.say(exchange.sentence or "talk.unknown", **facts)
        workings = ReplyDetails(intent=exchange.intent, used_tools=steps, sources=sources)
        episode.add("assistant", reply, 0, workings=workings)
        episode.is_unanswered |= exchange.is_unanswered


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
    return Passage(source=file.name, title=title, text=text, score=CLEAR)
