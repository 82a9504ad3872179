from tests.support.scripted_model import call
from tests.support.small_shop import order

OLD = "which is 3 days old"


def test_reply_from_old_data_says_so_and_a_preview_stays_last(open_shop, start, clock):
    open_shop(order("pending"))
    chat = start(demo=False).chat("ann")
    assert "may have changed" not in chat.say("Where is order #A1?")["reply"]

    clock.advance(days=3)
    status, preview = chat.say("Where is order #A1?"), chat.say("Cancel order #A1")

    assert OLD in status["reply"]
    assert OLD in preview["reply"]
    assert preview["reply"].endswith("yes or no.")


def test_models_reply_from_old_data_says_so_too(open_shop, start_with_model, model, clock):
    open_shop(order("pending"))
    clock.advance(days=3)
    model.will(call("query_order_status", order_id="A1"), "It has not left yet.")

    answer = start_with_model(demo=False).chat("ann").say("Where is order #A1?")

    assert (answer["mode"], OLD in answer["reply"]) == ("model", True)
