from collections import defaultdict

import pytest

from shopclerk.agent.understanding.routing import Router
from shopclerk.agent.understanding.routing.examples import MAX_SHOP_EXAMPLES, TOPICS, load_examples
from shopclerk.agent.understanding.routing.normalise import has_words
from shopclerk.models.errors import BadSetting
from shopclerk.models.intent import Topic


def test_every_language_has_examples_of_every_topic(detector):
    topics = defaultdict(set)
    for example in load_examples(None, detector):
        topics[example.language].add(example.topic)

    assert topics == {language: set(TOPICS) for language in ("de", "en", "fr", "zh")}


def test_every_example_has_words_and_one_topic(detector):
    topics = defaultdict(set)
    for example in load_examples(None, detector):
        topics[example.text].add(example.topic)

    assert [text for text in topics if len(topics[text]) > 1 or not has_words(text)] == []


def test_every_slot_is_filled(detector):
    assert [e.text for e in load_examples(None, detector) if "{" in e.text] == []


def test_a_shop_needs_no_file(detector, tmp_path):
    assert load_examples(tmp_path / "intents.toml", detector) == load_examples(None, detector)


def test_a_shop_teaches_its_own_subjects(router, embedders, detector, cache, tmp_path):
    file = tmp_path / "intents.toml"
    file.write_text(
        """
        product = [
            "how often should I water a cactus",
            "how much water does a fern need",
            "how much light does a monstera need",
            "how often do I water a palm",
        ]
        """
    )
    taught = Router(embedders, detector, cache, file)

    for text in ("how often should I water a cactus", "how often does a fern need water"):
        assert router.route(text).topic is Topic.OUT_OF_SCOPE
        assert taught.route(text).topic is Topic.PRODUCT


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"policy = [", "not valid TOML"),
        (b'track_orders = ["where"]', "Did you mean 'track_order'"),
        (b'zzz = ["where"]', "The topics are track_order"),
        (b'policy = "do you deliver"', "must be a list"),
        (b"policy = [1]", "must be a list"),
        (b'policy = [" "]', "empty example"),
        ('policy = ["Größe"]'.encode("latin-1"), "UTF-8"),
        pytest.param(b"policy = [%s]" % (b'"a",' * (MAX_SHOP_EXAMPLES + 1)), "the most", id="many"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(embedders, detector, cache, tmp_path, content, cause):
    file = tmp_path / "intents.toml"
    file.write_bytes(content)

    with pytest.raises(BadSetting, match=cause) as raised:
        Router(embedders, detector, cache, file).warm()

    assert str(file) in str(raised.value)
    assert "\n" not in str(raised.value)
