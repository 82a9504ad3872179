import pytest

from tests.support.shops import tools_used
from tests.support.small_shop import order


@pytest.mark.parametrize(
    ("message", "tool", "words"),
    [
        ("Where is order 45231?", "query_order_status", "ZX991245US"),
        ("status of #ord-20240623-001 please", "query_order_status", "SF1234567890"),
        ("Track SF1234567890", "query_logistics", "Out for delivery"),
        ("ZX991245US", "query_logistics", "FedEx"),
        ("查一下订单45231到哪了", "query_order_status", "已发货"),
        ("Wo ist meine Bestellung 45231?", "query_order_status", "wurde versandt"),
        ("Où est ma commande 45231 ?", "query_order_status", "a été expédiée"),
        ("When will my headphones arrive?", "query_order_status", "45231"),
        ("Where is my last order?", "query_order_status", "45298"),
        ("Show me my orders", "list_orders", "44702"),
        ("How is my complaint going?", "query_complaint", "sent the switch"),
        ("Has my refund been paid?", "query_order_status", "$59.00"),
        ("Can I still return order 45107?", "check_refund_eligibility", "$51.48"),
        ("How much is the rain jacket?", "get_product", "$128.00"),
        ("What address do you have on file for me?", "get_customer_details", "418 Alder Street"),
        ("退货运费由谁承担？", "search_knowledge_base", "来源：退货 › 退货运费由谁承担"),
    ],
)
def test_question_is_answered_from_a_tool(demo, message, tool, words):
    answer = demo.chat().say(message)

    assert tool in tools_used(answer)
    assert words in answer["reply"]


@pytest.mark.parametrize("choice", ["45231", "2", "the second one", "the headphones"])
def test_missing_order_is_asked_for(demo, choice):
    chat = demo.chat()

    assert len(chat.say("Where is my order?")["choices"]) == 3
    answer = chat.say(choice)
    assert (answer["intent"], "ZX991245US" in answer["reply"]) == ("order_status", True)


def test_follow_up_is_about_the_order_under_discussion(demo):
    chat = demo.chat()
    chat.say("Where is order 45231?")
    chat.say("Who pays for return shipping?")

    assert "The carrier is FedEx" in chat.say("which carrier is delivering it?")["reply"]


def test_unknown_order_is_not_found_and_is_not_replaced_by_a_known_one(demo):
    chat = demo.chat()
    chat.say("Where is order 45231?")

    assert chat.say("Where is order 99999?")["reply"].startswith("Order 99999 was not found")
    assert chat.say("Where is order 99999?")["reply"].startswith("Order 99999 was not found")
    assert "Desk Lamp" in chat.say("sorry, 45298")["reply"]


@pytest.mark.parametrize(
    "message", ["My order from 2026-12-01 hasn't come", "I paid $1200 and 25 days later, no parcel"]
)
def test_dates_and_amounts_are_not_taken_for_order_numbers(demo, message):
    assert "not found" not in demo.chat().say(message)["reply"]


def test_late_parcel_is_called_late(demo):
    assert "it is late" in demo.chat("U10047").say("Where is order 45188?")["reply"]


def test_language_carries_over_a_message_that_shows_none(demo):
    chat = demo.chat()
    chat.say("Wo ist meine Bestellung?")

    assert "wurde versandt" in chat.say("45231")["reply"]


def test_off_topic_question_is_declined(demo):
    answer = demo.chat().say("What will the weather be like tomorrow?")

    assert (answer["intent"], answer["used_tools"]) == ("out_of_scope", [])


def test_question_that_the_documents_answer_is_in_scope_whatever_its_subject(demo):
    guide = "# Houseplants\n\n## How often to water a cactus\n\nWater a cactus every three weeks."
    demo.application.services.knowledge.add("plants.md", guide)

    assert "every three weeks" in demo.chat().say("How often should I water a cactus?")["reply"]


def test_question_that_the_documents_do_not_answer_offers_a_person(start):
    answer = start(demo=False).chat().say("What is your return policy?")

    assert (answer["sources"], answer["choices"]) == ([], ["Talk to a person"])


def test_doubt_brings_choices_and_then_a_person(demo):
    chat = demo.chat()

    first, second = chat.say("???"), chat.say("...")

    assert (first["intent"], len(first["choices"]) > 1) == ("unclear", True)
    assert (tools_used(second), second["escalated"]) == (["transfer_to_human"], True)


def test_complaint_opens_one_ticket_on_its_order(demo):
    chat = demo.chat()
    assert "What happened?" in chat.say("I want to file a complaint")["reply"]

    first = chat.say("The mug has a crack in it")["used_tools"][-1]["result"]
    second = chat.say("I want to complain again, the mug arrived broken")["used_tools"][-1][
        "result"
    ]

    assert (first["order_id"], second["id"], len(second["timeline"])) == ("45107", first["id"], 2)


def test_guests_complaint_is_not_answered_at_the_shops_own_address(demo):
    chat = demo.chat(None)

    asked = chat.say("I want to complain: the mug that help@juniper-pine.example sent is cracked")
    ticket = chat.say("kim@example.org")["used_tools"][-1]["result"]

    assert (asked["used_tools"], ticket["email"]) == ([], "kim@example.org")


def test_long_link_is_not_taken_for_an_order_number(demo):
    link = f"https://carrier.example/track?token={'a1b2' * 40}"

    assert demo.chat().say(f"Where is my order? The page {link} shows nothing")["choices"]


def test_overlong_e_mail_address_does_not_stop_a_call_for_staff(demo):
    assert demo.chat().say(f"I want to talk to a human. {'a' * 250}@example.org")["escalated"]


def test_two_requests_in_one_line_are_both_served_and_the_change_comes_last(demo):
    answer = demo.chat().say("Please cancel order 45298 and where is order 45231?")

    assert answer["reply"].startswith("Order 45231")
    assert answer["pending_action"]["summary"] in answer["reply"]
    assert answer["pending_action"]["order_id"] == "45298"


def test_products_that_share_a_name_are_all_offered(open_shop, start):
    teapots = [
        {"id": id_, "name": name, "variants": [{"id": f"{id_}-1", "price": price}]}
        for id_, name, price in [("glass", "Teapot", "18.00"), ("iron", "teapot", "47.00")]
    ]
    open_shop(shop='currency = "USD"').push(products=teapots)

    reply = start(demo=False).chat("ann").say("How much is the teapot?")["reply"]

    assert all(part in reply for part in ("(glass)", "$18.00", "(iron)", "$47.00"))


def test_ordered_items_that_share_a_name_and_a_colour_are_both_offered(open_shop, start):
    ids = ("glass", "iron")
    variants = {id_: {"id": id_, "options": {"colour": "green"}, "price": "18.00"} for id_ in ids}
    items = [{"variant_id": id_, "name": "Teapot", "quantity": 1, "price": "18.00"} for id_ in ids]
    open_shop().push(
        order("delivered", items, id="A1001"),
        products=[{"id": f"p-{id_}", "name": "Teapot", "variants": [variants[id_]]} for id_ in ids],
    )

    answer = start(demo=False).chat("ann").say("I want to return the teapot from order A1001")

    assert answer["choices"] == ["Teapot (glass)", "Teapot (iron)"]
