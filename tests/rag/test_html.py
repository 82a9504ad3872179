import pytest

from shopclerk.models.errors import TooLarge

ANSWERS = [("Do you wrap gifts?", "Yes, for 3 USD."), ("Are returns free?", "They are.")]
FAQ = "".join("<h2>{}</h2><p>{}</p>".format(*pair) for pair in ANSWERS)


@pytest.mark.parametrize(
    "entry",
    [
        "<p><strong>{}<br></strong>{}</p>",
        "<p><b>{}</b><br>{}</p>",
        "<b>{}</b><br>{}<br><br>",
        "<p><b>{}</b>{}</p>",
        "<p><strong><em>{}</em></strong><b> </b><br>{}</p>",
        "<p>3. <b>{}</b><br>{}</p>",
        '<b style="font-weight:normal"><p><span style="font-weight:700">{}</span><p>{}</p></b>',
        "<ol><li><p><b>{}</b></p></li></ol><p>{}</p>",
        "<button>{}</button><div>{}</div>",
        '<button aria-expanded="false">{} <span>+</span></button><div aria-hidden="true">{}</div>',
        '<h3><button>{}<i aria-hidden="true">expand_more</i></button></h3><div hidden>{}</div>',
        '<ul><li><a data-toggle="collapse" href="#a">{}</a><div id="a">{}</div></li></ul>',
        "<div><header><button>{}</button></header><p>{}</p><button>Copy link</button></div>",
        '<input type="checkbox"><label>{}</label><div>{}</div>',
        '<div><div class="q"><span>{}</span></div><div>{}</div></div>',
        "<details><summary><h3>{}</h3></summary>{}</details>",
        "<table><tr><td>{}<td>{}</table>",
    ],
)
def test_question_heads_its_answer_however_the_page_marks_it(read, entry):
    assert read("a.html", "".join(entry.format(*pair) for pair in ANSWERS)) == ANSWERS


def test_accordion_title_need_not_be_a_question(read):
    page = '<button class="accordion">Fees</button><p>None.<p><a aria-expanded="0">Read more</a>'
    assert read("a.html", page) == [("Fees", "None.")]


def test_button_in_a_sentence_is_part_of_it(read):
    assert read("a.html", "Press <button>Return</button>.") == [("a", "Press Return.")]


def test_each_tab_heads_its_own_panel(read):
    tabs = "".join(f'<button role="tab" aria-controls="{n}">{n}</button>' for n in ("EU", "US"))
    page = f'{tabs}<div id="EU">Free.</div><div id="US">9 USD.</div>'
    assert read("a.html", page) == [("EU", "Free."), ("US", "9 USD.")]


def test_emphasis_leaves_no_marks_and_struck_out_text_is_gone(read):
    page = "<p>运费<b>（含税）</b>为<s>12</s><i>9.</i>00元。</p>"
    assert read("a.html", page) == [("a", "运费（含税）为9.00元。")]


@pytest.mark.parametrize(
    "banner",
    [
        '<div id="cookie-banner">We use cookies.</div>',
        '<div class="cookies">We use cookies.</div>',
        '<div class="x9"><p>We use cookies.</p><div><button>Accept all</button></div></div>',
        '<div class="gdpr"><h2>Privacy</h2><div>Cookies help. <a href="#">Got it</a></div></div>',
        '<div role="dialog"><p>Wir verwenden Cookies.</p></div>',
        '<dialog>Get 10% off! <input type="email"></dialog>',
    ],
)
def test_banner_is_no_part_of_the_page(read, banner):
    assert read("a.html", banner + FAQ) == ANSWERS


def test_page_about_cookies_is_kept(read):
    page = """<body class="cookie-consent"><div class="cookies"><h2>Cookies</h2>
        <p>Our cookies are vegan. See <a>what we accept</a>.</p></div>"""
    assert read("a.html", page) == [("Cookies", "Our cookies are vegan. See what we accept.")]


@pytest.mark.parametrize(
    ("head", "address"),
    [
        ("", "../form%20(a)"),
        ('<base href="https://a.example/help/faq/">', "https://a.example/help/form%20(a)"),
        ('<link rel="canonical" href="https://a.example/x/y">', "https://a.example/form%20(a)"),
        ("<!-- saved from url=(0021)https://a.example/x/y -->", "https://a.example/form%20(a)"),
    ],
)
def test_relative_link_keeps_the_fullest_address_that_the_page_gives(read, head, address):
    [(_, text)] = read("a.html", f'{head}<p>Use the <a href="../form (a)">form</a>.</p>')
    assert text == f"Use the form ({address.replace('(', '%28').replace(')', '%29')})."


@pytest.mark.parametrize(
    ("table", "lines"),
    [
        (
            "<tr><th>Zone<th>Speed<th>Fee<tr><td rowspan=2>EU<td>Slow<td>4<tr><td>Fast<td>9",
            ["Zone: EU; Speed: Slow; Fee: 4", "Zone: EU; Speed: Fast; Fee: 9"],
        ),
        (
            "<tr><td>Zone<td>Fee<td>Days<tr><td>EU<td rowspan=0>4<td>2<tr><td>UK<td>3",
            ["Zone: EU; Fee: 4; Days: 2", "Zone: UK; Fee: 4; Days: 3"],
        ),
        (
            "<tr><th rowspan=2>Zone<th colspan=2>Fee<tr><th>Slow<th>Fast"
            "<tr><th>EU<td colspan=2>Free",
            ["Zone: EU; Fee Slow: Free; Fee Fast: Free"],
        ),
        (
            "<tr><td colspan=2>Rates<tr><td>Speed<td>Fee<tr><td colspan=2>EU<tr><td>Slow<td>4"
            "<tr><td colspan=2>UK<tr><td>Slow<td>5 | 6<tr><td colspan=2>With VAT",
            ["Rates", "EU; Speed: Slow; Fee: 4", "UK; Speed: Slow; Fee: 5 | 6", "With VAT"],
        ),
        (
            "<caption>Hours</caption><tr><td>Monday<td>9 to 5<tr><td>Sunday<td>Closed",
            ["Hours", "Monday: 9 to 5", "Sunday: Closed"],
        ),
        (
            "<tr><th>Carrier<td>DHL<tr><th>Tracked<td>Yes",
            ["Carrier: DHL", "Tracked: Yes"],
        ),
        (
            "<tr><td>Fees:<td><table><tr><th>Zone<th>Fee<tr><td>EU<td>4</table>",
            ["Fees:", "Zone: EU; Fee: 4"],
        ),
    ],
)
def test_each_value_of_a_table_stays_under_its_own_name(read, table, lines):
    [(_, text)] = read("a.html", f"<table>{table}</table>")
    assert list(filter(None, text.splitlines())) == lines


def test_table_that_merged_cells_make_huge_is_refused(read):
    with pytest.raises(TooLarge, match="merged cells"):
        read("a.html", "<table><tr><td>a<td rowspan=0 colspan=1000>b" + "<tr><td>c" * 2000)
