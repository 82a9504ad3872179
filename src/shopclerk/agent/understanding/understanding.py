"""Reads a message in its setting: the router knows neither this customer nor this shop."""

from shopclerk.agent.memory.extraction import extract_facts
from shopclerk.agent.understanding.alarms import Alarms
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.agent.understanding.product_matching import ProductMatcher
from shopclerk.agent.understanding.routing import Router
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Dialogue, IncomingMessage
from shopclerk.models.intent import Intent, Route, Topic
from shopclerk.models.profiles import FactKey, Profile
from shopclerk.services.container import Services
from shopclerk.text.translator import Translator

LOST = (Intent.OUT_OF_SCOPE, Intent.UNCLEAR)
NO_REQUEST = (*LOST, Intent.SMALL_TALK)
SURE = 0.8
"""The confidence from which a route is taken at its word."""


class Understanding:
    """Finds a message's language and topic, correcting the router by what the shop knows."""

    def __init__(
        self,
        router: Router,
        alarms: Alarms,
        product_matcher: ProductMatcher,
        services: Services,
    ) -> None:
        self._router = router
        self.alarms = alarms
        self.product_matcher = product_matcher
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
        if route.topic is Topic.OUT_OF_SCOPE and _is_a_compliment(text):
            return text, route.but(topic=Topic.THANKS, plain=False)
        if route.topic is Topic.UNCLEAR and text.has("complains"):
            return text, route.but(topic=Topic.COMPLAINT)
        if route.topic.intent in NO_REQUEST and route.topic is not Topic.NEVER_MIND:
            route = self._by_number(caller, text, route) or route
        return text, self._by_documents(text, route)

    def route(self, text: ParsedMessage) -> Route:
        """For a part of a message, or a request that was kept for later."""
        return self._by_documents(text, self._router.route(text.raw))

    def _language(
        self, asked_for: str | None, route: Route, incoming: IncomingMessage, dialogue: Dialogue
    ) -> str:
        """An answer such as a product's name or an address says little about the language."""
        shop = self._services.config.shop
        if asked_for in shop.languages:
            return str(asked_for)
        is_a_word = len(incoming.message.split()) == 1 and incoming.message.isascii()
        is_answering = (dialogue.task or dialogue.proposal_id) and (is_a_word or not route.plain)
        detected = route.language if route.language in shop.languages and not is_answering else None
        return Translator(shop, detected or dialogue.language or incoming.language).language

    def _by_number(self, caller: Caller, text: ParsedMessage, route: Route) -> Route | None:
        is_bare = bool(text.numbers) and not text.content_words
        if is_bare or self._services.orders.recognise(caller, text.numbers):
            return route.but(topic=Topic.TRACK_ORDER, confidence=0.0, plain=is_bare)
        return None

    def _by_documents(self, text: ParsedMessage, route: Route) -> Route:
        """A question that the shop's documents answer is in scope, whatever its subject."""
        is_answered = route.topic.intent in LOST and self._services.knowledge.answers(text.raw)
        return route.but(topic=Topic.POLICY, plain=False) if is_answered else route


def _is_a_compliment(text: ParsedMessage) -> bool:
    asks = text.is_question or text.has("want")
    return text.has("praise") and text.has("courtesy") and not asks
