"""Questions about the demo shop's own records. SQL gives each truth."""

import pytest

from shopclerk.settings import Settings
from shopclerk.wiring import build_application
from tests.support.questioning import Questioning, result_of, table_of

CHATS, TICKETS = "kind = 'conversation'", "kind = 'ticket'"


@pytest.fixture(scope="module")
def live(tmp_path_factory, models):
    settings = Settings(home=tmp_path_factory.mktemp("live") / "home")
    shop = Questioning(build_application(settings, demo=True, models=models))
    yield shop
    shop.application.services.dataset_search.close()
    shop.application.database.close()


def count(live, where, what="*"):
    return live.rows(f"SELECT count({what}) FROM tickets WHERE {where}")[0][0]


@pytest.mark.parametrize(
    ("question", "whole", "part"),
    [
        ("How many tickets are unresolved?", TICKETS, "status != 'resolved'"),
        ("How many conversations were not solved?", CHATS, "outcome IS DISTINCT FROM 'solved'"),
        ("How many are urgent?", TICKETS, "priority = 'urgent'"),
        ("What share is about delivery?", CHATS, "category = 'delivery'"),
        (
            "What percentage of rated conversations got a thumbs up?",
            "rating != ''",
            "rating = 'up'",
        ),
        ("What is the thumbs up rate?", "rating != ''", "rating = 'up'"),
        ("How many chats were handed over to a person?", CHATS, "outcome = 'handed_off'"),
        ("Combien de tickets ne sont pas résolus ?", TICKETS, "status != 'resolved'"),
    ],
)
def test_a_count_is_of_one_kind_of_record(live, question, whole, part):
    wanted = f"{count(live, f'{whole} AND {part}')} of {count(live, whole)} "

    assert result_of(live.ask(question, session=question)).startswith(wanted)


def test_a_count_that_names_no_kind_gives_each_by_itself(live):
    finding = live.ask("How many records are about delivery?", session="both")

    counts = [count(live, f"{kind} AND category = 'delivery'") for kind in (CHATS, TICKETS)]
    assert table_of(finding) == [["conversation", counts[0]], ["ticket", counts[1]]]


def test_earlier_counts_of_the_two_kinds_are_not_added(live):
    asked = ("How many tickets?", "How many conversations?", "And the total of the last two?")

    assert str(count(live, "true")) not in live.ask(*asked, session="sum").text


def test_a_customer_who_wrote_twice_counts_once(live):
    where = f"{CHATS} AND category = 'returns'"
    people, conversations = count(live, where, "DISTINCT customer"), count(live, where)

    result = result_of(live.ask("How many people asked about returns?", session="people"))

    assert people < conversations
    assert result == f"{people} different customers, in {conversations} conversations."


@pytest.mark.parametrize(
    "question",
    [
        "How many orders did we get last week?",
        "How many refunds were there?",
        "How many tickets does Tom still have?",
        "How many conversations were handled by a human?",
        "How many customers wrote several tickets?",
        "How many messages did we get?",
        "How many customers have an account?",
        "How many customers did not ask about returns?",
        "How many conversations were unsolved?",
        "How many conversations have high priority?",
        "How many conversations have a ticket?",
        "How many tickets were resolved last week?",
    ],
)
def test_what_the_records_cannot_tell_is_declined_with_questions_that_work(live, question):
    finding = live.ask(question, session=question)

    offers = [line[2:] for line in finding.text.splitlines() if line.startswith("- ")]
    assert finding.steps == ()
    assert offers
    for offer in offers:
        assert [step.failed for step in live.ask(offer, session=question).steps][:1] == [False]
