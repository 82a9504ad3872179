"""What one of the analyst's turns works with, and what it leaves for the next."""

from dataclasses import dataclass, field
from datetime import date

from pydantic import ValidationError, ValidatorFunctionWrapHandler, field_validator

from shopclerk.agent.analyst.parser.lexicon import Lexicon
from shopclerk.agent.analyst.parser.parsing import ParsedQuestion
from shopclerk.agent.analyst.parser.plan import QueryPlan
from shopclerk.agent.analyst.routing import AnalystRoute
from shopclerk.agent.tool_use import ToolCalls
from shopclerk.models.conversations import Conversation, Message
from shopclerk.models.datasets import Dataset
from shopclerk.models.profiles import Profile, Statement
from shopclerk.models.value import Value

MAX_STEPS = 12


class SessionState(Value):
    """What the analyst remembers. It is stored with the conversation, to outlast a restart."""

    chosen: str | None = None
    """The data set, if the user named one."""
    dataset: str | None = None
    """The one that the rest is about."""
    last: QueryPlan | None = None
    suggestion: QueryPlan | None = None
    """It waits for a yes."""
    asked: tuple[str, ...] = ()
    """Or suggested, so that no suggestion repeats it."""
    counts: tuple[tuple[str, int], ...] = ()
    """The latest of one kind of record, each with its filter."""

    @field_validator("last", "suggestion", mode="wrap")
    @classmethod
    def _drop_unreadable(cls, plan: object, read: ValidatorFunctionWrapHandler) -> object:
        """Another version may have stored it, and the session has to open all the same."""
        try:
            return read(plan)
        except ValidationError:
            return None


@dataclass(kw_only=True)
class AnalystQuestion(ToolCalls):
    said: str
    parsed: ParsedQuestion
    """Of what is left without the user's words about themselves and the data set's name."""
    route: AnalystRoute
    lexicon: Lexicon
    today: date
    state: SessionState
    conversation: Conversation
    history: list[Message]
    profile: Profile
    statements: list[Statement] = field(default_factory=list)
    """For the profile."""
    only_switches: bool = False

    @property
    def dataset(self) -> Dataset:
        return self.lexicon.dataset
