import pytest

from shopclerk.models.emails import find_email, normal_email

ADDRESSES = [
    "sean.d'arcy@example.org",
    "tom&tina@example.org",
    "sales/east=1@example.org",
    "kim+shop_2@mail.example.co.uk",
    "_kim@example.org",
    "zoë.müller@example.org",
    "uwe@grüße.example",
    "иван@почта.рф",
    "li@例子.中国",
]
SETTINGS = [
    "{}",
    "Write to {}.",
    "it's '{}', thanks",
    'my address is "{}"',
    "‘{}’",
    "„{}“",
    "« {} »",
    "Kim <{}>",
    "(mailto:{})",
    "**{}**",
    "`{}`",
    "well...{}",
    "Where is 7001?{}",
    "https://shop.example/account?email={}&page=2",
    "我的邮箱是{}谢谢",
    "订单7001！{}。",
    "{}으로 보내주세요",
]


@pytest.mark.parametrize("address", ADDRESSES)
def test_address_is_read_whole_wherever_it_stands(address):
    found = {setting: find_email(setting.format(address)) for setting in SETTINGS}

    assert found == dict.fromkeys(SETTINGS, address)


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("Sean.D’Arcy@Example.ORG", "sean.d'arcy@example.org"),
        ("d´arcy@example.org", "d'arcy@example.org"),
        ("ｋｉｍ＠ｅｘａｍｐｌｅ．ｏｒｇ", "kim@example.org"),
        ("kim\u200b.lee@example.org", "kim.lee@example.org"),
        ("uwe@mu\u0308ller.example", "uwe@müller.example"),
        ("uwe@XN--MLLER-KVA.example", "uwe@müller.example"),
        ("邮箱：张三@example.org", "张三@example.org"),
    ],
)
def test_address_is_read_in_its_normal_spelling(typed, address):
    assert find_email(typed) == address


@pytest.mark.parametrize(
    "text", ["2@3.50 each", "@shop.example", "kim@home", "a." * 200 + "b@c.de"]
)
def test_what_is_no_address_is_not_read_as_one(text):
    assert find_email(text) is None


def test_domains_that_differ_by_a_sharp_s_stay_apart():
    assert normal_email("a@xn--strae-oqa.example") == "a@straße.example"
    assert normal_email("a@straße.example") != normal_email("a@strasse.example")


def test_domain_that_cannot_be_decoded_stays_as_it_is():
    assert normal_email("A@xn--0.example") == "a@xn--0.example"
