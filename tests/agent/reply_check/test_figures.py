import pytest


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("en", "It left on 03/16 at 4:40 PM and is due on **Friday, March 20th, 2026**."),
        ("en", "It is due in two days, under `ZX991245US`. You paid US$179 by card xxxx4242."),
        ("de", "Es kommt am 20.03., also übermorgen. Bezahlt: 179,00 $, hier um 10:15 Uhr."),
        ("fr", "Parti le 16 mars à 16 h 40, il arrive vendredi. Total : 179,00 $ US."),
        ("zh", "订单45231，179美元，3月16日下午4点40分揽收，预计周五送达。"),
        ("en", "Salió el 16/3 a las 16:40 y llega el 20 de marzo de 2026. Son 179,00 dólares."),
        ("zh", "ご注文45231（追跡番号：ZX991245US）は、あと2日、2026年3月20日に届きます。"),
        ("en", "Заказ №45231 отправлен 16.03, и придёт 20-03-2026."),
    ],
)
def test_known_figures_pass_however_they_are_written(talk, language, reply):
    assert talk(language=language).about("45231").problem(reply) is None


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ("The number is ZX991246US.", "reference"),
        ("The number is ４５２３２.", "reference"),
        ("The number is ٤٥٢٣٢.", "reference"),
        ("The number is 45231\u200b2.", "reference"),
        ("You paid $197.", "amount"),
        ("You paid €179.", "amount"),
        ("You paid two hundred dollars.", "amount"),
        ("It is due on March 19.", "date"),
        ("It is due on March 20, 2027.", "date"),
        ("It is due at 3:30 PM.", "time"),
        ("It takes 6 weeks.", "duration"),
        ("There is a fee of 2%.", "percentage"),
        ("See fedex.com/track.", "link"),
        ("See [here](//elsewhere.example).", "link"),
        ("Write to boss@juniper-pine.example.", "link"),
        ("Pagaste 197 dólares.", "number"),
        ("Your card ends in 4424.", "number"),
    ],
)
def test_unknown_figure_stops_the_reply(talk, reply, kind):
    assert talk().about("45231").problem(reply) == f"an unknown {kind}"


def test_sums_within_an_order_and_of_whole_orders_pass(talk):
    listed = talk().using("list_orders")

    assert listed.problem("The mugs were $28, the goods $64.50, less 10%: $58.05.") is None
    assert listed.problem("Orders 45298 and 45231 come to $228.90.") is None


def test_items_share_less_a_fee_passes(talk):
    order = talk().about("45107").reading("We keep a fee of $6.95.")

    assert order.problem("You get $6.91 for one mug.") is None
    assert order.problem("You get $6.19 for one mug.")


def test_deadline_and_the_days_left_to_it_pass(talk):
    order = talk().about("45107").reading("You can return goods within 30 days of delivery.")

    assert order.problem("You have until April 9, so 22 days, or about 3 weeks.") is None
    assert order.problem("You have until April 12.")
    assert order.problem("You have 16 days.")


def test_duration_must_agree_in_its_unit(talk):
    policy = talk().reading("Dispatch takes 1 to 2 days, delivery 3-5 days. Warranty: one year.")

    assert policy.problem("It takes 4–7 days in all. The warranty lasts 12 months.") is None
    assert policy.problem("The warranty lasts 12 weeks.")


def test_link_may_be_followed_by_a_language_with_no_spaces(talk):
    policy = talk().reading("See https://shop.example/help")

    assert policy.problem("https://shop.example/helpをご覧ください。") is None
    assert policy.problem("https://shop.example.злой.рф/help")


def test_distance_from_a_threshold_passes(talk):
    basket = talk("My basket is $42").reading("Shipping is free from 50 USD, or 1 USD for members.")

    assert basket.problem("You are $8 short.") is None
    assert basket.problem("It is free from $1,000.")


def test_customers_own_numbers_may_be_repeated(talk):
    asked = talk("I paid 75 on March 2nd. Ring 206-555-0142.")

    assert asked.problem("You mention $75.00 on 2 March, and (206) 555-0142.") is None
