import pytest

from shopclerk.rag.keywords import Keywords, terms


def test_chinese_without_spaces_matches_by_keyword():
    passages = ["会员积分一年后过期。", "质量问题的退货运费由我们承担。"]
    scores = Keywords.build(terms(text, "zh") for text in passages).match(terms("退货运费", "zh"))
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
    keywords = Keywords.build([["gift", "card"], ["parcel"], []])
    assert 0 < keywords.match(["gift", "horse"])[0] < keywords.match(["gift"])[0] <= 1
    assert not keywords.match([]).any()
