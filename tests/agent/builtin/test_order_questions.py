from tests.agent.builtin.conftest import line
from tests.support.small_shop import order


def test_thing_that_is_asked_about_an_order_is_what_is_answered(shopper):
    for question, answer in {
        "How much did I pay for 7001?": "You paid $55.00 for order 7001.",
        "What address is 7001 going to?": "The delivery address of order 7001 is 1 Old Road",
        "What size is the coat in my order?": "Stormline (green, M)",
        "Which card did I pay 7002 with?": "Order 7002 was paid with your credit card.",
        "Welche Farbe hat die Mütze in meiner Bestellung?": "Nook (grey)",
        "Combien ai-je payé pour la commande 7001 ?": "55,00",
        "订单7001寄到哪个地址？": "1 Old Road",
    }.items():
        assert answer in shopper.ask(question).reply, question


def test_refund_is_that_of_the_items_asked_about_at_each_stage(shopper):
    assert "$14.00" in shopper.ask("How much would I get back if I returned the tote?").reply

    for step in ("Return the coat", "yes"):
        reply = shopper.say(step, "How much will I get back?").reply

        assert "$116.00" in reply.split("\n\n")[0]


def test_question_about_a_product_gets_its_description_or_an_offer_of_staff(shopper):
    assert "Wash it cold." in shopper.ask("How do I wash the coat?").reply
    assert shopper.ask("Is the tote waterproof?").choices == ("Talk to a person",)


def test_parcel_with_part_of_an_order_says_what_has_yet_to_ship(shopper):
    parcel = {
        "tracking_number": "P1",
        "tracking_url": "https://carrier.example/P1",
        "items": [{"variant_id": "cup", "quantity": 1}],
    }
    items = [line("cup", 3), line("glow")]
    shopper.shop.push(order("shipped", items, id="7004", shipments=[parcel]))

    reply = shopper.ask("Has 7004 shipped?").reply

    assert "Not shipped yet: 2 × Morning Tumbler and Glow 3." in reply
    assert reply.endswith("https://carrier.example/P1")


def test_link_that_is_no_web_address_is_left_out(shopper):
    parcel = {"tracking_number": "P1", "tracking_url": "javascript:alert(1)"}
    shopper.shop.push(order("shipped", [line("glow")], id="7004", shipments=[parcel]))

    reply = shopper.ask("Where is 7004?").reply

    assert ("P1" in reply, "javascript" in reply) == (True, False)


def test_question_may_point_back_to_what_it_asks_for(shopper):
    assert (
        "$55.00" in shopper.ask("I can't find the total of 7001 anywhere, can you tell me?").reply
    )


def test_how_much_of_something_else_is_not_answered_with_prices(shopper):
    assert "$40.00" not in shopper.ask("How much light does the Glow 3 give?").reply
    assert "$40.00" in shopper.ask("How much is the Glow 3?").reply


def test_compliment_is_not_declined(shopper):
    answer = shopper.ask("Just wanted to say that my hallway looks gorgeous now. Thank you!")

    assert answer.intent == "small_talk"


def test_remark_about_something_else_does_not_hide_a_question_about_an_order(shopper):
    for remark in ("My password is Kite_sail", "I signed up for your newsletter"):
        assert "has been delivered" in shopper.ask(f"{remark}, where is order 7002?").reply, remark
