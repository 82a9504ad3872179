import pytest

from shopclerk.agent.builtin.reading.addresses import find_address
from shopclerk.agent.understanding.message import ParsedMessage


@pytest.mark.parametrize(
    ("message", "parts"),
    [
        ("12 Elm Street, Apt 4, Boston, MA 02118", "12 Elm Street|Apt 4|Boston|MA|02118|"),
        (
            "Send order 45298 to 9 Oak Rd, Austin, Texas, 78704, USA please",
            "9 Oak Rd||Austin|Texas|78704|USA",
        ),
        ("my new address is 12 Elm St Boston MA 02118", "12 Elm St||Boston|MA|02118|"),
        (
            "10 Mill Lane\nLondon SW1A 2AA\nUnited Kingdom",
            "10 Mill Lane||London||SW1A 2AA|United Kingdom",
        ),
        (
            "Change it to 14500 Dock Road, Suite 1200, Portland, OR 97203. Thanks!",
            "14500 Dock Road|Suite 1200|Portland|OR|97203|",
        ),
        ("Bitte an Hauptstraße 5a, 10115 Berlin schicken", "Hauptstraße 5a||Berlin||10115|"),
        ("Neue Adresse: An der Alster 7 20099 Hamburg", "An der Alster 7||Hamburg||20099|"),
        ("Livrez au 12, rue de la Paix, 75002 Paris", "12 rue de la Paix||Paris||75002|"),
        (
            "地址改成广东省深圳市南山区科技路1号，邮编518000",
            "南山区科技路1号||深圳市|广东省|518000|",
        ),
        ("Hauptstr. 5, 10115 Berlin", "Hauptstr. 5||Berlin||10115|"),
        (
            "Jo Smith, 12 Main St, Salem, MA 01970, phone 555-123-4567",
            "12 Main St|Jo Smith, phone 555-123-4567|Salem|MA|01970|",
        ),
        (
            "张三，13800138000，浙江省杭州市文三路9号，5栋302室",
            "文三路9号|5栋302室 张三, 13800138000|杭州市|浙江省||",
        ),
        ("北京市朝阳区建国路88号 100020", "朝阳区建国路88号||北京市||100020|"),
    ],
)
def test_address_is_read_as_people_write_it(message, parts):
    address, _ = find_address(ParsedMessage(message, "en"))

    assert "|".join(dict(address).values()) == parts


@pytest.mark.parametrize(
    "message",
    [
        "5 Oak Road",
        "Boston, MA",
        "change the address of order 45298, please",
        "45298, the lamp",
        "Hi, I moved 2 weeks ago, can you fix it",
        "I have 2 orders, both wrong",
        "5 Oak\x08 Road, Boston 02101",
        f"5 Oak Road,{'1,' * 120}Boston 02101",
    ],
)
def test_half_an_address_or_other_talk_is_not_one(message):
    assert find_address(ParsedMessage(message, "en"))[0] is None


def test_order_number_stays_in_the_rest_of_the_message():
    _, rest = find_address(ParsedMessage("Use 9 Oak Rd, Austin 78704 for order 45298", "en"))

    assert rest.numbers == ["45298"]
