import re
import sys
import tomllib
from decimal import Decimal

import pytest

from shopclerk.cli import main
from shopclerk.data import DATA
from shopclerk.settings import ShopConfig
from tests.support.shops import bearer, token_for

NAME = 'Tee & "Töpfe" \\ 茶 🍵'
ANSWERS = [
    NAME,
    "shop.example, https://www.shop.example/",
    "help@shop.example",
    "F80",
    "eur",
    "Europe/Berlin",
    "DE, en",
    "Mon-Fri 9am-12pm, 1pm-5pm, Sat 10:00-14:00; sun closed",
    "14",
    "4.50",
    "150",
    "Send it to 40 Dock Road.",
]


def written(home):
    return ShopConfig.load(home / "shop.toml")


def test_answers_from_a_pipe_become_the_shops_settings(shopclerk, home):
    status, _, _ = shopclerk("init", typed="\r\n".join(ANSWERS))

    shop, rules = written(home).shop, written(home).rules
    assert (status, shop.name, shop.colour, shop.languages) == (0, NAME, "#ff8800", ("de", "en"))
    assert written(home).widget.origins == ("https://shop.example", "https://www.shop.example")
    assert (rules.return_window_days, rules.return_fee) == (14, {"EUR": Decimal("4.50")})
    assert rules.approval_limit("EUR") == 150
    assert len(written(home).staff.hours) == 11


def test_no_answers_leave_the_defaults(shopclerk, home):
    assert shopclerk("init")[0] == 0
    assert written(home) == ShopConfig()


def test_secret_that_it_shows_signs_tokens_and_what_is_missing_follows(shopclerk, start):
    _, out, _ = shopclerk("init", "--name", "Tea", "--origins", "shop.example")

    secret = re.search(r"^    ([\w-]{32,})$", out, re.MULTILINE)[1]
    shop = start(demo=False, identity_secret=None)
    assert shop.http.get("/api/profile", headers=bearer(token_for("C1", secret))).is_success
    assert ("staff add" in out, "No site may show it" in out) == (True, False)


def test_existing_file_is_replaced_only_after_a_yes_and_is_kept(shopclerk, home):
    (home / "shop.toml").write_text("not even TOML")

    for typed in ("", "n\n", "My Shop\n"):
        assert shopclerk("init", "--name", "New", typed=typed)[0] == 1
        assert (home / "shop.toml").read_text() == "not even TOML"

    shopclerk("init", "--name", "New", typed="y\n")
    assert (home / "shop.toml.bak").read_text() == "not even TOML"
    shopclerk("init", "--name", "Newer", "--force")
    assert written(home).shop.name == "Newer"


@pytest.mark.parametrize(
    ("flag", "value", "cause"),
    [
        ("--timezone", "Berlin", "timezone"),
        ("--hours", "whenever", "must look like mon-fri"),
        ("--hours", "mon-fri 9-5", "could be a day or a night"),
        ("--return-window-days", "-1", "whole number"),
        ("--return-fee", "5", "needs --currency"),
        ("--languages", "es", "choose from"),
    ],
)
def test_bad_flag_is_named_and_nothing_is_written(shopclerk, home, flag, value, cause):
    status, _, error = shopclerk("init", flag, value)

    assert (status, flag in error, cause in error) == (1, True, True)
    assert not (home / "shop.toml").exists()


def test_bad_answer_ends_a_pipe_and_is_asked_again_at_a_terminal(
    shopclerk, home, monkeypatch, capsys
):
    status, _, error = shopclerk("init", typed="Tea\n\nno address\nhelp@shop.example\n")
    assert (status, "shop.email" in error, (home / "shop.toml").exists()) == (1, True, False)

    sys.stdin.seek(0)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    with pytest.raises(SystemExit):
        main(["init"])

    assert "Please try again" in capsys.readouterr().out
    assert written(home).shop.email == "help@shop.example"


def test_template_has_every_key_and_tells_the_truth_about_defaults():
    text = (DATA / "setup" / "shop.toml").read_text(encoding="utf-8")

    def uncommented(text):
        return tomllib.loads(re.sub(r"^#(?=\w)", "", text, flags=re.MULTILINE))

    every_key = {section: set(keys) for section, keys in uncommented(text).items()}
    assert every_key == {section: set(dict(value)) for section, value in ShopConfig()}
    ShopConfig.model_validate(uncommented(text))
    assert ShopConfig.model_validate(uncommented(re.sub("Example:\n.*", "", text))) == ShopConfig()
