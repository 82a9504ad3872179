from shopclerk.models.errors import Unavailable
from shopclerk.rag.cross_encoder import CrossEncoder

PASSAGE = "Gift wrapping\nWe wrap any item for 3 USD."


def test_answer_scores_above_a_neighbouring_subject_in_any_language(embedders):
    score = embedders.cross_encoder.score
    answered = ["How much is gift wrapping?", "Was kostet Geschenkverpackung?", "礼品包装多少钱"]
    others = ["Do gift cards expire?", "Verfallen Geschenkkarten?", "礼品卡会过期吗"]
    assert min(score(q, PASSAGE) for q in answered) > max(score(q, PASSAGE) for q in others)


def test_script_that_was_left_out_gets_no_score(embedders):
    assert embedders.cross_encoder.score("Сколько стоит упаковка?", PASSAGE) is None


def test_model_that_cannot_be_fetched_gives_no_score_and_is_tried_once(tmp_path, monkeypatch):
    tries = []

    def download(repository, filename, folder):
        tries.append(filename)
        raise Unavailable("No connection.")

    monkeypatch.setattr("shopclerk.rag.checkpoints._download", download)
    model = CrossEncoder(tmp_path, lambda: tmp_path)

    assert [model.score(question, PASSAGE) for question in ("One?", "Two?")] == [None, None]
    assert len(tries) == 1
