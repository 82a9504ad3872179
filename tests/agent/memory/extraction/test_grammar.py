from shopclerk.agent.memory.extraction.grammar import grammars
from shopclerk.text.patterns import Cues, Phrases, fold


def test_every_pattern_of_every_language_compiles() -> None:
    for grammar in grammars():
        assert all(phrases.regex for phrases in grammar.words.values())
        for topic in grammar.topics:
            assert all(phrases.regex for phrases in topic.vocabulary.spellings.values())
            for cues in (topic.states, topic.asks, topic.withdraws, topic.unless):
                assert all(part.regex for parts in cues.alternatives for part in parts)


def test_every_language_covers_the_same_keys() -> None:
    assert len({frozenset(topic.key for topic in each.topics) for each in grammars()}) == 1


def test_folding_keeps_offsets() -> None:
    assert fold("İ Größe ﬁ ＸＬ") == "i grose f xl"


def test_a_pattern_matches_whole_words_however_they_are_spelt() -> None:
    phrases = Phrases(["don't {want}"], {"want": ["wünschen"]})
    assert phrases.found_in(fold("Dont  wuenschen"))
    assert not phrases.found_in(fold("don't wünschenswert"))


def test_a_cue_needs_all_its_parts_in_any_order() -> None:
    cues = Cues(["red & green"], {})
    assert cues.found_in("green or red")
    assert not cues.found_in("red")
