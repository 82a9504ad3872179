import pytest

from shopclerk.agent.analyst.session import SessionState
from shopclerk.models.caller import Caller, Role
from shopclerk.models.errors import Forbidden, NotFound
from tests.support.questioning import DANA, result_of, table_of, write_csv


def test_a_session_goes_on_after_a_restart(open_helpdesk):
    open_helpdesk().ask("How many high priority refund requests are there?")
    restarted = open_helpdesk()

    finding = restarted.ask("what about cancellations?")

    assert result_of(finding).startswith("4 of 20")
    assert "Priority = high and intent = cancel_order" in finding.text
    assert restarted.ask("And the total of the last two?").text.startswith("Together, 9:")


def test_a_follow_up_never_builds_on_the_question_before_a_declined_one(shared):
    asked = ("How many refunds?", "How many overdue lost parcels?", "What about German?")

    assert shared.ask(*asked, session="declined").steps == ()


@pytest.mark.parametrize(
    ("then", "result"),
    [("What about high priority?", "5 of 8"), ("And in January 2025?", "1 of 2")],
)
def test_a_follow_up_to_a_share_keeps_its_whole(shared, then, result):
    finding = shared.ask("What share of refunds is low priority?", then, session=then)

    assert result_of(finding).startswith(result)


def test_a_plan_that_another_version_stored_is_dropped_and_the_session_opens():
    march = {"column": "created", "test": "in month", "values": ["March"]}
    stored = {"chosen": "help", "last": {"action": "count", "conditions": [march]}}

    assert SessionState.model_validate(stored) == SessionState(chosen="help")


def test_more_examples_are_other_examples(helpdesk):
    first = table_of(helpdesk.ask("Show me 3 examples of shipping questions"))
    second = table_of(helpdesk.ask("Show me 3 more"))

    assert len({row[0] for row in first + second}) == 6
    assert result_of(helpdesk.ask("more")) == "There are no more."


def test_a_topic_with_no_label_is_found_by_meaning(helpdesk):
    finding = helpdesk.ask("Find tickets about software crashing")

    assert finding.route == "open-ended"
    assert "app crashes" in str(table_of(finding)[0])


def test_a_search_makes_do_with_keywords_until_the_index_is_built(helpdesk, tmp_path):
    rows = [["text"], ["The software crashed"], *([f"Lost parcel {n}"] for n in range(110))]
    helpdesk.add(write_csv(tmp_path / "long.csv", rows))

    finding = helpdesk.ask("Find tickets about software crashing")

    assert finding.text.startswith("Still indexing help")
    assert table_of(finding) == [["The software crashed"]]
    helpdesk.index()


def test_a_suggestion_is_refined_and_runs_only_after_a_yes(helpdesk):
    helpdesk.ask("How many refunds are there?")

    offered = helpdesk.ask("What should I query next?")
    refined = helpdesk.ask("I'd rather see 2 examples")
    narrowed = helpdesk.ask("Yes, but only low priority")
    ran = helpdesk.ask("yes please")

    assert "category is “REFUND”, by intent" in offered.text
    assert "Show 2 examples from the records where category is “REFUND”" in refined.text
    assert offered.steps == refined.steps == narrowed.steps == ()
    assert "category = REFUND and Priority = low" in ran.text
    assert len(table_of(ran)) == 2


@pytest.mark.parametrize("instead", ["no", "How many tickets are there?", "Tell me a joke"])
def test_a_yes_runs_nothing_once_the_talk_has_moved_on(helpdesk, instead):
    finding = helpdesk.ask("What should I query next?", instead, "yes")

    assert (finding.steps, "no suggestion" in finding.text) == ((), True)


def test_interests_outlast_the_session_steer_suggestions_and_can_be_forgotten(helpdesk):
    helpdesk.ask("My name is Dana. How many lost parcels are there?", "I'm interested in the app")

    recalled = helpdesk.ask("What do you remember about me?", session="next").text
    suggested = helpdesk.ask("What should I query next?", session="next").text
    left = helpdesk.ask("Forget the app", "What do you know about me?", session="next").text

    assert "Name: Dana" in recalled
    assert "Interests: app, lost_parcel" in recalled
    assert "category is “APP”" in suggested
    assert "Interests: lost_parcel" in left
    other = helpdesk.ask("What do you remember about me?", caller=Caller.analyst("sam"))
    assert "nothing about you" in other.text


@pytest.mark.parametrize(
    ("message", "left"),
    [
        ("Forget my interest in drones", ["Dana", "app"]),
        ("Forget everything about drones", ["Dana", "app"]),
        ("Find all customers who forget their password", ["Dana", "app"]),
        ("Show me app tickets from people who forget their password", ["Dana", "app"]),
        ("Customers forget their app password", ["Dana", "app"]),
        ("Vergiss alles über Drohnen", ["Dana", "app"]),
        ("Forget my interest in app tickets", ["Dana"]),
        ("Forget my interests", ["Dana"]),
        ("Forget my name", ["app"]),
        ("Forget what you know about me", []),
        ("Forget everything", []),
        ("Delete what you know", []),
        ("Clear my profile", []),
        ("Vergiss alles", []),
        ("Oublie tout", []),
        ("忘掉关于我的一切", []),
    ],
)
def test_only_what_is_asked_for_is_forgotten(shared, message, left):
    user = Caller.analyst(message)

    shared.ask("My name is Dana. I'm interested in the app.", message, caller=user)

    facts = shared.application.services.profiles.stated(user).facts
    kept = {fact.value.casefold() for fact in facts}
    assert [value for value in ("Dana", "app") if value.casefold() in kept] == left


def test_no_customer_or_shop_reaches_an_analysts_session_or_profile(helpdesk):
    services = helpdesk.application.services
    helpdesk.ask("My name is Dana")
    talk = services.conversations.start(DANA, "talk")
    key = Caller(role=Role.SHOP, name="shop:backend")

    for caller in (Caller.customer(DANA.owner), services.customers.speak_for(key, DANA.owner)):
        assert services.profiles.get(caller).facts == ()
        services.profiles.erase(caller)
        with pytest.raises(NotFound):
            services.conversations.get(caller, talk.id)
        with pytest.raises(Forbidden):
            helpdesk.ask("How many tickets are there?", caller=caller)
    assert [fact.value for fact in services.profiles.stated(DANA).facts] == ["Dana"]


def test_a_data_set_that_a_question_names_holds_for_the_session(helpdesk):
    assert "Data set: live" in helpdesk.ask("How many records are in the live data set?").text
    assert result_of(helpdesk.ask("How many tickets are there?")) == "0 in all."
    assert "help, which has 20 records" in helpdesk.ask("use help").text
