import re

import pytest

from shopclerk.agent.understanding.message import any_of

PHRASES = ["can", "est-ce", "est-ce qu'", "t", "t恤", "退货", "&"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("can i scan a canoe", ["can"]),
        ("i can't", ["t"]),
        ("est-ce qu'il vient", ["est-ce qu'"]),
        ("这件t恤can退货吗", ["t恤", "can", "退货"]),
        ("a&b", ["&"]),
    ],
)
def test_longest_whole_phrase_is_found(text, found):
    assert re.findall(any_of(PHRASES), text) == found


def test_no_phrases_match_nothing():
    assert not re.search(any_of(["", ""]), "any text")
