"""A change is previewed only when the action, the order and every item are accounted for."""

from collections import Counter

import pytest

COAT, CUP, TOTE = "storm-green-M", "cup", "tote"
PERSON = "Talk to a person"


def units(request):
    return request.order_id, Counter(request.variant_ids)


def test_item_is_found_by_its_kind_in_any_language_and_settles_the_order(shopper):
    for message in (
        "I'd like to return the coat",
        "Ich möchte den Mantel zurückgeben",
        "Je voudrais renvoyer le manteau",
        "我想把外套退掉",
    ):
        assert units(shopper.request(message)) == ("7002", {COAT: 1}), message


def test_what_is_ruled_out_stays_and_the_rest_goes_back(shopper):
    for message in (
        "Return everything except the coat",
        "Send all of 7002 back, but not the coat",
        "Everything but the coat needs to go back",
        "I'm keeping the coat, please return the rest",
        "The coat is lovely and I'll keep it, but the cups and the tote are going back",
        "Ich möchte alles außer dem Mantel zurückgeben",
        "Je veux tout renvoyer sauf le manteau",
        "除了外套，其他都退",
    ):
        assert units(shopper.request(message)) == ("7002", {CUP: 3, TOTE: 1}), message


def test_rest_of_an_order_leaves_out_what_the_shop_does_not_take_back_and_says_so(shopper):
    answer = shopper.ask("Return everything except the lamp")

    assert answer.pending_action.request.variant_ids == ("kettle",)
    assert "doesn't take back Lavender Soap" in answer.reply


def test_unfamiliar_word_among_the_goods_is_asked_about_and_never_left_out(shopper):
    for message in (
        "return coat n doohickey 7002",
        "Return the coat plus doohickey from 7002",
        "Please return all three doohickeys from 7002",
        "The coat and the doohickey are not for me. Please return them",
        "Mantel samt Dingsbums aus 7002 zurückschicken",
        "Je veux renvoyer 7002 : manteau, bidule",
        "7002退咕噜噜和外套",
        "外套我很喜欢，包就不要了，帮我退一下",
    ):
        answer = shopper.ask(message)
        assert not answer.pending_action, message
        assert "Market Tote" in answer.choices, message


def test_both_of_something_unfamiliar_is_not_the_whole_order(shopper):
    assert "only cancel a whole order" in shopper.ask("Cancel both doohickeys in 7001").reply
    assert shopper.request("Cancel both items in 7001").order_id == "7001"


def test_unfamiliar_word_costs_no_question_where_it_cannot_be_an_item(shopper):
    assert units(shopper.request("Please return the swishy coat")) == ("7002", {COAT: 1})
    everything = shopper.request("Return forthwith the coat, three cups and the tote")
    assert units(everything) == ("7002", {COAT: 1, CUP: 3, TOTE: 1})


def test_last_item_of_a_list_is_wanted_like_the_first(shopper):
    for message in (
        "Could you start a return for the coat and the bag on order 7002?",
        "Je souhaite retourner le manteau et le sac de la commande 7002",
    ):
        assert units(shopper.request(message)) == ("7002", {COAT: 1, TOTE: 1}), message


def test_item_between_a_story_and_a_request_is_asked_about(shopper):
    answer = shopper.ask("Last week I bought the coat and the tote has to go back")

    assert not answer.pending_action
    assert "Stormline" in answer.choices


def test_numbers_must_agree(shopper):
    for message, count in {
        "I bought three cups and want to return one": 1,
        "Return two of the three cups": 2,
        "Please take back the cups, I'm keeping one": 2,
        "Von den drei Tassen möchte ich eine zurückgeben": 1,
        "I want to return the cups": 3,
    }.items():
        assert units(shopper.request(message)) == ("7002", {CUP: count}), message

    for message in ("Return the cups, I only need one", "I want to return some of the cups"):
        assert shopper.ask(message).choices == ("1", "2", "3"), message


