"""From a message to the gravest reason that it gives for calling staff."""

from collections import Counter
from pathlib import Path

from shopclerk.agent.alarms.phrasebook import Message, Phrasebook, phrasebooks
from shopclerk.models.hand_off import Cause
from shopclerk.models.ticket import TicketTopic
from shopclerk.rag.embedding import Embedders
from shopclerk.rag.language import LanguageDetector


class Alarms:
    """Cheap to make, and safe to share between threads."""

    def __init__(self, embedders: Embedders, detector: LanguageDetector, cache: Path) -> None:
        self._detector = detector

    def warm(self) -> None:
        """Compiles the patterns now, so that no customer waits for it."""
        for language in phrasebooks():
            self.cause("hello", language)

    def cause(self, text: str, language: str) -> Cause | None:
        """`language` is the conversation's. The message's own and English are read as well."""
        message = Message.of(text)
        found = {next(book.causes(message), None) for book in self._books(text, language)}
        return next((cause for cause in Cause if cause in found), None)

    def ticket_topic(self, text: str) -> TicketTopic:
        message = Message.of(text)
        mentions = Counter[TicketTopic]()
        for book in self._books(text, "en"):
            mentions.update(book.mentions(message))
        topic, count = mentions.most_common(1)[0]
        return topic if count else TicketTopic.OTHER

    def _books(self, text: str, language: str) -> list[Phrasebook]:
        languages = (language, self._detector.detect(text), "en")
        return [book for name, book in phrasebooks().items() if name in languages]
