import pytest

from tests.support.scripted_model import call
from tests.support.small_shop import item, order, paid, refunded


def request_after(chat, *messages):
    for message in messages:
        answer = chat.say(message)
    assert answer["pending_action"], answer["reply"]
    return answer["pending_action"]["request"]


@pytest.mark.parametrize(
    "yes",
    ["yes", "Yes please!", "ok, go ahead", "yes, cancel it", "是的", "Ja, bitte.", "oui merci"],
)
def test_plain_yes_confirms(demo, yes):
    chat = demo.chat()
    chat.say("Cancel my last order")

    chat.say(yes)

    assert demo.order("45298")["status"] == "cancelled"


def test_anything_more_than_a_yes_confirms_nothing(demo):
    for hedged in (
        "Yes, but only if it's free",
        "yes?",
        "yes no",
        "thanks",
        "not yes",
        "好的，但是等一下",
        "cancel it",
    ):
        chat = demo.chat()
        chat.say("Cancel order 45298")

        chat.say(hedged)

        assert demo.order("45298")["status"] == "pending", hedged


@pytest.mark.parametrize("no", ["no", "No thanks", "never mind", "don't cancel it", "算了"])
def test_no_declines_and_a_later_yes_does_nothing(demo, no):
    chat = demo.chat()
    action_id = chat.say("Cancel order 45298")["pending_action"]["action_id"]

    chat.say(no)
    chat.say("yes")

    assert chat.get(f"/api/actions/{action_id}").json()["status"] == "declined"


def test_yes_in_another_conversation_confirms_nothing(demo):
    demo.chat().say("Cancel order 45298")

    demo.chat().say("yes")

    assert demo.order("45298")["status"] == "pending"


def test_yes_that_does_not_follow_the_preview_brings_it_back(model, start_with_model):
    model.will(call("cancel_order", order_id="45298"), "We pay for faulty items.")
    shop = start_with_model(shortcuts=True)
    chat = shop.chat()
    summary = chat.say("Cancel order 45298")["pending_action"]["summary"]
    chat.say("Who pays for return shipping?")

    assert summary in chat.say("yes")["reply"]
    assert shop.order("45298")["status"] == "pending"


def test_retried_yes_gets_the_same_outcome(demo):
    chat = demo.chat()
    chat.say("Cancel order 45298")

    assert chat.say("yes")["reply"] == chat.say("yes")["reply"]


def test_yes_to_a_preview_that_is_no_longer_true_asks_again(open_shop, start):
    shop = open_shop(order("pending"))
    chat = start(demo=False).chat("ann")
    chat.say("Cancel my order")
    shop.push(order("pending", payments=[paid(100), refunded(10)]))

    assert "$90.00" in chat.say("yes")["reply"]
    assert shop.order().status == "pending"
    assert "is cancelled" in chat.say("yes")["reply"]


def test_side_question_is_answered_and_the_task_resumes(demo):
    chat = demo.chat()
    chat.say("I want to change the address of order 45298")

    aside = chat.say("How long is the warranty?")

    assert ("12 months" in aside["reply"], aside["form"]) == (True, "address")
    assert request_after(chat, "77 Pine Ave, Denver, CO 80203")["address"]["city"] == "Denver"


def test_order_is_asked_for_when_several_fit_and_can_be_corrected(open_shop, start):
    open_shop(order("pending", [item("lamp-white")]), order("pending", [item("desk-oak")], id="A2"))
    chat = start(demo=False).chat("ann")

    assert len(chat.say("I want to cancel my order")["choices"]) == 2
    assert request_after(chat, "the desk")["order_id"] == "A2"
    assert request_after(chat, "no, the other one")["order_id"] == "A1"


