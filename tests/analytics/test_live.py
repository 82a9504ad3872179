import asyncio

import pytest

from shopclerk.models.caller import Caller
from shopclerk.models.conversations import IncomingMessage
from shopclerk.models.errors import BadInput
from tests.support.questioning import DANA, Questioning

ANN, STAFF = Caller.customer("ann"), Caller.admin("mia")
WORD = "zebrawood"


def chat(shop, text, caller=ANN):
    talk = shop.application.services.conversations.start(caller)
    asyncio.run(shop.application.agent.respond(caller, talk.id, IncomingMessage(message=text)))
    return talk.id


def files_holding(shop, word):
    files = (file for file in shop.application.home.rglob("*") if file.is_file())
    return [file.name for file in files if word.encode() in file.read_bytes()]


def test_live_follows_the_shop_and_holds_no_address_note_or_analysts_talk(open_shop, database_url):
    shop = Questioning(open_shop(database_url=database_url).application)
    assert shop.use("count_records").total == 0

    talk = chat(shop, "I want to talk to a person, write to ann@home.example")
    shop.application.services.conversations.start(DANA)
    shop.application.services.inbox.add_note(STAFF, talk, "Only for staff")
    shop.ask("How many records are there?")

    assert shop.rows("SELECT kind, intent, outcome, hand_off_cause, status FROM tickets") == [
        ["conversation", "human", "handed_off", "asked", None],
        ["ticket", None, None, None, "open"],
    ]
    everything = str(shop.rows("FROM tickets"))
    assert "write to [e-mail]" in everything
    assert "home.example" not in everything
    assert "Only for staff" not in everything


def test_no_tool_counts_a_conversation_and_its_ticket_together(open_shop):
    shop = Questioning(open_shop().application)
    chat(shop, "I want to talk to a person")
    chat(shop, "Where is my order?")

    counting = ("count_records", "filter_records", "summarize_category")
    for tool in (*counting, "list_categories", "list_intents"):
        results = (shop.use(tool), shop.use(tool, kind="ticket"))
        assert [(each.kind, each.total) for each in results] == [("conversation", 2), ("ticket", 1)]
    with pytest.raises(BadInput, match="no category 'delivery' in the tickets of live"):
        shop.use("count_records", category="delivery", kind="ticket")

    shop.add()
    assert shop.use("count_records", kind="ticket").kind is None


def test_a_fresh_copy_is_kept_until_it_is_a_minute_old(shop, clock):
    def version():
        return shop.application.services.datasets.open(DANA).dataset.version

    first = version()
    assert version() == first
    clock.advance(seconds=61)
    assert version() != first


def test_an_erasure_in_another_process_leaves_the_text_in_no_file(shop, open_shop):
    chat(shop, f"Do you sell {WORD} tables?")
    assert shop.rows(f"SELECT count(*) FROM tickets WHERE message LIKE '%{WORD}%'") == [[1]]
    assert WORD in str(shop.ask("Find conversations about selling tables").steps)
    assert "audit.jsonl" in files_holding(shop, WORD)

    open_shop().services.privacy.erase(ANN)

    assert files_holding(shop, WORD) == []
    assert not list(shop.application.home.rglob("*.vectors"))
    assert shop.use("search_tickets", query=f"{WORD} tables").passages == ()


@pytest.mark.parametrize("by", ["deleting", "retention"])
def test_a_removed_conversation_leaves_the_copy_and_the_answers_that_quoted_it(shop, clock, by):
    conversations = shop.application.services.conversations
    talk = chat(shop, f"Do you sell {WORD} tables?")
    clock.advance(days=10)
    shop.ask("How many conversations are there?", "Show me examples")

    conversations.delete(ANN, talk) if by == "deleting" else conversations.remove_idle(5)

    assert not (shop.application.home / "datasets" / "live").exists()
    _, count, _, examples = conversations.messages(DANA, conversations.start(DANA, "talk").id, 9)
    assert "1 in all" in count.text
    assert (examples.workings, "Ask again" in examples.text) == (None, True)
