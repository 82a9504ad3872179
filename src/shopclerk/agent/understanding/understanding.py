"""Reads a message in its setting: the router knows neither this customer nor this shop."""

import re

from shopclerk.agent.memory.extraction import extract_facts
from shopclerk.agent.understanding.alarms import Alarms
from shopclerk.agent.understanding.message import ParsedMessage, any_of
from shopclerk.agent.understanding.product_matching import ProductMatcher
from shopclerk.agent.understanding.routing import Router
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Dialogue, IncomingMessage
from shopclerk.models.intent import Intent, Route, Topic
from shopclerk.models.profiles import FactKey, Profile
from shopclerk.services.container import Services
from shopclerk.text.translator import Translator, catalogue

ORDERS_CONSIDERED = 20
MAX_REQUESTS = 4
SURE_OF_A_PIECE = 0.85
LOST = (Intent.OUT_OF_SCOPE, Intent.UNCLEAR)
NO_REQUEST = (*LOST, Intent.SMALL_TALK)


class Understanding:
    """Finds a message's language and topic, correcting the router by what the shop knows."""

    def __init__(
        self, router: Router, alarms: Alarms, product_matcher: ProductMatcher, services: Services
    ) -> None:
        self._router = router
        self.alarms = alarms
        self._product_matcher = product_matcher
        self._services = services

    def warm(self) -> None:
        self._router.warm()
        self.alarms.warm()

    def read(
        self, caller: Caller, incoming: IncomingMessage, dialogue: Dialogue, profile: Profile
    ) -> tuple[ParsedMessage, Route]:
        route = self._router.route(incoming.message)
        stated = {each.key: each.value for each in extract_facts(incoming.message)}
        asked_for = stated.get(FactKey.LANGUAGE, profile.get(FactKey.LANGUAGE))
        text = ParsedMessage(incoming.message, self._language(asked_for, route, incoming, dialogue))
        if stated and route.topic.intent in NO_REQUEST:
            return text, route.but(topic=Topic.STATE_PREFERENCE)
        if route.topic is Topic.STATE_PREFERENCE and not stated and text.has("forget"):
            return text, route.but(topic=Topic.FORGET_PROFILE)
        if route.topic is Topic.UNCLEAR and text.has("complains"):
            return text, route.but(topic=Topic.COMPLAINT)
        if route.topic.intent in NO_REQUEST and route.topic is not Topic.NEVER_MIND:
            route = self._by_number(caller, text, route) or route
        if dialogue.task or route.topic in (Topic.NEVER_MIND, Topic.UNCLEAR):
            route = self._by_last_clause(text) or route
        if route.topic.intent in LOST:
            route = self._by_documents(text, route) or route
        if route.topic.intent in LOST and (text.is_question or not dialogue.task):
            route = self._by_goods(caller, text) or route
        return text, route

    def requests_in(self, text: ParsedMessage) -> list[tuple[ParsedMessage, Route]]:
        """The pieces of a message that each ask for something, when there are several."""
        joiner = any_of(catalogue(text.language)["words"]["joiner"])
        cuts = re.compile(rf"(?<=[.!?])\s+|(?<=[。！？；])|{joiner}", re.IGNORECASE)
        pieces = [text.but(piece.strip(" ,，")) for piece in cuts.split(text.raw)]
        asking = [piece for piece in pieces if piece.is_question or piece.has("request")]
        if not 2 <= len(asking) <= MAX_REQUESTS:
            return []
        routed: dict[object, tuple[ParsedMessage, Route]] = {}
        for piece in asking:
            route = self._router.route(piece.raw)
            if route.confidence >= SURE_OF_A_PIECE and route.topic.intent not in NO_REQUEST:
                subject = piece.raw if route.topic is Topic.POLICY else tuple(piece.numbers)
                routed.setdefault((route.topic.intent, subject), (piece, route))
        return list(routed.values()) if len(routed) > 1 else []

    def _language(
        self, asked_for: str | None, route: Route, incoming: IncomingMessage, dialogue: Dialogue
    ) -> str:
        """An answer such as a product's name or an address says little about the language."""
        shop = self._services.config.shop
        if asked_for in shop.languages:
            return str(asked_for)
        is_answering = (dialogue.task or dialogue.proposal_id) and not route.plain
        detected = route.language if route.language in shop.languages and not is_answering else None
        return Translator(shop, detected or dialogue.language or incoming.language).language

    def _by_number(self, caller: Caller, text: ParsedMessage, route: Route) -> Route | None:
        is_bare = bool(text.numbers) and not text.content_words
        if is_bare or self._services.orders.recognise(caller, text.numbers):
            return route.but(topic=Topic.TRACK_ORDER, confidence=0.0, plain=is_bare)
        return None

    def _by_last_clause(self, text: ParsedMessage) -> Route | None:
        """In "don't cancel it, just change the address", the request comes after the no."""
        last = re.split(r"[,;，；]|\.\s", text.raw)[-1].strip()
        no = any_of(catalogue(text.language)["words"]["no"][:1])
        last = re.sub(rf"^{no}\s", "", last, flags=re.IGNORECASE)
        if last == text.raw.strip() or not text.but(last).has("request"):
            return None
        route = self._router.route(last)
        is_request = route.topic.intent not in NO_REQUEST
        return (
            route.but(plain=False) if is_request and route.confidence >= SURE_OF_A_PIECE else None
        )

    def _by_documents(self, text: ParsedMessage, route: Route) -> Route | None:
        """A question that the shop's documents answer is in scope, whatever its subject."""
        is_answered = self._services.knowledge.answers(text.raw)
        return route.but(topic=Topic.POLICY, plain=False) if is_answered else None

    def _by_goods(self, caller: Caller, text: ParsedMessage) -> Route | None:
        """Routes again with "order" or "product" in place of a name that only this shop uses."""
        services = self._services
        orders = services.order_reports.latest(caller, ORDERS_CONSIDERED, text.language)
        owned = [item.name for order in orders for item in order.items]
        say = Translator(services.config.shop, text.language).say
        for kind, names in (("order", owned), ("product", services.products.names().values())):
            if words := self._product_matcher.words_for(text, names):
                pattern = rf"(?:{any_of(words)}[\s-]*)+"
                route = self._router.route(
                    re.sub(pattern, f"{say(f'format.{kind}')} ", text.folded)
                )
                if route.topic.intent not in NO_REQUEST:
                    return route.but(plain=False)
        return None