@pytest.mark.parametrize(
    ("messages", "variant_ids"),
    [
        (["I want to return the t-shirt"], ["tshirt-blue-m"]),
        (["I want to return one mug and the shirt"], ["tshirt-blue-m", "mug-green"]),
        (["I want to return the mugs", "2"], ["mug-green"] * 2),
        (["I want to return the mugs", "1", "actually both"], ["mug-green"] * 2),
        (["I want to return order 45107", "Cotton T-Shirt"], ["tshirt-blue-m"]),
        (["I want to return order 45107", "everything"], []),
        (["I want to return two mugs", "no, the shirt instead"], ["tshirt-blue-m"]),
        (
            ["I want to return two mugs", "the shirt too"],
            ["tshirt-blue-m", "mug-green", "mug-green"],
        ),
        (["I want to return the t-shirt, the mugs are fine"], ["tshirt-blue-m"]),
        (
            ["I want to return both mugs and the shirt", "no wait, keep the shirt"],
            ["mug-green"] * 2,
        ),
        (["I want to return the shirt", "and one mug"], ["tshirt-blue-m", "mug-green"]),
        (["I want to return the coffee", "ok just the shirt"], ["tshirt-blue-m"]),
        (["I want to return the mug, I got it 2 weeks ago", "1"], ["mug-green"]),
        (["Ich möchte eine Tasse zurückgeben"], ["mug-green"]),
    ],
)
def test_items_and_quantities_are_gathered(demo, messages, variant_ids):
    assert request_after(demo.chat(), *messages)["variant_ids"] == variant_ids


def test_refund_can_be_redirected_to_the_gift_card(demo):
    request = request_after(demo.chat(), "I want to return the t-shirt", "to my gift card")

    assert request["payment_method_id"] == "gift_7031"


@pytest.mark.parametrize(
    ("user", "messages", "kind", "variant"),
    [
        ("U10086", ["Exchange the t-shirt for a large"], "exchange_items", "tshirt-blue-l"),
        (
            "U10086",
            ["Exchange the t-shirt for size S", "make it white"],
            "exchange_items",
            "tshirt-white-s",
        ),
        ("U10086", ["Exchange the t-shirt", "1"], "exchange_items", "tshirt-white-s"),
        (
            "U10086",
            ["Can you change my lamp to the black one?"],
            "change_order_items",
            "lamp-black",
        ),
        (
            "U10086",
            ["It's too small, I'd like to exchange the t-shirt"],
            "exchange_items",
            "tshirt-blue-l",
        ),
        (
            "U10086",
            ["Exchange the t-shirt for a large", "in white", "ok then small white"],
            "exchange_items",
            "tshirt-white-s",
        ),
        (
            "U10047",
            ["Ich möchte die Jacke umtauschen", "eine Nummer kleiner"],
            "exchange_items",
            "jacket-green-m",
        ),
        ("U10023", ["帮我取消45260", "鞋子换成42码"], "change_order_items", "shoes-42"),
        (
            "U10047",
            ["Ich möchte die Jacke in gelb umtauschen"],
            "exchange_items",
            "jacket-yellow-l",
        ),
    ],
)
def test_variant_is_gathered_and_keeps_what_is_not_mentioned(demo, user, messages, kind, variant):
    request = request_after(demo.chat(user), *messages)

    assert (request["kind"], request["swaps"][0]["to_variant_id"]) == (kind, variant)


@pytest.mark.parametrize(
    ("has", "fit", "gets"),
    [("M", "too big", "S"), ("XL", "too small", "2XL"), ("2XL", "too big", "XL")],
)
def test_next_size_knows_where_2xl_stands(open_shop, start, has, fit, gets):
    sizes = ("S", "M", "XL", "2XL", "3XL")
    variants = [{"id": f"coat-{s}", "options": {"size": s}, "price": "9.00"} for s in sizes]
    open_shop().push(
        order("delivered", [item(f"coat-{has}", price="9.00")]),
        products=[{"id": "coat", "name": "Coat", "variants": variants}],
    )

    chat = start(demo=False).chat("ann")
    request = request_after(chat, f"It's {fit}, I'd like to exchange the coat")

    assert request["swaps"][0]["to_variant_id"] == f"coat-{gets}"


