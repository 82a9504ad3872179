import pytest

from shopclerk.models.errors import BadInput
from tests.support.documents import pdf, word_file, workbook

SHEET = 'Question,Answer\nDo you wrap gifts?,"Yes, for 3 USD."\nAre returns free?,They are.\n'
ANSWERS = [("Do you wrap gifts?", "Yes, for 3 USD."), ("Are returns free?", "They are.")]
POLICY = [("Returns › Fees", "We charge none."), ("Returns › Time", "You have 30 days.")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_encoding_does_not_change_the_text(read, encoding):
    text = "如果商品有质量问题、退货运费由我们承担。因其他原因退货的，邮费由您自己承担。"
    assert read("A.MD", f"# 退货\r\n{text}".encode(encoding)) == [("退货", text)]


@pytest.mark.parametrize(
    "text", ["Les frais sont à votre charge. Où est l’envoi ?", "Größe ändern? Für 5 € möglich."]
)
def test_western_windows_text_keeps_its_accents(read, text):
    assert read("a.md", text.encode("cp1252")) == [("a", text)]


@pytest.mark.parametrize(
    "text",
    [
        "Returns\n\nFees\n\nWe charge none.\n\nTime\n\nYou have 30 days.",
        "Returns\n=======\nFees\n    We charge\n    none.\nTime\n    You have 30 days.",
    ],
)
def test_plain_text_gets_its_headings_back(read, text):
    assert read("a.txt", text) == POLICY


def test_questions_in_plain_text_head_their_answers(read):
    assert read("a.txt", "".join(f"Q: {q}\nA: {a}\n" for q, a in ANSWERS)) == ANSWERS


def test_short_lines_of_plain_text_are_not_lost_as_headings(read):
    lines = ["We are here.", "12 Elm Street", "Springfield", "Phone: 555 0100", "#1 in *town*"]
    assert read("a.txt", "\n".join(lines)) == [("a", "\n\n".join(lines))]


def test_web_page_is_read_without_its_frame(read):
    page = """<title>Returns</title><header>Sale!</header><nav>Home</nav><script>track()</script>
        <h2>Fees</h2><p>We charge
        <b>none</b>.</p><!-- draft -->
        <h2>Time</h2>You have 30&nbsp;days.<footer>Imprint</footer>"""
    assert read("a.html", page) == POLICY


@pytest.mark.parametrize(
    "entry", ["<details><summary>{}</summary>{}</details>", "<dl><dt>{}</dt><dd>{}</dd></dl>"]
)
def test_questions_on_a_web_page_head_their_answers(read, entry):
    assert read("a.html", "".join(entry.format(*pair) for pair in ANSWERS)) == ANSWERS


def test_word_headings_are_styles_or_bold_lines(read):
    body = '<p><pPr><pStyle w:val="Heading1"/></pPr><r><t>Returns</t></r></p>' + "".join(
        f"<p><r><rPr><b/></rPr><t>{title.split()[-1]}</t></r></p><p><r><t>{text}</t></r></p>"
        for title, text in POLICY
    )
    assert read("a.docx", word_file(body)) == POLICY


def test_bold_question_above_a_line_break_in_word_heads_its_answer(read):
    entry = "<p><r><rPr><b/></rPr><t>{}</t><br/></r><r><t>{}</t></r></p>"
    assert read("a.docx", word_file("".join(entry.format(*pair) for pair in ANSWERS))) == ANSWERS


@pytest.mark.parametrize(
    "label", ["Page 1", "Page 1 of 1", "- 1 -", "1/1", "Seite 1 von 1", "Juniper terms | Page 1"]
)
def test_pdf_of_one_page_loses_its_page_number(read, label):
    assert read("a.pdf", pdf(["Fees", "We charge none.", label])) == [("Fees", "We charge none.")]


@pytest.mark.parametrize("last", ["24/7", "30", "See the table on page 1"])
def test_pdfs_last_line_stays_if_it_is_no_page_number(read, last):
    assert read("a.pdf", pdf(["Days to return:", last]))[0][1].endswith(last)


def test_price_list_loses_no_rows_at_the_edges_of_pages(read):
    rows = [f"Up to {kilos} kg: {kilos + 4} USD" for kilos in range(1, 11)]
    [(_, text)] = read("a.pdf", pdf([*rows[:5], "Rates 2026, p1"], [*rows[5:], "Rates 2026, p2"]))
    assert text.split("\n\n") == rows


def test_page_printed_from_a_browser_has_its_rows_and_not_the_browsers_lines(read):
    text = ["Our rates are these:", "Canada 9 USD", "Mexico 14 USD", "All include tax."]
    frame = ["3/4/26, 8:22 AM Rates", "https://a.example/rates 1/1"]
    assert read("a.pdf", pdf(text + frame)) == [("a", "\n\n".join(text))]


def test_pdf_sentence_is_joined_over_lines_and_pages(read):
    start = "You can send back any item that you bought from us, in the"
    first = ["Juniper terms", "Returns", start, "Page 1"]
    second = ["Juniper terms", "United States or else-", "where.", "Fees", "None at all.", "Page 2"]
    assert read("a.pdf", pdf(first, second)) == [
        ("Returns", f"{start} United States or elsewhere."),
        ("Fees", "None at all."),
    ]


@pytest.mark.parametrize(
    "sheet",
    [
        SHEET,
        SHEET.replace("?,", "?;").replace("n,A", "n;A"),
        SHEET.replace("?,", "?\t").replace("n,A", "n\tA"),
        SHEET.replace("Question,Answer", " QUESTIONS , answer_text "),
        SHEET.replace("Question,Answer", "问题,答案"),
        SHEET.replace("Question,Answer\n", ""),
        SHEET.replace("Question,Answer", "prompt,response"),
        SHEET.replace("Question,Answer", "Pregunta,Respuesta"),
        SHEET.replace("Question,Answer", "Our FAQ\nThey ask,We say"),
        "".join(f'"{a}",{q}\n' for q, a in ANSWERS),
        "id,title,answer\n" + "".join(f'7,{q},"{a}"\n' for q, a in ANSWERS),
        "Questions and answers\n\n" + SHEET.replace("\n", "\r\n,\r\n"),
        SHEET + "Not answered yet?,\n",
        "Answer,Question ID,Our question\n" + "".join(f'"{a}",7,{q}\n' for q, a in ANSWERS),
    ],
)
def test_sheet_reads_the_same_however_it_was_saved(read, sheet):
    assert read("faq.csv", sheet) == ANSWERS


def test_sheet_with_columns_for_each_language_gives_them_all(read):
    sheet = "Question,Answer,Frage (DE),Antwort (DE)\nIs it free?,Yes.,Ist es gratis?,Ja."
    assert read("faq.csv", sheet) == [("Is it free?", "Yes."), ("Ist es gratis?", "Ja.")]


def test_category_is_part_of_the_title(read):
    sheet = "Category,Question,Answer\nRefunds,How long?,# of days: 5"
    assert read("faq.csv", sheet) == [("Refunds › How long?", "# of days: 5")]


def test_every_sheet_with_questions_is_read(read):
    notes = [("Last changed by Ann",)]
    book = workbook(notes, [("Question", "Answer"), ANSWERS[0]], [("Frage", "Antwort"), ANSWERS[1]])
    assert read("faq.ods", book) == ANSWERS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "sku,price\n1,2", "Head one column Question"),
        ("a.csv", SHEET.replace('"', ""), "Row 2 has more cells"),
        ("a.csv", SHEET.replace('USD."', "USD."), "quotation mark"),
        ("a.xlsx", "text", "not a workbook"),
        ("a.docx", "text", "not a Word file"),
        ("a.pdf", "text", "not a PDF"),
        ("a.pdf", pdf([]), "OCR"),
        ("a.doc", "text", "Save it as"),
        ("a.md", "", "empty"),
        ("a.txt", bytes(range(256)) * 4, "not text"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_unreadable_file_names_the_cause(read, name, content, cause):
    with pytest.raises(BadInput, match=cause):
        read(name, content)
