from datetime import date, datetime, time
from io import BytesIO
from pathlib import Path

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from shopclerk.rag.cell_formats import shown
from tests.support.documents import archive

SHOWN = [
    ("Delivery › How much off?", "20%"),
    ("Delivery › How much is it?", "€4.90"),
    ("Delivery › Where are the rates?", "Here (https://a.example/rates)"),
    ("Delivery › And abroad?", "Here (https://a.example/rates)"),
]
STILL_SHOWN = [("How much?", "$7.95\n\nAsk us.")]


def saved(book):
    book.save(content := BytesIO())
    return content.getvalue()


def sheet_of(*rows):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    return sheet


def test_xlsx_is_read_with_its_formats_links_and_merged_cells(read):
    sheet = sheet_of(
        ("Category", "Question", "Answer"),
        ("Delivery", "How much off?", 0.2),
        (None, "How much is it?", 4.9),
        (None, "Where are the rates?", "Here"),
        (None, "And abroad?"),
        (None, "Not worked out?", "#REF!"),
    )
    sheet["C2"].number_format, sheet["C3"].number_format = "0%", '"€"0.00'
    sheet["C4"].hyperlink = "https://a.example/rates"
    sheet.merge_cells("A2:A5")
    sheet.merge_cells("C4:C5")
    sheet.parent.copy_worksheet(sheet).sheet_state = "hidden"
    sheet.parent.worksheets[1]["C2"] = "A draft"

    assert read("faq.xlsx", saved(sheet.parent)) == SHOWN


def test_xls_is_read_in_the_same_way(read):
    assert read("faq.xls", Path(__file__).with_name("faq.xls").read_bytes()) == SHOWN


def test_ods_is_read_in_the_same_way(read):
    def cell(text, attributes=""):
        return f"<t:table-cell {attributes}><x:p>{text}</x:p></t:table-cell>"

    covered, link = "<t:covered-table-cell/>", '<x:a l:href="https://a.example/rates">Here</x:a>'
    rows = [
        cell("Category") + cell("Question") + cell("Answer"),
        cell("Delivery", 't:number-rows-spanned="4"') + cell("How much<x:s/>off?") + cell("20%"),
        covered + cell("How much is it?") + cell("€4.90", 'o:value="4.9"'),
        covered + cell("Where are the rates?") + cell(link, 't:number-rows-spanned="2"'),
        covered + cell("And abroad?") + '<t:table-cell t:number-columns-repeated="16000"/>',
    ]
    table = "".join(f"<t:table-row>{row}</t:table-row>" for row in rows)
    content = f"<o:spreadsheet><t:table>{table}</t:table></o:spreadsheet>"

    assert read("faq.ods", archive({"content.xml": content})) == SHOWN


@pytest.mark.parametrize("is_hidden", [True, False])
def test_what_is_hidden_or_struck_out_in_xlsx_is_left_out(read, is_hidden):
    old, cents = InlineFont(strike=True), InlineFont(vertAlign="superscript")
    sheet = sheet_of(
        ("Question", "Answer", "Answer now", "Status"),
        ("How much?", "Old.", CellRichText(TextBlock(old, "$9 "), "$7", TextBlock(cents, "95"))),
        (None, "Old.", "Ask us."),
        ("Is it free?", "Old.", "Always."),
        (None, "Old.", "Even abroad."),
        ("Gift wrap?", "Old.", "Yes."),
        ("Points?", "Old.", "Soon.", "Draft"),
    )
    sheet.column_dimensions["B"].hidden = sheet.column_dimensions["D"].hidden = True
    sheet.row_dimensions[4].hidden, sheet["A4"].font = is_hidden, Font(strike=not is_hidden)
    sheet["C6"].font, sheet["C6"].hyperlink = Font(strike=True), "https://a.example/wrap"

    assert read("faq.xlsx", saved(sheet.parent)) == STILL_SHOWN


def test_what_is_hidden_or_struck_out_in_xls_is_left_out(read):
    assert read("faq.xls", Path(__file__).with_name("withdrawn.xls").read_bytes()) == STILL_SHOWN


def test_what_is_hidden_or_struck_out_in_ods_is_left_out(read):
    def row(question, answer, of_row="", of_answer=""):
        cells = [("", question), ("", "Answer"), (of_answer, answer)]
        xml = "".join(f"<table-cell {a}><p>{text}</p></table-cell>" for a, text in cells)
        return f"<table-row {of_row}>{xml}</table-row>"

    content = f"""<spreadsheet>
        <style name="old"><text-properties text-line-through-style="solid"/></style>
        <style name="up"><text-properties text-position="super 58%"/></style>
        <table><table-column/><table-column visibility="collapse"/>
        {row("Question", "Answer now")}
        {row("How much?", '<span style-name="old">$9 </span>$7<span style-name="up">95</span>')}
        {row("", "Ask us.")}
        {row("Is it free?", "Always.", 'visibility="collapse"')}
        {row("Gift wrap?", "Yes.", "", 'style-name="old"')}
        {row("Not worked out?", "#REF!")}
        </table></spreadsheet>"""

    assert read("faq.ods", archive({"content.xml": content})) == STILL_SHOWN


def test_merged_question_has_all_its_answers_and_a_merged_row_heads_those_below(read):
    sheet = sheet_of(
        ("Questions and answers",),
        ("Question", "Answer"),
        ("Returns",),
        ("How?", "Pack it."),
        (None, "Send it."),
        ("Where is the form?", '=HYPERLINK("https://a.example/form","Form")'),
    )
    for area in ("A1:B1", "A3:B3", "A4:A5"):
        sheet.merge_cells(area)

    assert read("faq.xlsx", saved(sheet.parent)) == [
        ("Returns › How?", "Pack it.\n\nSend it."),
        ("Returns › Where is the form?", "https://a.example/form"),
    ]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1200, "General", "1200"),
        (0.075, "0.0%", "7.5%"),
        (15, '0"%"', "15%"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (2.675, "[$USD]\\ 0.00", "USD 2.68"),
        (3.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$3.50"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
        (-5, '"$"0;[Red]\\("$"0\\)', "($5)"),
        (-5, '"$"0', "-$5"),
        (0, '"$"0.00;;"Free"', "Free"),
        (30, '0" days; no more"', "30 days; no more"),
        (30, 'General" kg"', "30 kg"),
        (1067, "00000", "01067"),
        (8005550100, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(800) 555-0100"),
        (25000, '0,"k"', "25k"),
        (1.5, '# ?/?" in"', "1 1/2 in"),
        (120, "0.00E+00", "120"),
        (datetime(2026, 12, 4), "mm-dd-yy", "2026-12-04"),  # noqa: DTZ001
        (date(2026, 12, 4), "[$-409]dddd\\,\\ d\\ mmmm;@", "Friday, 4 December"),
        (date(2026, 12, 4), "DD.MM.YYYY", "04.12.2026"),
        (time(17, 5), "h:mm AM/PM", "5:05 PM"),
        (time(17, 5), "hh:mm", "17:05"),
    ],
)
def test_value_is_shown_as_its_format_says(value, number_format, text):
    assert shown(value, number_format) == text
