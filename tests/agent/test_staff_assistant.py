import json

import pytest

from tests.support.hand_offs import PERSON, Staff
from tests.support.scripted_model import Say
from tests.support.serving import eventually


def test_draft_with_no_model_tells_the_order_in_the_customers_language(demo):
    chat, staff = demo.chat("U10047"), Staff(demo)
    chat.say("Wo bleibt meine Bestellung 45188?")
    chat.say("Ich möchte mit einem Mitarbeiter sprechen")
    before = chat.messages()

    draft = staff.do("draft", chat)["text"]

    assert draft.startswith("Guten Tag Jonas Weber")
    assert "45188" in draft
    assert chat.messages() == before


def test_draft_quotes_the_policy_that_was_asked_about_and_proposes_nothing(demo):
    chat, staff = demo.chat(), Staff(demo)
    passage = chat.say("Who bears the return shipping cost?")["sources"][0]["text"]
    assert passage in staff.do("draft", chat)["text"]

    proposal = chat.say("Cancel order 45298")["pending_action"]
    staff.do("draft", chat)

    assert chat.get(f"/api/actions/{proposal['action_id']}").json()["status"] == "proposed"


@pytest.mark.parametrize(
    ("written", "is_used"),
    [("Order 45231 has shipped.", True), ("I have refunded $999.00 to you.", False)],
)
def test_models_draft_is_used_only_when_the_record_backs_it(
    start_with_model, model, written, is_used
):
    shop = start_with_model(shortcuts=True)
    chat, staff = shop.chat(), Staff(shop)
    chat.say("Where is order 45231?")
    chat.say(PERSON)
    eventually(lambda: staff.thread(chat)["hand_off"]["briefing"])
    model.json_replies.append(Say(json.dumps({"reply": written})))

    draft = staff.do("draft", chat)["text"]

    assert (draft == written) is is_used
    assert "45231" in draft
