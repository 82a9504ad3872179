import re
from itertools import product

import pytest

from shopclerk.app.chat import palette
from shopclerk.app.chat.pages import APP_FOLDER
from shopclerk.app.chat.palette import DARK, LIGHT, Rgb
from shopclerk.app.dependencies import GUEST_HEADER
from shopclerk.models.errors import BadSetting
from shopclerk.settings import ShopConfig

THEME = (APP_FOLDER / "static" / "css" / "theme.css").read_text(encoding="utf-8")


@pytest.fixture
def config(tmp_path):
    def config(toml):
        (tmp_path / "shop.toml").write_text(toml, encoding="utf-8")
        return ShopConfig.load(tmp_path / "shop.toml")

    return config


def ancestors(response):
    return re.search("frame-ancestors ([^;]*)", response.headers["Content-Security-Policy"])[1]


def both_of(value):
    return [Rgb.parse(colour) for colour in re.findall(r"#\w{6}", value)]


def of_theme(name):
    return both_of(re.search(rf"{name}: (.*);", THEME)[1])


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("shop.example", "https://shop.example"),
        (" HTTPS://Shop.Example:443/cart?x=1 ", "https://shop.example"),
        ("http://localhost:3000/", "http://localhost:3000"),
        ("bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_origin_is_read_as_a_browser_spells_it(config, typed, origin):
    assert config(f'[widget]\norigins = ["{typed}"]').widget.origins == (origin,)


@pytest.mark.parametrize(
    "typed", ["*", "https://*.example", "a.example; script-src *", "ftp://a.example", "a@b.example"]
)
def test_origin_that_is_not_one_site_is_refused(config, typed):
    with pytest.raises(BadSetting, match=r"widget.origins.0: must be one site's address"):
        config(f'[widget]\norigins = ["{typed}"]')


def test_colour_is_hexadecimal_or_refused(config):
    assert config('[shop]\ncolour = "F80"').shop.colour == "#ff8800"
    with pytest.raises(BadSetting, match=r"shop.colour: must be a colour"):
        config('[shop]\ncolour = "red; }"')


def test_only_the_frame_can_be_framed_and_only_by_the_listed_sites(open_shop, start):
    open_shop()
    assert ancestors(start(demo=False).http.get("/widget")) == "'none'"

    open_shop(rules='[widget]\norigins = "shop.example, www.shop.example"')
    shop = start(demo=False)

    assert ancestors(shop.http.get("/widget")) == "https://shop.example https://www.shop.example"
    assert ancestors(shop.http.get("/")) == "'none'"


def test_demos_widget_is_for_local_pages_and_names_no_customer(demo):
    frame = demo.http.get("/widget")

    assert ancestors(frame) == "http://localhost:* http://127.0.0.1:*"
    assert "U10086" not in frame.text


def test_text_is_legible_on_and_in_any_colour():
    backgrounds = [of_theme(name) for name in ("--canvas", "--panel", "--surface", "--shade")]
    assert (backgrounds[0], backgrounds[3]) == (
        [LIGHT.canvas, DARK.canvas],
        [LIGHT.shade, DARK.shade],
    )
    assert Rgb.parse("#767676").contrast(palette.WHITE) == pytest.approx(4.54, abs=0.01)

    for channels in product(range(0, 256, 51), repeat=3):
        made = palette.variables(str(Rgb(*channels)))
        made = {name: both_of(value) for name, value in made.items()}
        pairs = [
            (made["--on-brand"], made["--brand"]),
            (made["--on-accent"], made["--accent"]),
            (made["--on-accent"], made["--accent-strong"]),
            (of_theme("--ink"), made["--accent-soft"]),
            *((made["--accent"], behind) for behind in [made["--accent-soft"], *backgrounds]),
        ]
        contrasts = [a.contrast(b) for pair in pairs for a, b in zip(*pair, strict=True)]
        assert min(contrasts) >= 4.5, channels


def test_pass_keeps_a_guest_and_never_gives_away_the_cookies(start):
    shop = start(demo=False)

    def titles(guest_pass):
        response = shop.http.get("/api/chat/sessions", headers={GUEST_HEADER: guest_pass})
        return [each["title"] for each in response.json()["conversations"]]

    by_cookie = shop.http.post("/api/chat", json={"message": "Hello"})
    by_pass = shop.http.post("/api/chat", json={"message": "Hi"}, headers={GUEST_HEADER: "new"})
    guest_pass = by_pass.headers[GUEST_HEADER]

    assert GUEST_HEADER not in by_cookie.headers
    assert "set-cookie" not in by_pass.headers
    assert titles(guest_pass) == ["Hi"]
    assert titles("new") == titles(guest_pass[:-4]) == []
