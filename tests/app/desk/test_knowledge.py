import pytest

from shopclerk.services.knowledge.editing import MAX_TEXT_BYTES
from tests.support.desk import page_of, text_of

HOME = "/staff/knowledge"
PARKING = "# Parking\n\nCustomers park free behind the showroom."
WRAPPING = "Yes, we wrap any item in recycled paper for 3 USD."


@pytest.fixture
def shop(start):
    """A real shop, with no documents."""
    return start(demo=False)


def reply_to(shop, question):
    return shop.chat(None).say(question)["reply"]


def edit_form(desk, source):
    form = page_of(desk.get(f"{HOME}/document", source=source)).select_one("form:has(textarea)")
    return {field["name"]: field["value"] for field in form.select("[name=source], [name=as_of]")}


def gaps_at(desk):
    """For each group, its wordings with their tick boxes' values."""
    return [
        {tick.text.strip(): tick.input["value"] for tick in gap.select(".tick")}
        for gap in page_of(desk.get(f"{HOME}/unanswered")).select(".gap")
    ]


def answer(desk, ticks, text=WRAPPING, question="Do you offer gift wrapping?"):
    return desk.post(
        f"{HOME}/unanswered/answer", wordings=list(ticks), question=question, text=text
    )


def test_document_is_answered_from_as_it_is_written_edited_and_removed(shop, sign_in):
    desk, question = sign_in(shop), "Where can I park my car?"
    assert "No documents yet" in text_of(desk.get(HOME))

    desk.post(f"{HOME}/new", name="parking", text=PARKING)
    assert "park free behind" in reply_to(shop, question)

    form = edit_form(desk, "parking.md")
    desk.post(f"{HOME}/document", **form, text=PARKING.replace("behind", "under"))
    assert "park free under" in reply_to(shop, question)

    desk.post(f"{HOME}/remove", source="parking.md")
    assert "park free" not in reply_to(shop, question)


def test_nobodys_text_is_overwritten_unseen(shop, sign_in):
    desk = sign_in(shop)
    desk.post(f"{HOME}/new", name="parking", text=PARKING)
    form = edit_form(desk, "parking.md")
    desk.post(f"{HOME}/document", **form, text=f"{PARKING}\n\n<!-- Ask the landlord -->")

    stale = desk.post(f"{HOME}/document", **form, text="# Parking\n\nNone.")
    same_name = desk.post(f"{HOME}/new", name="parking.md", text="# Parking\n\nNone.")

    assert (stale.status_code, same_name.status_code) == (422, 422)
    assert "Ask the landlord" in text_of(desk.get(f"{HOME}/document", source="parking.md"))


def test_upload_adds_the_readable_files_and_names_the_others(shop, sign_in):
    desk = sign_in(shop)
    files = {
        "常见 问题.csv": "问题;答案\n可以停车吗？;展厅后面可以免费停车。\n".encode("gb18030"),
        "scan.pdf": b"not a PDF",
        "photo.png": b"\x89PNG",
        "book.txt": b"Words and more words. " * (MAX_TEXT_BYTES // 20),
    }

    response = desk.post(f"{HOME}/upload", files=[("files", each) for each in files.items()])

    told = text_of(response)
    assert "scan.pdf: The file is damaged" in told
    assert "photo.png: Save it as" in told
    assert "book.txt: The desk takes 300 kB" in told
    assert text_of(desk.get(HOME), ".row-link") == "常见 问题.csv"
    assert "免费停车" in reply_to(shop, "可以停车吗？")


@pytest.mark.parametrize(
    ("question", "verdict"),
    [
        ("Who pays for return shipping?", "would answer"),
        ("Name a moon of Mars", "would not answer"),
    ],
)
def test_trying_a_question_says_whether_the_agent_would_answer(desk, question, verdict):
    page = desk.get(f"{HOME}/try", q=question)

    assert verdict in text_of(page, "#verdict")
    assert "Score" in text_of(page, ".passages")


def test_only_admins_change_knowledge(demo, desk, sign_in):
    application, ticks = sign_in(demo, "Ben", admin=False), list(gaps_at(desk)[0].values())

    attempts = [
        application.post(f"{HOME}/new", name="parking", text=PARKING),
        application.post(f"{HOME}/upload", files={"files": ("parking.md", PARKING.encode())}),
        application.post(f"{HOME}/document", **edit_form(desk, "returns.md"), text=PARKING),
        application.post(f"{HOME}/remove", source="returns.md"),
        application.post(f"{HOME}/unanswered/dismiss", wordings=ticks),
        answer(application, ticks),
    ]

    assert {attempt.status_code for attempt in attempts} == {403}
    assert "within 30 days" in text_of(application.get(f"{HOME}/document", source="returns.md"))
    assert "Asked 11 times" in text_of(application.get(f"{HOME}/unanswered"))


def test_answer_is_used_on_the_next_turn_for_every_wording_in_its_group(demo, desk):
    wrapping, *others = gaps_at(desk)
    assert {"可以包装成礼物吗？", "Faites-vous des emballages cadeaux ?"} < wrapping.keys()

    answer(desk, wrapping.values())

    for wording in [*wrapping, "Could you wrap it as a gift?"]:
        reply = reply_to(demo, wording)
        assert WRAPPING in reply
        assert "nearest" not in reply
        assert "German" not in reply
        assert not any(other in reply for other in wrapping)
    assert gaps_at(desk) == others
    assert WRAPPING not in reply_to(demo, "Who pays for return shipping?")


def test_long_answer_with_marks_in_it_is_given_whole_and_as_typed(demo, desk):
    wrapping = gaps_at(desk)[0]
    lines = ["# 1 choice: *paper* <!-- or cloth -->", "---", "```", *[WRAPPING] * 12]

    answer(desk, wrapping.values(), text="\r\n".join(lines))

    [passage] = demo.chat(None).say(next(iter(wrapping)))["sources"]
    assert passage["text"].splitlines() == lines


def test_unticked_wordings_stay_and_dismissed_ones_go(desk):
    wrapping, showroom, *_ = gaps_at(desk)
    kept, _ = wrapping.popitem()

    answer(desk, wrapping.values())
    desk.post(f"{HOME}/unanswered/dismiss", wordings=list(showroom.values()))

    left = {wording for gap in gaps_at(desk) for wording in gap}
    assert kept in left
    assert left.isdisjoint([*wrapping, *showroom])
    assert "The documents now give this" in text_of(desk.get(f"{HOME}/unanswered"))
    assert answer(desk, wrapping.values()).status_code == 422


@pytest.mark.parametrize("fault", [{"text": " "}, {"question": "?"}, {"text": "long " * 500}])
def test_unusable_answer_is_refused_and_the_questions_stay(desk, fault):
    before = gaps_at(desk)

    assert answer(desk, before[0].values(), **fault).status_code == 422
    assert gaps_at(desk) == before
