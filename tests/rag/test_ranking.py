from shopclerk.models.knowledge import Passage
from shopclerk.rag.ranking import choose


def passages(*scored):
    return [Passage(source="a.md", title=t, text=str(score), score=score) for t, score in scored]


def test_one_section_does_not_take_every_place():
    ranked = passages(("Fees", 1.9), ("Fees", 1.8), ("Fees", 1.7), ("Time", 1.5))
    assert [passage.score for passage in choose(ranked, 3)] == [1.9, 1.8, 1.5]


def test_one_section_fills_the_places_that_nothing_else_deserves():
    ranked = passages(("Fees", 1.2), ("Fees", 1.1), ("Fees", 1.05), ("Time", 0.9))
    assert choose(ranked, 5) == ranked[:3]
