"""A document is read as its reader sees it, whatever kind of file it is."""

import pytest

from tests.support.documents import OFFICE, archive, pdf, word_file

WORD = f"{OFFICE}/wordprocessingml/2006/main"
RAISED = [
    ("$7<sup>95</sup> each", "$7.95 each"),
    ("$7.<sup>95</sup>", "$7.95"),
    ("<sup>$</sup>7<sup>.95</sup>", "$7.95"),
    ("1.207<sup>95</sup> €", "1.207,95 €"),
    ("7€<sup>95</sup>", "7.95€"),
    ("7<sup>€95</sup>", "7.95€"),
    ("$7<sup>9</sup><sup>5</sup>", "$7.95"),
    ("from $60<sup>2</sup>.", "from $60."),
    ("from 60<sup>1,2</sup> USD", "from 60 USD"),
    ("$7.95<sup>12</sup>", "$7.95"),
    ("$9 per m<sup>2</sup>", "$9 per m²"),
    ("the 1<sup>st</sup> of 10<sup>3</sup>", "the 1st of 10³"),
    ("in 14<sup>1</sup> days", "in 14¹ days"),
]


def text_of(passages):
    return " ".join(" ".join(text for _, text in passages).split())


def run(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *RAISED,
        ('<b>$7</b><span style="vertical-align: super">95</span>', "$7.95"),
        ('$7<span class="price-cents">95</span> or $8<small>50</small>', "$7.95 or $8.50"),
        ('$60<sup><a href="#n">12</a></sup> or $70<a href="#n"><sup>13</sup></a>', "$60 or $70"),
    ],
)
def test_superscript_changes_no_number(read, written, meant):
    assert text_of(read("a.html", f"<p>{written}</p>")) == meant


@pytest.mark.parametrize(("written", "meant"), RAISED)
def test_superscript_in_markdown_changes_no_number(read, written, meant):
    assert text_of(read("a.md", written)) == meant


def test_superscript_in_a_pdf_changes_no_number(read):
    up, down = ") Tj /F 6 Tf 4 Ts (", ") Tj /F 10 Tf 0 Ts ("
    line = f"It is ) ' ($7{up}95{down} a m{up}2{down} from $60{up}2{down}, or $125.) Tj ("
    assert text_of(read("a.pdf", pdf([line]))) == "It is $7.95 a m² from $60, or $125."


def test_superscript_in_word_changes_no_number(read):
    parts = ["$7", "95", " from $60", "2", " a m", "2"]
    up = '<vertAlign w:val="superscript"/>'
    body = "".join(run(text, up * text.isdigit()) for text in parts)
    assert text_of(read("a.docx", word_file(f"<p>{body}</p>"))) == "$7.95 from $60 a m²"


@pytest.mark.parametrize(
    "old",
    [
        '<p style="DISPLAY: none">Free in May.</p>',
        "<div hidden><p>Free in May.</p></div>",
        '<span style="visibility:hidden">Free in May.</span>',
        '<p class="note d-none">Free in May.</p>',
        '<p style="text-decoration: line-through">Free in May.</p>',
    ],
)
@pytest.mark.parametrize(
    "entry",
    [
        "<h2>Is it free?</h2><p>It is 3 USD.</p>{}",
        "<h2>Is it free?</h2>{}<p>It is 3 USD.</p>",
        "<details><summary>Is it free?</summary>{}<p>It is 3 USD.</p></details>",
        '<button>Is it free?</button><div style="display:none">{}<p>It is 3 USD.</p></div>',
        '<h2>Is it free?</h2><div style="display:none"><p>It is 3 USD.</p>{}</div>',
    ],
)
def test_hidden_part_of_an_answer_is_left_out(read, entry, old):
    assert read("a.html", entry.format(old)) == [("Is it free?", "It is 3 USD.")]


@pytest.mark.parametrize(
    "page",
    [
        "<h3>Fees</h3><div hidden>One.</div><h3>Tax</h3><div hidden>Two.</div><p>Ask us.</p>",
        '<div><div>Fees</div><div class="hidden">One. Two.</div></div><p>Ask us.</p>',
        '<p>One.<span id="m" hidden> Two.</span></p><a href="#m">Read more</a>',
        '<div>One.</div><div role="tabpanel" hidden>Two.</div>',
        '<p>One.</p><p class="hidden md:block">Two.</p>',
        '<body style="display:none"><p>One. Two.</p></body>',
    ],
)
def test_text_that_a_visitor_can_unfold_stays(read, page):
    assert {"One.", "Two."} <= set(text_of(read("a.html", page)).split())


