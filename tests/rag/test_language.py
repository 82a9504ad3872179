import pytest

from shopclerk.rag.language import LanguageDetector


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("plz cancle my oder", "en"),
        ("25 days and nothing", "en"),
        ("thanks", "en"),
        ("WHERE IS MY ORDER", "en"),
        ("𝐰𝐡𝐞𝐫𝐞 𝐢𝐬 𝐦𝐲 𝐨𝐫𝐝𝐞𝐫", "en"),
        ("地址写错了能改吗", "zh"),
        ("退款", "zh"),
        ("wo bleibt die lieferung", "de"),
        ("Danke", "de"),
        ("toujours pas reçu", "fr"),
        ("merci", "fr"),
    ],
)
def test_chat_fragments_show_their_language(detector, text, language):
    assert detector.detect(text) == language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Goods remain our property until paid in full. Statutory rights are unaffected.", "en"),
        ("Die Ware bleibt bis zur vollständigen Bezahlung unser Eigentum.", "de"),
        ("Les marchandises demeurent notre propriété jusqu'au paiement intégral du prix.", "fr"),
        ("在货款全部付清之前，商品所有权仍归本公司所有。", "zh"),
    ],
)
def test_document_paragraphs_show_their_language(detector, text, language):
    assert detector.detect(text) == language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Ist der Stainless Steel Travel Mug noch da?", "de"),
        ("ich möchte die wireless noise cancelling headphones zurückgeben", "de"),
        ("Je veux le Smart Home Security Camera", "fr"),
        ("Mechanical Keyboard有货吗", "zh"),
        ("please send it to 8 rue de la Gare, 75010 Paris", "en"),
    ],
)
def test_a_borrowed_name_does_not_change_the_language(detector, text, language):
    assert detector.detect(text) == language


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ok",
        "45231",
        "#W2378156",
        "ORD-2024-0042",
        "👍",
        "???",
        "kim@example.org",
        "742 Evergreen Terrace, Portland, OR 97205",
        "Goethestraße 17, 60313 Frankfurt",
        "8 rue de la Gare, 75010 Paris",
        "Garden Hose",
        "wireless keyboard",
        "Где мой заказ?",
    ],
)
def test_text_that_shows_no_known_language_gives_none(detector, text):
    assert detector.detect(text) is None


def test_a_language_is_learnt_from_its_examples_alone():
    detector = LanguageDetector(
        {
            "en": ["where is my order", "cancel my order"],
            "es": ["dónde está mi pedido", "cancela mi pedido"],
        }
    )
    assert detector.detect("mi pedido no llega") == "es"