def test_what_does_not_ask_for_a_change_previews_none(shopper):
    for message in (
        "Can the hat in my order go in the washing machine?",
        "How do I look after the scarf I just ordered",
        "What happens if I cancel 7001?",
        "If it won't be here by Monday, cancel 7001",
        "My brother says I should return the lamp",
        "I was dreaming of cancelling 7001",
        "Cancel 7001. Actually no, leave it",
        "Please don't cancel 7001",
        "Somebody says 7001 is cancelled, and I don't want it to be",
        "I want to return the lamp, or so I thought. It's staying on my desk",
        "Got 7002 today, still waiting on 7001",
        "How do I get the lamp to return to its lowest setting?",
        "I love the hat and want a red one as well as this one",
        "Wenn ich 7001 storniere, kostet das etwas?",
        "Je pensais annuler 7001, mais finalement non",
        "想问一下取消订单的规定，7001我还是要的",
    ):
        assert shopper.ask(message).pending_action is None, message


def test_doubt_about_the_action_is_settled_by_a_button(shopper):
    asked = shopper.ask("Maybe I'll return the lamp")

    assert asked.choices == ("Start a return",)
    assert shopper.say("yes").pending_action.request.variant_ids == ("glow",)


def test_thing_that_is_none_of_the_customers_is_never_passed_over(shopper):
    for message in (
        "Return the tote and the umbrella",
        "Return the tote and the thingamajig",
        "Cancel the blender",
        "Return everything in 7002 except the doohickey",
    ):
        answer = shopper.ask(message)

        assert answer.pending_action is None, message
        assert "can't tell which of your items" in answer.reply, message


def test_item_in_another_order_than_the_one_named_is_asked_about(shopper):
    answer = shopper.ask("Return the lamp from order 7002")

    assert (answer.pending_action, "has no Glow 3" in answer.reply) == (None, True)
    assert units(shopper.say("7003").pending_action.request) == ("7003", {"glow": 1})


def test_second_order_number_may_correct_the_first(shopper):
    answer = shopper.ask(
        "Return everything in 7002, oops, wrong number, it's 7003 I want to return"
    )

    assert answer.pending_action is None
    assert [choice[:4] for choice in answer.choices] == ["7002", "7003"]


def test_cancelling_one_item_offers_staff_and_naming_the_order_by_it_does_not(shopper):
    for message in ("Cancel my order with the hat", "Cancel the hat and the scarf"):
        assert shopper.request(message).kind == "cancel_order", message

    for message in ("I only want the hat now, please drop the scarf", "Cancel the scarf"):
        assert shopper.ask(message).choices == (PERSON, "Cancel the whole order"), message
    assert shopper.say("yes").escalated


def test_wish_that_no_flow_can_fulfil_is_named(shopper):
    for message, words in {
        "Return the tote and refund it to my Alipay": "no such payment method",
        "Swap the coat for the lamp": "can't add, remove or replace",
        "Exchange the coat for a purple one in L": "Which would you like instead?",
        "Return the tote, and could you collect it from my neighbour": "from my neighbour",
    }.items():
        answer = shopper.ask(message)

        assert (answer.pending_action, words in answer.reply) == (None, True), message

    assert shopper.say("Go on without it").pending_action.request.variant_ids == (TOTE,)


@pytest.mark.parametrize(
    "messages",
    [
        ["The kettle leaks, I want my money back"],
        ["The lamp arrived cracked", "I'd like to return it"],
        ["I ordered the coat in green and received a blue one, please exchange it"],
        ["Der Wasserkocher ist kaputt, ich möchte ihn zurückgeben"],
    ],
)
def test_fault_goes_to_staff_and_is_no_return_with_a_fee(shopper, messages):
    answer = shopper.ask(*messages)

    assert answer.pending_action is None
    assert answer.used_tools[-1].name == "create_support_ticket"
    assert answer.used_tools[-1].result["order_id"] in ("7002", "7003")


def test_reason_that_may_be_a_fault_is_asked_about(shopper):
    message = "The lamp flickers and buzzes. I want to return it"

    assert "anything wrong" in shopper.ask(message).reply
    assert shopper.say("no").pending_action.request.variant_ids == ("glow",)
    assert shopper.ask(message, "yes").used_tools[-1].name == "create_support_ticket"
    assert shopper.request("Return the tote, it isn't damaged").variant_ids == (TOTE,)


def test_remark_after_a_preview_does_not_change_it(shopper):
    shopper.ask("Return the tote")

    for remark in ("The cups are lovely, by the way", "Can I iron the coat?"):
        assert shopper.say(remark).pending_action.request.variant_ids == (TOTE,), remark