def test_item_that_left_the_order_meanwhile_is_asked_for_again(open_shop, start):
    shop = open_shop(order("delivered", [item("shirt-s", 2), item("lamp-white"), item("desk-oak")]))
    chat = start(demo=False).chat("ann")
    chat.say("I want to return some of the shirts")
    shop.do("request_refund", variant_ids=["shirt-s", "shirt-s"])

    assert chat.say("1")["choices"] == ["Everything", "Lamp", "Desk"]


def test_address_form_is_taken_as_it_is(demo):
    chat = demo.chat()
    chat.say("I need to change the delivery address")
    address = {"line1": "Rose Cottage", "city": "Yes", "postal_code": "45231", "country": "UK"}

    chat.say("Rose Cottage, Yes, 45231", address=address)
    chat.say("yes")

    assert demo.order("45298")["address"] == address


def test_payment_method_is_offered_as_choices(demo):
    chat = demo.chat()

    choices = chat.say("I want to change the payment method of order 45298")["choices"]

    assert request_after(chat, choices[0])["payment_method_id"] == "paypal_alex"


def test_refusal_comes_before_any_details_are_asked_for(demo):
    answer = demo.chat().say("Change the address of order 45231")

    assert (answer["form"], answer["pending_action"]) == (None, None)
    assert "its status is: shipped. You can ask for a return" in answer["reply"]


def test_new_request_replaces_the_one_in_progress(demo):
    request = request_after(
        demo.chat(), "Change the address of order 45298", "Actually, just cancel the order"
    )

    assert (request["kind"], request["order_id"]) == ("cancel_order", "45298")


def test_wish_for_an_item_outside_the_catalogue_goes_to_staff(open_shop, start):
    open_shop(order("delivered", [{"name": "Hat", "price": "9.00", "quantity": 1}]))
    chat = start(demo=False).chat("ann")
    chat.say("I'd like to exchange the hat")

    answer = chat.say("a size bigger")

    assert ("ticket" in answer["reply"], answer["pending_action"]) == (True, None)


def test_ok_after_a_mere_question_cancels_nothing(demo):
    chat = demo.chat()
    chat.say("Can I still cancel 45298?")

    assert chat.say("ok thanks")["pending_action"]
    assert demo.order("45298")["status"] == "pending"


def test_question_whether_it_was_cancelled_gets_the_status(demo):
    answer = demo.chat().say("Did you cancel order 45298 already?")

    assert (answer["intent"], answer["pending_action"]) == ("order_status", None)


@pytest.mark.parametrize(
    "wish",
    [
        "Cancel just the t-shirt from 45289, keep the shoes",
        "Please change order 45289: remove the shoes",
    ],
)
def test_taking_out_one_item_is_not_turned_into_another_change(demo, wish):
    answer = demo.chat("U10023").say(wish)

    assert answer["pending_action"] is None
    assert "Talk to a person" in answer["choices"]


def test_each_item_takes_the_options_of_its_own_clause(demo):
    request = request_after(demo.chat(), "Exchange both mugs for white and the shirt for size L")

    assert sorted(swap["to_variant_id"] for swap in request["swaps"]) == [
        "mug-white",
        "mug-white",
        "tshirt-blue-l",
    ]


def test_address_can_come_in_pieces(demo):
    pieces = ("Change the address of order 45298", "12 Main Street", "Boston", "02101")

    address = request_after(demo.chat(), *pieces)["address"]

    assert address == {
        "line1": "12 Main Street",
        "city": "Boston",
        "postal_code": "02101",
        "country": "USA",
    }


@pytest.mark.parametrize(
    ("messages", "kind"),
    [
        (
            ["Don't cancel my order, just change the payment method to PayPal"],
            "change_order_payment",
        ),
        (["I want to return the t-shirt", "no I want to exchange it for size L"], "exchange_items"),
    ],
)
def test_request_after_a_no_is_heard(demo, messages, kind):
    assert request_after(demo.chat(), *messages)["kind"] == kind


def test_changing_ones_mind_does_not_seem_to_undo_a_confirmed_return(demo):
    chat = demo.chat()
    chat.say("I want to return the t-shirt")
    chat.say("yes")

    assert "still stands" in chat.say("never mind, I'll keep it")["reply"]
