import csv

from tests.support.desk import page_of, text_of
from tests.support.questioning import Questioning, write_csv


def test_the_page_starts_on_live_and_each_opener_gets_an_answer(demo, desk):
    Questioning(demo.application).add()
    start = desk.get("/staff/analyst")
    *openers, _ = (button.text for button in page_of(start).select(".offers button"))

    for opener in openers:
        page = desk.submit(start, opener, question=opener)
        assert text_of(page, ".source").startswith("Data set: live"), opener
        assert page_of(page).select(".bars, .rows td"), opener
        assert "I can answer these" not in text_of(page)
    assert len(page_of(page).select(".sessions a")) == len(openers) == 4


def test_a_declined_question_has_buttons_for_questions_that_get_an_answer(demo, desk):
    page = desk.post("/staff/analyst/ask", question="How many orders did we get last week?")
    offer = page_of(page).select_one(".offers button").text

    answered = desk.submit(page, offer, question=offer)

    assert "I cannot count “orders”" in text_of(page, "#latest")
    assert "I counted the conversations where category is “order”" in text_of(answered, "#latest")


def test_text_stays_text_on_the_page_and_in_the_download(demo, desk, tmp_path):
    texts = ["=1+1", " @SUM(A1)", "-2+3", "a;=1+1", "<img src=x onerror=alert(1)>"]
    rows = [["message", "queue"], *([text, "Sales"] for text in texts)]
    Questioning(demo.application).add(write_csv(tmp_path / "hostile.csv", rows))

    page = desk.post("/staff/analyst/ask", question="Show examples of sales", dataset="help")
    download = desk.get(page_of(page).select_one("a[download]")["href"])

    assert (texts[-1] in text_of(page, ".rows"), page_of(page).select("main img")) == (True, [])
    _, *cells = (row[0] for row in csv.reader(download.content.decode("utf-8-sig").splitlines()))
    assert set(cells) == {"'=1+1", "'@SUM(A1)", "'-2+3", "a;'=1+1", texts[-1]}


def test_a_session_and_a_profile_are_their_owners_to_see_and_to_remove(demo, sign_in, stranger):
    mia, sam = sign_in(demo, "Mia", admin=False), sign_in(demo, "Sam")
    page = mia.post("/staff/analyst/ask", question="Show examples of delivery questions")
    session, link = page.url.params["session"], page_of(page).select_one("a[download]")["href"]

    assert text_of(page, ".remembered") == "Interests delivery"
    assert sam.get("/staff/analyst", session=session).status_code == 404
    assert sam.post("/staff/analyst/ask", session=session, question="more").status_code == 404
    assert sam.get(link).status_code == 404
    assert "csv" not in stranger(demo).get(link).headers["content-type"]
    mia.post("/staff/analyst/forget", key="interests", value="delivery")
    emptied = mia.post("/staff/analyst/delete", session=session)
    assert page_of(emptied).select(".remembered, .sessions") == []
