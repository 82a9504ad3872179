import html
import json
import re

import pytest

from shopclerk.app.chat.pages import WORDS, words_in
from shopclerk.data import LANGUAGES
from shopclerk.models.actions import Stage
from shopclerk.models.profiles import ProfileSection
from shopclerk.models.tickets import TicketStatus, TicketTopic
from tests.support.shops import bearer

PAGE_LANGUAGES = sorted(file.stem for file in WORDS.glob("*.toml"))


def placeholders(language):
    return {
        (section, key): set(re.findall(r"\{(\w+)\}", text))
        for section, entries in words_in(language).items()
        for key, text in entries.items()
    }


def language_of(response):
    return re.search(r'<html lang="(\w+)"', response.text)[1]


def customers_of(response):
    return json.loads(html.unescape(re.search(r"data-customers='(.*?)'", response.text)[1]))


@pytest.fixture
def real_shop(tmp_path, start):
    def real_shop(settings=""):
        (tmp_path / "home" / "shop.toml").write_text(f"[shop]\n{settings}", encoding="utf-8")
        return start(demo=False)

    return real_shop


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_has_the_same_keys_and_placeholders(language):
    assert placeholders(language) == placeholders("en")


def test_every_stage_heading_and_ticket_status_has_a_name():
    words = words_in("en")

    assert set(words["stage"]) == set(Stage)
    assert set(words["heading"]) == set(ProfileSection)
    assert set(words["ticket"]) >= set(TicketStatus)
    assert set(words["topic"]) == set(TicketTopic)


def test_page_runs_only_scripts_from_its_own_files(demo):
    response = demo.http.get("/")

    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors 'none'" in policy
    assert not re.search("unsafe-inline|unsafe-eval", policy)
    assert not re.search(r"<script(?![^>]* src=)|<style| on\w+=|https?://", response.text)


def test_modules_are_served_as_javascript_and_revalidated(demo):
    response = demo.http.get("/static/js/chat-page.js")

    assert response.headers["Content-Type"].startswith("text/javascript")
    assert response.headers["Cache-Control"] == "no-cache"


def test_language_is_the_browsers_favourite_among_the_shops(real_shop):
    shop = real_shop('languages = ["de", "en", "fr"]')
    expected = {
        "fr-CA,en;q=0.8": "fr",
        "zh-CN, en;q=0.5, FR;q=0.7": "fr",
        "en;q=0,ja": "de",
        "en;q=much,,;": "de",
        "": "de",
    }

    pages = {header: shop.http.get("/", headers={"Accept-Language": header}) for header in expected}

    assert {header: language_of(page) for header, page in pages.items()} == expected


def test_chosen_language_is_remembered_and_an_unknown_one_ignored(demo):
    demo.http.get("/?language=fr")

    response = demo.http.get("/?language=../messages/de", headers={"Accept-Language": "zh"})

    assert language_of(response) == "fr"


def test_real_shop_names_no_customers(real_shop):
    shop = real_shop()
    shop.http.put(
        "/api/shop",
        json={"customers": [{"id": "C1", "name": "Ada Byron"}]},
        headers=bearer(shop.key("shop")),
    ).raise_for_status()

    response = shop.http.get("/")

    assert "Ada Byron" not in response.text
    assert "<title>Customer support</title>" in response.text


def test_shops_name_and_persona_are_escaped(real_shop):
    shop = real_shop("""name = "<b>Tom & Co</b>"\npersona = '"><b>'""")

    text = shop.http.get("/").text

    assert "&lt;b&gt;Tom &amp; Co" in text
    assert "<b>" not in text


@pytest.mark.parametrize("language", PAGE_LANGUAGES)
def test_every_demo_suggestion_is_answered_from_the_shops_data(demo, language):
    customers = customers_of(demo.http.get("/", params={"language": language}))

    assert customers[0]["id"] == "U10086"
    for customer in customers:
        for question in customer["suggestions"]:
            answer = demo.chat(customer["id"]).say(question, language=language)
            results = [step["result"] for step in answer["used_tools"]]
            assert results, question
            assert not any("error" in result for result in results), question
            assert answer["language"] == language, question


@pytest.mark.parametrize("language", PAGE_LANGUAGES)
def test_every_general_suggestion_is_understood(demo, language):
    questions = words_in(language)["suggestion"]

    def ask(key):
        return demo.chat().say(questions[key], language=language)

    assert ask("my_order")["intent"] == "order_status"
    assert ask("person")["intent"] == "human"
    documents = {"return_shipping": "returns", "delivery_time": "delivery", "payment": "payment"}
    for key, document in documents.items():
        assert ask(key)["sources"][0]["source"].startswith(document)
