import pytest

from shopclerk.rag.splitting import PASSAGE_BYTES, split


def titled(source, markdown):
    return [(excerpt.title, excerpt.text) for excerpt in split(source, markdown)]


def texts(markdown):
    return [excerpt.text for excerpt in split("a.md", markdown)]


def test_passage_carries_the_headings_above_it():
    markdown = "Hello.\n# Returns\n## Fees\nNone.\n### Abroad\nSome.\n## Time\nA month."
    assert titled("help/shop_terms.md", markdown) == [
        ("shop terms", "Hello."),
        ("Returns › Fees", "None."),
        ("Returns › Fees › Abroad", "Some."),
        ("Returns › Time", "A month."),
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "Parcel {} costs 4.50 USD, e.g. by U.S. Mail, and is insured. ",
        "第{}件商品签收后，可以退货。",
    ],
)
def test_long_section_is_cut_between_sentences(sentence):
    whole = "".join(sentence.format(number) for number in range(40))
    pieces = texts(whole)
    assert len(pieces) > 2
    assert all(piece.endswith(sentence.strip()[-5:]) for piece in pieces)
    assert "".join(pieces).replace(" ", "") == whole.replace(" ", "")


def test_text_with_nowhere_to_break_is_still_cut_to_size():
    unbroken = "".join(map(chr, range(0x4E00, 0x5200)))
    assert all(len(piece.encode()) <= PASSAGE_BYTES for piece in texts(unbroken))


def test_markup_becomes_text_that_can_be_quoted():
    markdown = "Use the **blue**\n[form](https://example.com/f).![logo](l.png)\n\n3. Pack\n4. Send"
    assert texts(markdown) == ["Use the blue form (https://example.com/f).\n\n3. Pack\n4. Send"]


def test_heading_may_be_typed_with_a_no_break_space():
    assert titled("a.md", "#\xa0Fees\nNone.") == [("Fees", "None.")]


def test_wrapped_chinese_gains_no_spaces():
    assert texts("签收后可以\n退货。") == ["签收后可以退货。"]


def test_table_rows_carry_their_column_names():
    table = "| Zone | Days |\n|---|---|\n| Europe | 7 |\n| Asia | 14 |"
    assert texts(table) == ["Zone: Europe; Days: 7\nZone: Asia; Days: 14"]


def test_bold_line_is_a_heading_unless_it_is_a_sentence():
    assert titled("a.md", "# Help\n\n**Fees**\n\n**There are none.**\n\nReally.") == [
        ("Help › Fees", "There are none.\n\nReally.")
    ]


@pytest.mark.parametrize(
    "entry", ["**{}**\n{}\n\n", "**{}**  \n{}\n", "**{}** {}\n\n", "1. **{}**\n   {}\n"]
)
def test_bold_question_heads_the_answer_in_its_paragraph(entry):
    answers = [("Is it free?", "Yes."), ("Is it fast?", "No.")]
    assert titled("a.md", "".join(entry.format(*pair) for pair in answers)) == answers


def test_bold_label_heads_the_bold_questions_below_it():
    markdown = "**Delivery**\n\n**Is it free?**\n\nYes.\n\n**Returns**\n\n**How long?**\n\nA month."
    assert titled("a.md", markdown) == [
        ("Delivery › Is it free?", "Yes."),
        ("Returns › How long?", "A month."),
    ]


def test_bold_name_stays_with_its_address():
    assert texts("Send it to:\n\n**Juniper Ltd**\\\n12 Elm St.") == [
        "Send it to:\n\nJuniper Ltd\n12 Elm St."
    ]


@pytest.mark.parametrize(
    ("link", "text"),
    [
        ("[returns](https://a.example/returns)", "returns (https://a.example/returns)"),
        ("[a.example/returns](https://www.a.example/returns)", "a.example/returns"),
        ("[returns](/returns)", "returns (/returns)"),
        ("[us](mailto:help@a.example?subject=Hi)", "us (help@a.example)"),
        ("[+1 555 0100](tel:+15550100)", "+1 555 0100"),
        ("[fees](#fees)", "fees"),
        ("[fees](fees.md#abroad)", "fees"),
    ],
)
def test_link_keeps_an_address_that_adds_something(link, text):
    assert texts(link) == [text]


def test_front_matter_and_comments_are_never_quoted():
    assert texts("---\nowner: Ann\n---\nNo fees. <!-- ask\nlegal -->") == ["No fees."]


def test_html_in_a_document_stays_text():
    assert texts("<img src=x onerror=alert(1)>") == ["<img src=x onerror=alert(1)>"]