def test_both_after_a_preview_is_about_its_item(shopper):
    assert units(shopper.request("Return one cup", "sorry, all of them")) == ("7002", {CUP: 3})


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_second_request_comes_up_after_the_first(shopper, answer):
    first = shopper.ask("Make the hat red and send it to 5 Pear Street, Salem, OR 97301")
    second = shopper.say(answer)

    assert first.pending_action.kind == "change_order_items"
    assert "rest of your message" in first.reply
    assert second.pending_action.request.address.line1 == "5 Pear Street"


def test_items_of_two_orders_are_returned_one_order_after_the_other(shopper):
    assert units(shopper.request("Return the tote and the lamp")) == ("7002", {TOTE: 1})
    assert units(shopper.say("yes").pending_action.request) == ("7003", {"glow": 1})
    assert shopper.say("yes").pending_action is None


def test_country_is_kept_only_where_the_address_shows_it(shopper):
    assert shopper.request("Send 7001 to 9 Elm Road, Boston 02101").address.country == "USA"

    for address in ("Hauptstraße 5, 10115 Berlin", "10 Mill Lane, London NW1 6XE"):
        assert "In which country" in shopper.ask(f"Send 7001 to {address}").reply
    assert shopper.say("It's in the UK").pending_action.request.address.country == "UK"


def test_no_question_is_asked_a_third_time(shopper):
    shopper.ask("I want to return something from 7002", "7002")

    assert shopper.say("7002").choices == (PERSON,)
    assert shopper.say("yes").escalated


def test_new_number_for_one_item_leaves_the_others(shopper):
    for opening, correction in [
        ("Return the tote and the cups", "make it two cups"),
        ("Return the tote and the cups", "actually I'll keep one cup"),
    ]:
        assert units(shopper.request(opening, correction)) == ("7002", {CUP: 2, TOTE: 1})

    request = shopper.request("Return everything from 7002", "I'll keep one of the cups")
    assert units(request) == ("7002", {COAT: 1, CUP: 2, TOTE: 1})


def test_addition_from_another_order_waits_and_replaces_nothing(shopper):
    assert shopper.request("Return the tote", "and the lamp too").variant_ids == (TOTE,)
    assert shopper.say("yes").pending_action.request.variant_ids == ("glow",)


def test_size_or_colour_in_a_remark_is_asked_about(shopper):
    for message in (
        "Exchange the coat for L, it has to go with my blue trousers",
        "Exchange the coat, I'm too big for it",
    ):
        assert "Which would you like instead?" in shopper.ask(message).reply, message


def test_only_the_delivery_address_of_a_whole_order_is_changed(shopper):
    address = "5 Pear Street, Salem, OR 97301"
    for message in (
        f"Change the billing address of 7001 to {address}",
        f"Send only the hat to {address}",
        f"Send 7001 to {address} and leave it with the porter",
    ):
        answer = shopper.ask(message)

        assert (answer.pending_action, PERSON in answer.choices) == (None, True), message

    assert shopper.say("Go on without it").pending_action.request.address.region == "OR"


def test_each_of_two_questions_is_answered(shopper):
    reply = shopper.ask("How much did 7001 cost, and has 7002 been delivered?").reply

    assert ("$55.00" in reply, "has been delivered" in reply) == (True, True)


def test_only_a_plain_reason_answers_the_question_about_a_fault_with_no(shopper):
    opening = "The lamp flickers and buzzes. I want to return it"

    assert shopper.ask(opening, "I don't need it anyway").pending_action
    assert shopper.ask(opening, "I have no photo").pending_action is None


def test_fault_that_is_told_after_the_preview_stops_it(shopper):
    answer = shopper.ask("Return the lamp", "it switches itself off after a minute")

    assert (answer.pending_action, "anything wrong" in answer.reply) == (None, True)


def test_what_follows_a_complaint_joins_its_ticket_and_starts_no_return(shopper):
    ticket = shopper.ask("The kettle arrived dented").used_tools[-1].result["id"]

    for message in ("I have no photo of the box", "refund please"):
        answer = shopper.say(message)

        assert (answer.pending_action, ticket in answer.reply) == (None, True), message


def test_request_beside_a_fault_is_served_too(shopper):
    answer = shopper.ask("The kettle is broken. Please also cancel 7001")

    assert "opened ticket" in answer.reply
    assert answer.pending_action.order_id == "7001"


def test_the_others_are_those_of_the_item_that_is_partly_kept(shopper):
    assert units(shopper.request("I'll keep one cup and return the others")) == ("7002", {CUP: 2})


