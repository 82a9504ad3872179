from itertools import compress

import bm25s
import numpy as np
import pytest

from shopclerk.rag.keywords import KeywordIndex, terms


def test_chinese_without_spaces_matches_by_keyword():
    passages = ["会员积分一年后过期。", "质量问题的退货运费由我们承担。"]
    keywords = KeywordIndex.empty().adding(terms(text, "zh") for text in passages)
    scores = keywords.match(terms("退货运费", "zh"))
    assert scores[0] == 0 < scores[1]


@pytest.mark.parametrize(
    ("one", "other", "language"),
    [
        ("Returning the parcels", "return parcel", "en"),
        ("die Rücksendungen", "Rücksendung", "de"),
        ("les délais", "delais", "fr"),
        ("用ＰａｙＰａｌ", "用 paypal", "zh"),
        ("Parcels", "parcel", "xx"),
    ],
)
def test_forms_of_a_word_give_the_same_term(one, other, language):
    assert terms(one, language) == terms(other, language)


def test_words_that_no_passage_has_weaken_the_match():
    keywords = KeywordIndex.empty().adding([["gift", "card"], ["parcel"], []])
    assert 0 < keywords.match(["gift", "horse"])[0] < keywords.match(["gift"])[0] <= 1
    assert not keywords.match([]).any()


def test_passages_that_came_and_went_score_as_in_a_fresh_bm25_index():
    random = np.random.default_rng(0)
    passages = [[f"w{n}" for n in random.integers(0, 5 + row, 2 + row % 9)] for row in range(60)]
    kept = random.random(40) < 0.6
    keywords = KeywordIndex.empty().adding(passages[:40]).keeping(kept).adding(passages[40:])
    fresh = bm25s.BM25()
    fresh.index([*compress(passages, kept), *passages[40:]], show_progress=False)

    query = ["w1", "w7", "w20", passages[-1][0]]
    ours, theirs = keywords.match(query), fresh.get_scores(list(set(query)))

    assert ours / ours.max() == pytest.approx(theirs / theirs.max(), abs=1e-5)
