from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shopclerk.models.intent import Intent, Topic


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("plz cancle my oder", Topic.CANCEL_ORDER),
        ("25 days and nothing", Topic.TRACK_ORDER),
        ("𝐜𝐚𝐧𝐜𝐞𝐥 𝐦𝐲 𝐨𝐫𝐝𝐞𝐫", Topic.CANCEL_ORDER),
        ("i have a complaont", Topic.COMPLAINT),
        ("地址写错了能改吗", Topic.CHANGE_ADDRESS),
        ("退款怎么还没到账", Topic.REFUND_STATUS),
        ("ich will mit einem mitarbeiter reden", Topic.HUMAN),
        ("je voudrais renvoyer ces chaussures", Topic.RETURN_ITEMS),
    ],
)
def test_reads_what_real_shoppers_write(router, text, topic):
    assert router.route(text).topic is topic


@pytest.mark.parametrize("product", ["headphones", "trampoline", "saxophone", "wheelbarrow"])
@pytest.mark.parametrize(
    ("phrasing", "topic"),
    [
        ("cancel the {}", Topic.CANCEL_ORDER),
        ("return the {}", Topic.RETURN_ITEMS),
        ("has my {} shipped", Topic.TRACK_ORDER),
        ("how much for the {}", Topic.PRODUCT),
    ],
)
def test_the_action_decides_whatever_the_product(router, phrasing, topic, product):
    assert router.route(phrasing.format(product)).topic is topic


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("not DHL any more", Topic.STATE_PREFERENCE),
        ("shorter replies please", Topic.STATE_PREFERENCE),
        ("forget my carrier", Topic.FORGET_PROFILE),
        ("vergiss meine Schuhgröße", Topic.FORGET_PROFILE),
    ],
)
def test_reads_short_profile_requests(router, text, topic):
    assert router.route(text).topic is topic


@pytest.mark.parametrize(
    "text",
    ["don't cancel my order", "cancel that refund", "别取消我的订单", "bitte nicht stornieren!"],
)
def test_calling_something_off_is_not_asking_for_it(router, text):
    assert router.route(text).topic is Topic.NEVER_MIND


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("What is your refund policy?", Topic.POLICY),
        ("Please refund my purchase", Topic.RETURN_ITEMS),
        ("Is order 88231 still returnable?", Topic.RETURN_ELIGIBILITY),
        ("Has my refund been sent?", Topic.REFUND_STATUS),
    ],
)
def test_tells_a_question_from_a_request(router, text, topic):
    assert router.route(text).topic is topic


@pytest.mark.parametrize(
    "text",
    [
        "how do glaciers move",
        "蚂蚁为什么会搬家",
        "Wer komponierte die Zauberflöte?",
        "Pourquoi la lune change-t-elle de forme ?",
    ],
)
def test_declines_subjects_that_no_example_covers(router, text):
    assert router.route(text).topic is Topic.OUT_OF_SCOPE


@pytest.mark.parametrize(
    "text", ["", "???", "👍", "45231", "xkcdq zzvw", "742 Evergreen Terrace, Portland, OR 97205"]
)
def test_asks_with_choices_when_there_is_nothing_to_go_on(router, text):
    route = router.route(text)

    assert route.topic is Topic.UNCLEAR
    assert len(route.choices) == 3
    assert not route.plain


def test_doubt_between_topics_of_one_intent_is_not_unclear(router):
    assert router.route("return or exchange").topic.intent is Intent.RETURN_OR_REFUND


def test_the_shape_of_an_id_does_not_sway_the_route(router):
    ids = ["7", "45231", "#W2378156", "ORD-2024-0042", "113-5540271-0094412"]

    assert len({router.route(f"where is my order {id}") for id in ids}) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Where is my order 45231?",
        "please cancel my order",
        "我的订单12345到哪了",
        "Wo ist meine Bestellung 12345?",
        "Où est ma commande ?",
        "cancel order 45298",
        "我的订单到哪了",
        "Hi, where is my order?",
    ],
)
def test_one_calm_request_is_plain(router, text):
    assert router.route(text).plain


@pytest.mark.parametrize(
    "text",
    [
        "where is my order and do you ship to Spain",
        "Je veux un remboursement. Vous livrez aussi en Espagne ?",
        "cancel orders 1001 and 1002",
        "退款到了没顺便把新订单取消",
        "where is my goddamn order",
        "WHERE IS MY ORDER",
        "Where is my order? I placed it before my holiday, came back on Tuesday, asked next door "
        "and at the post office, and nobody has seen it.",
    ],
)
def test_two_requests_anger_or_a_story_are_not_plain(router, text):
    assert not router.route(text).plain


def test_threads_get_the_routes_that_one_thread_gets(router):
    texts = ["where is it", "我要退货", "Danke schön", "un conseiller svp"] * 4

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(router.route, texts)) == list(map(router.route, texts))


@settings(deadline=None, max_examples=60, database=None)
@given(text=st.text(st.characters(), max_size=60))
def test_any_text_gets_a_route(router, text):
    route = router.route(text)

    assert 0 <= route.confidence <= 1
    assert bool(route.choices) == (route.topic is Topic.UNCLEAR)