def test_letter_that_is_too_long_to_read_previews_nothing(shopper):
    letter = "Please cancel my order 7001. " + "I am sorry for the trouble. " * 60 + "No, leave it."

    assert shopper.ask(letter).pending_action is None


def test_number_that_was_taken_back_is_not_previewed_again(shopper):
    shopper.request("Return three cups")
    assert shopper.say("make it 5 cups").choices == ("1", "2", "3")

    assert shopper.say("they are too small").pending_action is None
    assert units(shopper.say("1").pending_action.request) == ("7002", {CUP: 1})


def test_correction_outlasts_a_question_that_it_raises(shopper):
    asked = shopper.ask(
        "Return the lamp", "no, the kettle instead, it switches itself off after a minute"
    )
    assert "anything wrong" in asked.reply
    assert units(shopper.say("no").pending_action.request) == ("7003", {"kettle": 1})

    asked = shopper.ask("Exchange the coat for blue", "make it green in L, and gift wrap it")
    assert PERSON in asked.choices
    swaps = shopper.say("Go on without it").pending_action.request.swaps
    assert [swap.to_variant_id for swap in swaps] == ["storm-green-L"]


def test_what_the_customer_once_had_to_do_is_no_request(shopper):
    for message in (
        "I had to return a lamp to someone else last year. How tall is yours?",
        "Ich musste woanders eine Lampe zurückgeben. Wie hoch ist Ihre?",
        "J'ai dû renvoyer une lampe ailleurs. Quelle est la hauteur de la vôtre ?",
    ):
        assert shopper.ask(message).pending_action is None, message


def test_what_reports_no_fault_opens_no_ticket(shopper):
    for message in (
        "can the cups go in the freezer or will they crack",
        "I lost my job, so I want to return the lamp",
        "Im Mantel versinke ich. Ginge das eine Nummer kleiner?",
        "un savon pas ouvert ça se garde combien de temps",
    ):
        used = [step.name for step in shopper.ask(message).used_tools]

        assert "create_support_ticket" not in used, message


def test_small_word_of_another_language_names_no_product(shopper):
    reply = shopper.ask("Welche Farbe hat der Mantel?").reply

    assert ("Stormline" in reply, "Nook" in reply) == (True, False)


def test_question_about_a_supposed_return_asks_for_no_order(shopper):
    for message in (
        "I'm not sending anything back, but if I did, when would I get my money?",
        "还没打算退，退货期限是多少天？",
    ):
        choices = shopper.ask(message).choices

        assert not any("700" in choice for choice in choices), message


def test_yes_with_more_words_takes_up_an_offer_of_staff_unless_it_means_the_other_choice(shopper):
    assert shopper.ask("Cancel just the scarf", "yes, cancel the lot").escalated is False
    assert shopper.ask("Cancel just the scarf", "yes, pass it on").escalated is True


def test_yes_to_several_choices_brings_them_back(shopper):
    choices = shopper.ask("I want to change my order").choices

    assert len(choices) > 1
    assert shopper.say("yes").choices == choices


def test_part_of_an_order_that_is_named_by_an_unknown_word_cancels_nothing(shopper):
    for message in (
        "cancel gizmo from 7001",
        "7001里的挂件不要了",
        "7001的挂件不要了，其他照常发",
        "7001只取消挂件",
    ):
        assert shopper.ask(message).pending_action is None, message

    assert shopper.request("cancel 7001 from yesterday").order_id == "7001"


def test_whole_order_may_be_chosen_in_ones_own_words(shopper):
    opening = "Cancel just the scarf"

    assert shopper.request(opening, "the whole order").order_id == "7001"
    assert shopper.ask(opening, "not the whole order").pending_action is None


def test_yes_may_repeat_what_was_offered_and_nothing_else(shopper):
    opening = "Maybe I'll return the lamp"

    assert shopper.request(opening, "yes, return it").variant_ids == ("glow",)
    assert shopper.ask(opening, "yes, exchange it").pending_action is None


def test_answer_about_items_does_not_move_to_another_order(shopper):
    answer = shopper.ask("I want to return something from 7002", "the scarf")

    assert "7001" not in answer.reply


def test_method_that_is_refused_is_not_asked_for(shopper):
    assert shopper.ask("I don't want store credit, just a refund for the lamp").pending_action
