import pytest
from bs4 import BeautifulSoup

from shopclerk.app.chat.markup import to_html, to_plain_text
from shopclerk.models.actions import Stage
from tests.support.hand_offs import Staff
from tests.support.small_shop import STAFF, item, order

TYPED = [
    "It is 20*35*60 cm, or *about* that",
    "# 4711",
    "3. May\n7. June",
    "> 5 kg &amp; __init__ \\* `x` <b>",
    "Total\n---\n\n    indented  twice",
    "[1]: see below",
    "| a | b |\n|---|---|",
]


def shown(html):
    return BeautifulSoup(html.replace("<br>", "\n"), "html.parser")


def test_staffs_replies_are_shown_as_typed(demo):
    chat, staff = demo.chat(), Staff(demo)
    chat.say("Hello")

    for text in TYPED:
        staff.do("reply", chat, text)

    assert [shown(each["html"]).get_text() for each in chat.messages()[2:]] == TYPED


def test_web_addresses_in_staffs_reply_are_links_and_nothing_else_is(demo):
    chat = demo.chat()
    chat.say("Hello")
    text = (
        "See https://a.example/x_y_z?a=1&b=2. (Or https://b.example/Mug_(blue)) "
        'javascript:alert(1) https://c.example/"onclick="x 见https://d.example/页。'
    )

    Staff(demo).do("reply", chat, text)

    html = shown(chat.messages()[-1]["html"])
    assert html.get_text() == text
    assert [link.attrs for link in html.select("a")] == [
        {"href": "https://a.example/x_y_z?a=1&b=2"},
        {"href": "https://b.example/Mug_(blue)"},
        {"href": "https://c.example/"},
        {"href": "https://d.example/"},
    ]


def test_staffs_note_on_a_decision_is_shown_as_typed(open_shop, start):
    shop = open_shop(order("delivered", [item("desk-oak", price="900.00")]))
    chat = start(demo=False).chat("ann")
    chat.say("I want to return order A1")
    [proposal] = shop.services.action_review.at_stages(STAFF, [Stage.PROPOSED], 1, 0)
    note = "Only *unused* desks, see __terms__\n# 4711"

    shop.decide("reject", shop.confirm(proposal), note)

    assert note in shown(chat.messages()[-1]["html"]).get_text().replace("\n\n", "\n")


@pytest.mark.parametrize("size", ["20*35*60 cm", "20cm*35cm*60cm", "2*3 and 4*5"])
def test_times_signs_in_markdown_are_no_emphasis(size):
    assert to_html(f"**Size:** {size}") == f"<p><strong>Size:</strong> {size}</p>\n"


def test_draft_for_staff_has_no_markdown_that_the_customer_would_see():
    draft = "**Free** for `30` days:\n\n- [The form](https://a.example)\n- <https://b.example>"

    plain = "Free for 30 days:\n\n- The form (https://a.example)\n- https://b.example"
    assert to_plain_text(draft) == plain
