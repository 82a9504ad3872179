"""What the built-in responder quotes from a small shop's one page, which is in English."""

import pytest

from shopclerk.agent.builtin.flows.knowledge import quote
from shopclerk.models.value import utc_now
from shopclerk.rag.cross_encoder import CrossEncoder
from shopclerk.services.knowledge.search import Knowledge
from shopclerk.settings import Shop
from shopclerk.text.translator import Translator

PAGE = """
# Are your candles vegan?
Yes.
# Are your soaps handmade?
Yes.
# Shipping costs
Shipping within the United States costs $6. Shipping to Canada costs $18.
# Returns
You can return unused goods within 21 days of delivery.
# Refunds
We refund your card within 5 days of receiving the parcel.
# Discount codes
Enter your discount code in the basket.
# Warranty
Electronics have a warranty of 12 months.
# Lost parcels
If a parcel is lost in the post, we send it again.
"""
DOUBT = "not sure"


@pytest.fixture(scope="module")
def knowledge(tmp_path_factory, databases, embedders, detector):
    home = tmp_path_factory.mktemp("quoting")
    database = databases.open(home / "shop.db")
    database.migrate()
    knowledge = Knowledge(database, embedders, detector, home, utc_now)
    knowledge.add("help-page.md", PAGE)
    yield knowledge
    database.close()


@pytest.fixture
def ask(knowledge):
    def ask(question, language="en"):
        found = knowledge.search(question, language=language)
        reply = quote(found, question, Translator(Shop(), language))
        assert knowledge.answers(question) == bool(reply and reply.sources[0].is_answer)
        return reply and reply.text

    return ask


def test_answer_cites_its_title_and_not_its_file(ask):
    assert ask("How long do I have to return something?") == (
        "You can return unused goods within 21 days of delivery.\n\nSource: Returns"
    )


@pytest.mark.parametrize(
    "heading", ["Are your candles vegan?", "Are your soaps handmade?"], ids=["first", "second"]
)
def test_bare_yes_comes_under_its_own_question(ask, heading):
    assert ask(heading.lower()).startswith(f"{heading}\n\nYes.")


@pytest.mark.parametrize(
    "question",
    [
        "Are your wallets vegan?",
        "Are your candles unscented?",
        "Is there a discount for teachers?",
        "do you have a military discount code",
        "How much is shipping to Japan?",
    ],
)
def test_neighbouring_subject_is_not_quoted_even_as_the_nearest(ask, question):
    assert ask(question) is None


def test_policy_is_offered_for_goods_that_it_does_not_name(ask):
    assert "12 months" in ask("Is there a warranty on headphones?")


def test_city_gets_only_its_own_countrys_price(ask):
    assert ask("How much is shipping to Calgary?").startswith("Shipping to Canada costs $18.\n")


def test_passage_in_another_language_is_found_and_said_to_be(ask):
    reply = ask("Wie lange kann ich Ware zurückgeben?", "de")
    assert "21 days" in reply
    assert "Englisch" in reply


def test_question_is_found_inside_a_long_message(ask):
    reply = ask(
        "Hello team, I hope you are well. My sister and I have run a small bakery for years, and "
        "we are not very technical. How long do I have to return something? I already waited "
        "forty minutes on the phone.\n\nKind regards,\nSam\nCustomer no. 7731902"
    )
    assert reply.startswith("You can return unused goods within 21 days")


def test_story_that_matches_a_passage_does_not_answer_the_question_after_it(ask):
    reply = ask("My last parcel was lost in the post and you sent it again. Do you wrap gifts?")
    assert reply is None or DOUBT in reply


def test_plain_question_is_still_answered_without_the_cross_encoder(ask, embedders, monkeypatch):
    monkeypatch.setattr(CrossEncoder, "load", lambda self: None)
    embedders.cross_encoder.score.cache_clear()
    try:
        assert ask("How long is the warranty on electronics?").startswith("Electronics have")
        assert ask("Are your belts vegan?") is None
    finally:
        embedders.cross_encoder.score.cache_clear()
