"""The state of one task while a message is applied to it.

A flow runs from the top on every turn and asks for what it needs. Each need is met from the new
message, else from what was settled before, else from the task's earlier messages; failing all,
`Ask` ends the turn. Because the new message comes first, corrections need no code of their own.
A flow therefore raises its doubts last: a correction is lost if the turn ends before it is read.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeVar

from shopclerk.agent.builtin.formatting import ResultFormatter
from shopclerk.agent.builtin.reading.purchases import Purchases
from shopclerk.agent.builtin.reading.selection import Selection, select
from shopclerk.agent.turn import Turn
from shopclerk.agent.understanding.clauses import Wish
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.agent.understanding.understanding import Understanding
from shopclerk.models.conversations import PendingQuestion, Task
from shopclerk.models.intent import Topic

T = TypeVar("T")

EVERYTHING = "*"
YES, NO = "yes", "no"
MAX_OPTIONS = 12
MESSAGES_KEPT = 6


class Ask(Exception):
    """Raised by a flow to end the turn with a question to the customer."""

    def __init__(
        self,
        slot: str,
        text: str,
        options: Mapping[str, str] | None = None,
        form: Literal["address"] | None = None,
        instead: str = "",
    ) -> None:
        """`instead` is said in place of `text` this once, and not when the question is repeated."""
        self.instead = instead
        shown = dict(list((options or {}).items())[:MAX_OPTIONS])
        self.question = PendingQuestion(slot=slot, text=text, options=shown, form=form)


class NothingNew(Exception):
    """The message neither answered the task's question nor corrected anything."""


class Slots:
    """What a flow has gathered for its task, such as the order and the items."""

    def __init__(
        self,
        turn: Turn,
        task: Task,
        understanding: Understanding,
        purchases: Purchases,
        *,
        is_new: bool,
    ) -> None:
        self.turn = turn
        self.understanding = understanding
        self.product_matcher = understanding.product_matcher
        self.alarms = understanding.alarms
        self.purchases = purchases
        self.later: list[str] = []
        """Parts of the request that have to wait, such as those about another order."""
        self.formatter = ResultFormatter(turn)
        self.say = turn.call.translator.say
        self.topic = task.topic
        self.values: dict[str, Any] = dict(task.slots)
        self.asked = task.question.slot if task.question else None
        self.text = turn.text
        self.earlier = [turn.text.but(said) for said in task.said]
        self._task = task
        self._was_relevant = is_new
        self.picked = pick(task.question, turn.text) if task.question else None
        if self.picked is not None:
            self.text = turn.text.but("")

    @property
    def has_progress(self) -> bool:
        return self._was_relevant or self.picked is not None or self.values != self._task.slots

    @property
    def opening(self) -> str:
        return (self.earlier[0] if self.earlier else self.turn.text).raw

    @property
    def texts(self) -> list[ParsedMessage]:
        return [*self.earlier, self.text]

    @property
    def said_before(self) -> list[ParsedMessage]:
        """The customer's last few messages, newest first."""
        said = [message.text for message in self.turn.history if message.role == "user"]
        return [self.text.but(each) for each in reversed(said[-MESSAGES_KEPT:])]

    def select(self, text: ParsedMessage) -> Selection:
        return select(text, self.purchases)

    def put_off_the_message(self) -> None:
        """Keeps "and the other order too" for later, as a request that can be read alone."""
        self.later.append(f"{self.say(f'choice.{self.topic}')}: {self.text.raw}")
        self.mark_relevant(self.text)
        self.text = self.text.but("")

    def strike(self, number: str) -> None:
        """A wrong number must not be found again when the task's messages are read once more."""
        *self.earlier, self.text = (each.but(each.raw.replace(number, "")) for each in self.texts)

    def mark_relevant(self, text: ParsedMessage) -> None:
        """The text said something to the point, although it settled no slot."""
        self._was_relevant |= text is self.text

    def require_progress(self) -> None:
        if not self.has_progress:
            raise NothingNew

    def fill(self, slot: str, read: Callable[[ParsedMessage], T | None]) -> T | None:
        value: Any = self.picked if self.asked == slot else None
        if value is None:
            value = read(self.text)
        if value is None:
            value = self.values.get(slot)
        if value is None and slot not in self.values:
            value = next(filter(None, map(read, reversed(self.earlier))), None)
        if value is not None:
            self.values[slot] = value
        found: T | None = value
        return found

    def unsettle(self, slot: str) -> None:
        """The customer took the value back, so their earlier messages must not give it again."""
        self.values[slot] = None

    def answer_to(self, slot: str) -> ParsedMessage | None:
        """The new message, if it is the answer to a question about this slot."""
        return self.text if self.asked == slot and self.text.raw else None

    def offer_staff(self, text: str) -> Ask:
        return Ask("topic", text, {self.say("choice.human"): Topic.HUMAN})

    def go_on_or_staff(self, slot: str, text: str, label: str, value: str = YES) -> Ask:
        """The text offers staff, and a second button goes on without them."""
        return Ask(slot, text, {self.say("choice.human"): Topic.HUMAN, self.say(label): value})

    def task(self, question: PendingQuestion | None = None) -> Task:
        said = [text.raw for text in self.texts if text.raw]
        kept = (*said[:1], *said[1:][-MESSAGES_KEPT:])
        return Task(topic=self.topic, said=kept, slots=self.values, question=question)


def pick(question: PendingQuestion, text: ParsedMessage) -> str | None:
    """A choice made by its label, its place in the list, or a yes to an offer."""
    for label, value in question.options.items():
        if text.folded == text.but(label).folded:
            return value
    values = list(question.options.values())
    if values == [YES, NO] and (text.says_yes() or text.says_no()):
        return YES if text.says_yes() else NO
    if _accepts_the_offer(question, text):
        return values[0]
    rest = text.but(text.pattern("ordinal_noise").sub(" ", text.folded).strip(" .!。"))
    place = rest.place if len(rest.raw.split()) == 1 and not text.numbers else None
    is_a_label = any(
        rest.raw in label.casefold().replace(",", " ").split() for label in question.options
    )
    if place and place <= len(values) and not is_a_label:
        return values[place - 1]
    return None


def _accepts_the_offer(question: PendingQuestion, text: ParsedMessage) -> bool:
    """An offer is a question's only choice, or staff as its first."""
    values = list(question.options.values())
    is_the_only, is_of_staff = len(values) == 1, values[:1] == [Topic.HUMAN]
    if text.says_yes():
        return is_the_only or is_of_staff
    starts_with_yes = text.pattern("yes").match(text.folded)
    if not starts_with_yes or text.is_question or text.has("negation", "contrast"):
        return False
    if is_the_only:
        return is_of_staff or _only_repeats(text, *question.options)
    # Beside an offer of staff, "yes, cancel it" means the other choice.
    return is_of_staff and text.has("to_staff") and not text.has(*Wish)


def _only_repeats(text: ParsedMessage, label: str) -> bool:
    """As "yes, cancel it" repeats "Cancel the order"."""
    adds = text.without("yes", "everything", *Wish).content_words or text.numbers or text.quantities
    is_the_same = all(text.but(label).has(wish) for wish in Wish if text.has(wish))
    return is_the_same and not adds
