from contextlib import suppress
from datetime import UTC, datetime

import pytest

from shopclerk.agent.reply_check.check import check_by_code
from shopclerk.agent.turn import Turn
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Conversation, Dialogue, Message, ReplyDetails
from shopclerk.models.errors import ShopclerkError
from shopclerk.models.intent import Intent, Route, Topic
from shopclerk.models.knowledge import Passage
from shopclerk.models.profiles import Profile
from shopclerk.settings import Settings
from shopclerk.tools import AGENT_TOOLS
from shopclerk.tools.definition import Call
from shopclerk.tools.knowledge import Passages
from shopclerk.wiring import build_application

WEDNESDAY = datetime(2026, 3, 18, 12, tzinfo=UTC)
TOOLS = {tool.name: tool for tool in AGENT_TOOLS}


class Talk:
    """A turn of Alex's in the demo shop, up to the model's reply."""

    def __init__(self, services, message, language):
        self.turn = Turn(
            call=Call(services, Caller.customer("U10086"), language),
            text=ParsedMessage(message, language),
            address=None,
            route=Route(topic=Topic.UNCLEAR, confidence=0),
            dialogue=Dialogue(),
            last_proposal=None,
            profile=Profile(),
            conversation=Conversation(
                id="talk", owner="", started_at=services.clock(), updated_at=services.clock()
            ),
            history=[],
            listener=None,
        )

    def using(self, tool, **arguments):
        with suppress(ShopclerkError):
            self.turn.use(TOOLS[tool], arguments)
        return self

    def about(self, order_id):
        return self.using("query_order_status", order_id=order_id)

    def reading(self, text):
        passage = Passage(source="policy.md", title="Policy", text=text, score=1)
        self.turn.note("search_knowledge_base", {}, Passages(passages=(passage,)))
        return self

    def answered(self, text, mode):
        """Makes what has been done so far into the turn before."""
        turn = self.turn
        workings = ReplyDetails(intent=Intent.UNCLEAR, mode=mode, used_tools=tuple(turn.steps))
        turn.history.append(
            Message(id=1, role="assistant", text=text, created_at=WEDNESDAY, workings=workings)
        )
        turn.steps, turn.results = [], []
        return self

    def problem(self, reply):
        objection = check_by_code(self.turn, reply)
        return objection and objection.reason


@pytest.fixture(scope="module")
def services(tmp_path_factory, models):
    settings = Settings(home=tmp_path_factory.mktemp("home"))
    application = build_application(settings, demo=True, clock=lambda: WEDNESDAY, models=models)
    yield application.services
    application.database.close()


@pytest.fixture(scope="module")
def talk(services):
    return lambda message="Hello", language="en": Talk(services, message, language)
