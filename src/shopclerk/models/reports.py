"""How support went over some days. docs/for-staff.md defines each figure."""

from datetime import date, timedelta
from enum import StrEnum

from shopclerk.models.value import Value


class ConversationEnding(StrEnum):
    """Every conversation is exactly one of these."""

    SOLVED = "solved"
    HANDED_OFF = "handed_off"
    LEFT = "left"
    UNSOLVED = "unsolved"
    GOING_ON = "going_on"


class DayCounts(Value):
    """Of the conversations, replies and calls for staff that began on one day."""

    endings: dict[ConversationEnding, int] = dict.fromkeys(ConversationEnding, 0)
    intents: tuple[tuple[str | None, int], ...] = ()
    thumbs_up: int = 0
    thumbs_down: int = 0
    waits: tuple[float, ...] = ()
    """The seconds to each first reply from staff."""
    waiting: int = 0
    never_answered: int = 0


class Day(Value):
    """One day's figures on the Overview."""

    day: date
    endings: dict[ConversationEnding, int]
    tokens_in: int
    tokens_out: int


class AgentSpeed(Value):
    mode: str
    replies: int
    mean: timedelta
    most_within: timedelta | None
    """The histogram's bound that 95% of replies kept to. None if they passed the last."""


class StaffSpeed(Value):
    answered: int
    waiting: int
    never_answered: int
    median: timedelta | None
    most_within: timedelta | None
    """What 90% of first replies kept to."""


class Spending(Value):
    """The tokens that one model used for one purpose."""

    model: str
    purpose: str
    tokens_in: int
    tokens_out: int
    tokens_cached: int


class Overview(Value):
    days: list[Day]
    intents: dict[str | None, int]
    """The commonest first."""
    thumbs_up: int
    thumbs_down: int
    agent: list[AgentSpeed]
    staff: StaffSpeed
    spending: list[Spending]

    @property
    def conversations(self) -> int:
        return sum(self.intents.values())

    @property
    def endings(self) -> dict[ConversationEnding, int]:
        return {
            ending: sum(day.endings[ending] for day in self.days) for ending in ConversationEnding
        }