def test_hidden_entry_row_or_item_is_left_out(read):
    page = "<ul><li>Mugs<li hidden>Pots<li>Pans</ul><div hidden><h2>Old?</h2>Yes.</div>"
    page += "<table><tr><th>To<th>Fee<tr hidden><td>Peru<td>1<tr><td>Chile<td>2</table>"
    assert text_of(read("a.html", page)) == "- Mugs - Pans To: Chile; Fee: 2"


def test_words_hidden_deleted_and_struck_out_text_is_left_out(read):
    styles = '<style w:type="character" w:styleId="Note"><rPr><vanish/></rPr></style>'
    styles += '<style w:type="paragraph" w:styleId="Aside"><basedOn w:val="Note"/></style>'
    runs = run("Within ") + "<del><r><delText>7</delText></r></del>" + f"<ins>{run('21')}</ins>"
    for effect in ("<vanish/>", "<dstrike/>", '<rStyle w:val="Note"/>'):
        runs += run(" or 60", effect)
    aside = run("Or 90.") + run("days.", '<vanish w:val="0"/>')
    body = f'<body><p>{runs}</p><p><pPr><pStyle w:val="Aside"/></pPr>{aside}</p></body>'
    parts = {
        f"word/{root}.xml": f'<{root} xmlns="{WORD}" xmlns:w="{WORD}">{xml}</{root}>'
        for root, xml in (("document", body), ("styles", styles))
    }
    assert text_of(read("a.docx", archive(parts))) == "Within 21 days."


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        ('<td><img src="a.png" alt="No">', "No"),
        ('<td><img alt="No"> (not once worn)', "No (not once worn)"),
        ('<td><img alt="No"> No', "No"),
        ('<td><img alt="Yes" hidden><img alt="No">', "No"),
        ('<td><span title="No"><i aria-label="No"></i></span>', "No"),
        ("<td><svg><title>No</title><path/></svg>", "No"),
        ('<td aria-label="No"><svg></svg>', "No"),
        ('<td><i class="fa fa-times"></i>', "✗"),
    ],
)
def test_icon_in_a_table_is_read_as_its_label(read, cell, meant):
    page = f'<img alt="Our shop"><table><tr><th>Item<th>Returnable<tr><td>Socks{cell}</table>'
    assert text_of(read("a.html", page)) == f"Item: Socks; Returnable: {meant}"


def test_markdown_loses_struck_out_text_and_keeps_its_icons(read):
    text = "~~$9~~ <del>$8</del> $7, ~5 days\n\n|Item|Returnable|\n|-|-|\n|Socks|![No](n.png)|"
    assert text_of(read("a.md", text)) == "$7, ~5 days Item: Socks; Returnable: No"


@pytest.mark.parametrize(
    ("column", "live", "draft"),
    [
        ("Status", "Published", "Draft"),
        ("Article state", "", "ARCHIVED"),
        ("is_published", "true", "false"),
        ("Draft?", "no", "yes"),
        ("Statut", "Publié", "Brouillon"),
        ("状态", "已发布", "草稿"),
    ],
)
def test_row_that_is_not_published_is_left_out(read, column, live, draft):
    rows = f"Question,Answer,{column}\nFees?,None.,{live}\nPoints?,Soon.,{draft}\n,Many.,\n"
    assert read("a.csv", f"{rows}Tax?,Included.,{live}") == [
        ("Fees?", "None."),
        ("Tax?", "Included."),
    ]


@pytest.mark.parametrize(
    ("answer", "meant"),
    [
        ("<h1>Yes</h1><p><b>5%</b>&nbsp;off.</p><p hidden>Or 9%.</p>", "Yes 5% off."),
        ("See <a href='https://a.example/f'>this</a>.", "See this (https://a.example/f)."),
        ("Pots &amp; pans<br>Mugs", "Pots & pans Mugs"),
        ("Write <order number> if it is < 5 kg.", "Write <order number> if it is < 5 kg."),
    ],
)
def test_html_in_a_sheets_cells_is_read_as_a_page_is(read, answer, meant):
    passages = read("a.csv", f"Question,Answer\n<p>Q&amp;A?</p>,{answer}")
    assert ([title for title, _ in passages], text_of(passages)) == (["Q&A?"], meant)
