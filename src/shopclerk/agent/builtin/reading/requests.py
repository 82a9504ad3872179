"""Finds the requests in a message, and lets a change through only if it is plainly asked for.

The router says what a message resembles, which is enough for a look-up. For a change, the words
must say so too: a question about washing a hat resembles a cancellation in all but its verb.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from shopclerk.agent.builtin.faults import fault_in
from shopclerk.agent.builtin.reading.purchases import Purchases, product_last_shown
from shopclerk.agent.builtin.reading.splitting import MessageSplitter
from shopclerk.agent.builtin.reading.wishes import CHANGES, UNDOINGS, ChangeReader
from shopclerk.agent.turn import Turn
from shopclerk.agent.understanding.alarms.faults import Suspicion
from shopclerk.agent.understanding.clauses import VAGUE, Clause, Wish, clauses_of, is_read_in_full
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.agent.understanding.understanding import LOST, NO_REQUEST, SURE, Understanding
from shopclerk.models.intent import Intent, Route, Topic

DETAILS = ("address", "date", "method", "amount", "items", "contents")
LOOK_UPS = (Intent.ORDER_STATUS, Intent.REFUND_STATUS, Intent.QUESTION, Intent.TICKET_STATUS)


@dataclass(frozen=True)
class CustomerRequest:
    """One thing that a message asks for, in the part of it that says so."""

    text: ParsedMessage
    route: Route
    is_plain_change: bool = False
    """Its very words ask for the change, so it is no answer to a question about another."""


class RequestReader:
    """Reads the messages of one turn against the customer's own orders."""

    def __init__(self, turn: Turn, understanding: Understanding, purchases: Purchases) -> None:
        self._turn = turn
        self._understanding = understanding
        self._purchases = purchases
        self._changes = ChangeReader(turn, purchases)
        self._splitter = MessageSplitter(
            self._changes, self._look_up, understanding.alarms.faults, purchases
        )

    def read(self, text: ParsedMessage, route: Route) -> list[CustomerRequest]:
        """`route` is the router's reading of the whole text. There is at least one request."""
        is_chat = route.topic.intent is Intent.SMALL_TALK and route.topic is not Topic.NEVER_MIND
        if (route.plain and is_chat) or route.topic is Topic.FORGET_PROFILE:
            return [CustomerRequest(text, route)]
        if not is_read_in_full(text):
            is_a_change = route.topic in CHANGES
            return [CustomerRequest(text, _choice_of(route, Topic.HUMAN) if is_a_change else route)]
        parts = [self._request(part, self._route(part)) for part in self._splitter.split(text)]
        return parts or [self._request(text, route)]

    def _request(self, text: ParsedMessage, route: Route) -> CustomerRequest:
        route = route if route.topic is Topic.HUMAN else self._corrected(text, route)
        change = self._changes.read(clauses_of(text), text) if route.topic in CHANGES else None
        return CustomerRequest(text, route, is_plain_change=bool(change and change.is_plain))

    def _route(self, text: ParsedMessage) -> Route:
        route = self._understanding.route(text).but(plain=False)
        is_tracking = route.confidence < SURE and text.has("about_parcel", "whereabouts")
        is_weak = is_tracking or route.topic.intent in LOST
        if is_weak and self._purchases.named_by_number(text):
            return route.but(topic=Topic.TRACK_ORDER, confidence=SURE)
        return route

    def _look_up(self, question: ParsedMessage) -> Topic | None:
        route = self._corrected(question, self._route(question))
        is_clear = route.topic.intent in LOOK_UPS and route.confidence >= SURE
        return route.topic if is_clear else None

    def _corrected(self, text: ParsedMessage, route: Route) -> Route:
        route, clauses = self._with_goods_named_plainly(text, route), clauses_of(text)
        readings = (
            self._question_in_general,
            self._question_about_an_order,
            self._fault,
            self._change,
            self._instead_of_a_change,
            self._question_among_remarks,
            self._more_about_a_product,
            self._matter_for_staff,
        )
        found = next(filter(None, (read(text, clauses, route) for read in readings)), route)
        if isinstance(found, Route):
            return found
        return route.but(topic=found, confidence=max(route.confidence, SURE))

    def _with_goods_named_plainly(self, text: ParsedMessage, route: Route) -> Route:
        """Routes again with an everyday word in place of the names that only this shop uses."""
        is_lost = route.topic.intent in LOST
        is_an_answer = self._turn.dialogue.question and not text.is_question
        if is_an_answer or (route.confidence >= SURE and not is_lost):
            return route
        named = [mention for mention in self._purchases.mentions(text) if mention.names]
        words = ["item" if named else "product"]
        words += ["order"] if named and text.has("about_parcel", "whereabouts", *Wish) else []
        if is_lost and not named:
            on_sale = dict.fromkeys(self._turn.call.services.products.names().values(), "")
            named = [m for m in self._understanding.product_matcher.find(text, on_sale) if m.names]
        for word in words if named else ():
            masked, everyday = text.folded, self._turn.call.translator.say(f"format.{word}")
            for mention in reversed(named):
                masked = masked[: mention.start] + everyday + masked[mention.end :]
            other = self._understanding.route(text.but(masked)).but(plain=False)
            needed = SURE if word == "order" else 0 if is_lost else route.confidence
            if other.topic.intent not in NO_REQUEST and other.confidence > needed:
                return other
        return route.but(topic=Topic.PRODUCT) if named and is_lost and text.is_question else route

    def _question_in_general(
        self, text: ParsedMessage, clauses: Sequence[Clause], route: Route
    ) -> Topic | None:
        """One who asks what would happen, and has no purchase in mind, asks about the policy."""
        is_about_a_return = route.topic in (
            Topic.RETURN_ELIGIBILITY,
            Topic.REFUND_STATUS,
            *UNDOINGS,
        )
        is_supposed = any(clause.is_supposed or clause.refuses for clause in clauses)
        asks = any(c.inquires for c in clauses) and not any(c.wishes for c in clauses)
        has_one_in_mind = self._is_own(text) or self._turn.dialogue.order_id
        return (
            Topic.POLICY
            if is_about_a_return and is_supposed and asks and not has_one_in_mind
            else None
        )

    def _question_about_an_order(
        self, text: ParsedMessage, clauses: Sequence[Clause], route: Route
    ) -> Topic | None:
        asked = [
            clause.text
            for clause in clauses
            if not clause.verbs
            and (clause.inquires or not self._changes.read([clause], text))
            and (clause.inquires or clause.is_question or clause.text.has("want"))
        ]
        if any(clause.wishes - VAGUE for clause in clauses):
            return None
        if route.topic is Topic.LIST_ORDERS and self._purchases.named_by_number(text):
            return Topic.ORDER_DETAILS
        if text.has("return_period") and self._purchases.orders_named_in(text):
            return Topic.RETURN_ELIGIBILITY
        focus = self._purchases.order(self._turn.dialogue.order_id)
        if text.has("about_refund"):
            is_asked_for = focus and any(request.moves_money for request in focus.requests)
            is_supposed = any(clause.is_under_a_condition for clause in clauses)
            is_other = is_supposed and self._purchases.names_in(text)
            if (self._turn.open_proposal or is_asked_for) and not is_other:
                return Topic.REFUND_STATUS
            orders = self._purchases.orders_named_in(text)
            has_none = orders and not any(order.requests or order.refunded for order in orders)
            is_a_quote = has_none or (is_supposed and self._is_own(text))
            return Topic.RETURN_ELIGIBILITY if is_a_quote else None
        is_named = self._purchases.named_by_number(text)
        if is_named and asked and not any(each.without("routine").content_words for each in asked):
            # In "I can't find the total of 123, can you tell me?", the question names nothing.
            asked = [text]
        if not any(each.has(f"about_{detail}") for each in asked for detail in DETAILS):
            return None
        is_it = focus and text.has("pronoun") and route.topic.intent is not Intent.QUESTION
        is_about_the_parcel = text.has("about_parcel") and not text.has("about_address")
        is_routed = route.confidence >= SURE and (
            route.topic in (Topic.REFUND_STATUS, Topic.ACCOUNT_DETAILS, Topic.COMPLAINT)
            or (route.topic is Topic.POLICY and not (is_named or self._purchases.names_in(text)))
            or (route.topic is Topic.TRACK_ORDER and is_about_the_parcel)
        )
        is_routed |= route.topic in CHANGES and not any(clause.inquires for clause in clauses)
        is_mine = (
            route.topic.intent in LOST and text.has("subject") and self._purchases.names_in(text)
        )
        is_own = is_named or is_it or is_mine or text.has("own_order")
        return Topic.ORDER_DETAILS if is_own and not is_routed else None

    def _change(
        self, text: ParsedMessage, clauses: Sequence[Clause], route: Route
    ) -> Topic | Route | None:
        """The change that the words ask for, unless the router knows better."""
        change = self._changes.read(clauses, text, route.topic)
        if change is None:
            return None
        if change.topic is Topic.HUMAN:
            return _choice_of(route, Topic.HUMAN) if self._is_own(text) else None
        asking = [clause for clause in clauses if clause.wishes]
        is_a_question = bool(asking) and all(clause.is_question for clause in asking)
        wishes = {wish for clause in asking for wish in clause.wishes}
        if {Wish.RETURN, Wish.SWAP} <= wishes and text.has("or"):
            return _choice_of(route, Topic.RETURN_ITEMS, Topic.EXCHANGE_ITEMS)
        if wishes and wishes <= VAGUE and any(clause.inquires for clause in clauses):
            return None
        if route.topic in CHANGES:
            # "How do I return an item?" may be about the policy.
            is_general = is_a_question and change.topic in UNDOINGS and not self._is_own(text)
            return _choice_of(route, change.topic, Topic.POLICY) if is_general else change.topic
        is_in_doubt = route.topic.intent in LOST or route.confidence < SURE
        is_certain = change.is_plain and not (is_a_question and change.topic in UNDOINGS)
        is_certain &= not any(clause.inquires for clause in clauses) or route.topic is Topic.PRODUCT
        is_own = self._is_own(text) or (change.topic is Topic.CHANGE_ADDRESS and change.is_plain)
        may_overrule = is_in_doubt or is_certain or route.topic is Topic.COMPLAINT
        return change.topic if is_own and may_overrule else None

    def _fault(self, text: ParsedMessage, clauses: Sequence[Clause], route: Route) -> Topic | None:
        """A parcel that is still on its way is tracked, however the customer words it."""
        if route.topic in (Topic.TICKET_STATUS, Topic.REFUND_STATUS) and route.confidence >= SURE:
            return None
        if any(clause.inquires or clause.wishes for clause in clauses) or not text.content_words:
            return None
        orders = self._purchases.orders_named_in(text)
        is_late = route.topic is Topic.TRACK_ORDER and not any(o.delivered_at for o in orders)
        faults = self._understanding.alarms.faults
        needed = Suspicion.NAMED if route.topic in CHANGES else Suspicion.LIKELY
        is_told = orders and fault_in(text, faults, self._purchases) >= needed
        return Topic.COMPLAINT if is_told and not is_late else None

    def _instead_of_a_change(
        self, text: ParsedMessage, clauses: Sequence[Clause], route: Route
    ) -> Topic | Route | None:
        """For a message that resembles a request for a change, and does not ask for one."""
        refuses = any(clause.refuses for clause in clauses)
        if route.topic not in CHANGES and not (refuses and route.topic is Topic.NEVER_MIND):
            return None
        others = [clause for clause in clauses if not clause.verbs]
        asking = [clause for clause in others if clause.inquires or clause.is_question]
        rest = text.but(", ".join(each.text.raw for each in asking or (others if refuses else ())))
        if rest.raw and len(others) < len(clauses) and (topic := self._look_up(rest)):
            return topic
        if refuses:
            is_named = route.topic in CHANGES and self._purchases.named_by_number(text)
            return Topic.TRACK_ORDER if is_named else Topic.NEVER_MIND
        if any(clause.inquires for clause in clauses):
            if len(others) == len(clauses) and self._purchases.names_in(text):
                return Topic.PRODUCT
            if route.topic in UNDOINGS and self._is_own(text):
                return Topic.RETURN_ELIGIBILITY
            if self._turn.call.services.knowledge.answers(text.raw):
                return Topic.POLICY
            return _choice_of(route, route.topic, Topic.POLICY)
        return _choice_of(route, route.topic)

    def _question_among_remarks(
        self, text: ParsedMessage, clauses: Sequence[Clause], route: Route
    ) -> Topic | None:
        """A story around a question sways the router: "I'm a medium, does it run small?"."""
        if route.topic is Topic.TRACK_ORDER and route.confidence < SURE and text.is_question:
            is_about_the_parcel = text.has("about_parcel", "parcel", "whereabouts")
            return (
                Topic.PRODUCT
                if self._purchases.names_in(text) and not is_about_the_parcel
                else None
            )
        if route.topic.intent not in LOST and route.topic is not Topic.STATE_PREFERENCE:
            return None
        return self._question_in(clauses) if len(clauses) > 1 else None

    def _question_in(self, clauses: Sequence[Clause]) -> Topic | None:
        questions = (clause.text for clause in clauses if clause.inquires)
        return next(filter(None, map(self._look_up, questions)), None)

    def _more_about_a_product(
        self, text: ParsedMessage, _: Sequence[Clause], route: Route
    ) -> Topic | None:
        """After a product was shown, a question about "it" that nothing else answers is too."""
        is_open = route.topic.intent in LOST or route.topic is Topic.POLICY
        is_about_it = text.is_question and text.has("pronoun") and product_last_shown(self._turn)
        if not (is_open and is_about_it):
            return None
        return None if self._turn.call.services.knowledge.answers(text.raw) else Topic.PRODUCT

    def _matter_for_staff(
        self, text: ParsedMessage, clauses: Sequence[Clause], route: Route
    ) -> Topic | Route | None:
        """A wish about one order, such as for an invoice, is not met by a passage that is near."""
        if route.topic is not Topic.POLICY or not self._purchases.named_by_number(text):
            return None
        if text.has("tracking"):
            return Topic.TRACK_ORDER
        numbered = [clause for clause in clauses if clause.text.numbers]
        if len(clauses) > 1 and (topic := self._question_in(numbered)):
            return topic
        is_answered = self._turn.call.services.knowledge.answers(text.raw)
        return None if is_answered else _choice_of(route, Topic.HUMAN)

    def _is_own(self, text: ParsedMessage) -> bool:
        """Whether it speaks of a purchase of this customer's, and not of purchases in general."""
        is_it = text.has("pronoun") and self._turn.dialogue.order_id
        is_mine = text.has("own_order", "latest") or text.numbers
        return bool(is_it or is_mine or self._purchases.names_in(text))


def _choice_of(route: Route, *topics: Topic) -> Route:
    return route.but(topic=Topic.UNCLEAR, choices=topics, plain=False)
