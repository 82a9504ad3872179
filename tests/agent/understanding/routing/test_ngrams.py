import numpy as np
import pytest

from shopclerk.agent.understanding.routing.ngrams import NgramIndex

EXAMPLES = ["where is my order", "cancel my order", "wo ist mein paket", "我的快递到哪了"]


@pytest.mark.parametrize("text", [*EXAMPLES, "where's my ordr", "zzz qqq", "快递"])
def test_table_scores_as_a_pass_over_the_examples_would(text):
    index = NgramIndex.build(EXAMPLES)
    weights = np.random.default_rng(1).normal(size=(len(EXAMPLES), 3)).astype(np.float32)

    scores = index.scores(weights).of(text)

    assert scores == pytest.approx(index.similarities(text) @ weights, abs=1e-5)
