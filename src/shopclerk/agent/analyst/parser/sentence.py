"""A tagged question, which keeps account of the words that a rule has made use of."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from shopclerk.agent.analyst.parser.plan import Condition
from shopclerk.agent.analyst.parser.tagger import Span, Tagger
from shopclerk.models.datasets import Column

IDLE = {"filler", "light", "modifier", "dataset", "switch", "self"}
LINKS = {"is", "have", "with", "during", "to", "about", "ask", "created"}
"""They stand between the words of a rule, and change nothing by themselves."""


@dataclass(frozen=True)
class Doubt:
    """A reason to give no figure."""

    reason: str
    """Its key in `replies.toml`."""
    said: str = ""
    readings: tuple[Condition, ...] = ()
    """What the words may mean."""


class Sentence:
    """A place is a span's position among those that are not idle."""

    def __init__(self, tagger: Tagger) -> None:
        self.tagger = tagger
        self.lexicon = tagger.lexicon
        self.dataset = tagger.lexicon.dataset
        self.all = tagger.spans()
        self.spans = [span for span in self.all if not (span.kinds and span.kinds <= IDLE)]
        self.free = set(range(len(self.spans)))
        self.doubts: list[Doubt] = []

    def __getitem__(self, place: int) -> Span:
        return self.spans[place]

    def is_a(self, place: int, *kinds: str) -> bool:
        return 0 <= place < len(self.spans) and bool(self[place].kinds & set(kinds))

    def is_free(self, place: int, *kinds: str) -> bool:
        return place in self.free and self.is_a(place, *kinds)

    def find(self, *kinds: str) -> Iterator[int]:
        """The places of such spans, each while it is still free."""
        return (place for place in range(len(self.spans)) if self.is_free(place, *kinds))

    def columns(self) -> Iterator[tuple[int, Column]]:
        return ((place, column) for place in self.find("column") if (column := self[place].column))

    def places(self, *kinds: str) -> list[int]:
        """Of such spans, free or not."""
        return [place for place in range(len(self.spans)) if self.is_a(place, *kinds)]

    def has(self, *kinds: str) -> bool:
        return bool(self.places(*kinds))

    def before(self, place: int) -> int:
        """The nearest place before it that is no mere link."""
        return next((at for at in reversed(range(place)) if not self._is_link(at)), -1)

    def after(self, place: int) -> int:
        later = range(place + 1, len(self.spans))
        return next((at for at in later if not self._is_link(at)), len(self.spans))

    def take(self, place: int, *kinds: str) -> bool:
        """Accounts for the span, if it is free and one of these."""
        if is_taken := self.is_free(place, *kinds):
            self.free.remove(place)
        return is_taken

    def take_all(self, *kinds: str) -> None:
        self.free -= set(self.find(*kinds))

    def doubt(self, reason: str, *places: int, readings: tuple[Condition, ...] = ()) -> None:
        self.free -= set(places)
        said = self.said(min(places), max(places)) if places else ""
        self.doubts.append(Doubt(reason, said, readings))

    def said(self, first: int, last: int) -> str:
        words = self.tagger.words
        return self.tagger.text[words[self[first].start].start : words[self[last].end - 1].end]

    def runs(self, places: set[int]) -> list[str]:
        """Words that stand side by side are named together."""
        in_runs = groupby(enumerate(sorted(places)), key=lambda each: each[1] - each[0])
        runs = ([place for _, place in run] for _, run in in_runs)
        return [self.said(run[0], run[-1]) for run in runs]

    def _is_link(self, place: int) -> bool:
        kinds = self[place].kinds
        return bool(kinds & LINKS) and kinds <= LINKS | IDLE
