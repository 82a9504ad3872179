from pathlib import Path

import pytest

from shopclerk.llm.endpoint import Endpoint
from shopclerk.models.errors import BadSetting
from shopclerk.settings import Settings, ShopConfig


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("SHOPCLERK_TURN_TIMEOUT", "soon", None),
        ("SHOPCLERK_MAX_MODEL_CALLS", "0", None),
        ("SHOPCLERK_SHORTCUTS", "maybe", None),
        ("SHOPCLERK_RATE_LIMIT", "lots", None),
        ("SHOPCLERK_RATE_LIMIT", "0/minute", None),
        ("SHOPCLERK_REDIS_URL", "localhost:6379", None),
        ("SHOPCLERK_LOG_LEVEL", "chatty", None),
        ("SHOPCLERK_WEBHOOK_SECRET", "whsec_a", None),
        ("DEEPSEEK_API_BASE", "api.deepseek.com", None),
        ("OPENAI_BASE_URL", "http://localhost:1/v1", "OPENAI_MODEL"),
        ("SHOPCLERK_SMTP_HOST", "localhost", "SHOPCLERK_MAIL_FROM"),
    ],
)
def test_bad_setting_is_named_in_one_line(monkeypatch, name, value, named):
    monkeypatch.setenv(name, value)

    with pytest.raises(BadSetting) as raised:
        Settings.load()

    assert str(raised.value).startswith(named or name)
    assert "\n" not in str(raised.value)


def test_environment_wins_over_dotenv_which_wins_over_the_homes(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SHOPCLERK_HOME")
    monkeypatch.setenv("DEEPSEEK_MODEL", "from-environment")
    Path("home").mkdir()
    Path(".env").write_text(
        "SHOPCLERK_HOME=home\nDEEPSEEK_MODEL=here\nOPENAI_MODEL=here", "utf-8-sig"
    )
    Path("home/.env").write_text("OPENAI_MODEL=home\nSHOPCLERK_SMALL_MODEL=home")

    settings = Settings.load()

    assert (settings.deepseek_model, settings.openai_model) == ("from-environment", "here")
    assert (settings.small_model, settings.home) == ("home", tmp_path / "home")


def test_example_file_names_every_setting_and_is_valid_as_it_is(pytestconfig):
    example = pytestconfig.rootpath / ".env.example"

    for name, field in Settings.model_fields.items():
        assert f"{field.alias or f'SHOPCLERK_{name.upper()}'}=" in example.read_text()
    assert Settings(_env_file=example) == Settings()


def test_deepseek_comes_first_and_a_stray_openai_key_is_not_used():
    both = Settings(deepseek_api_key="a", openai_api_key="b", openai_model="other")

    assert Endpoint.choose(both).model == "deepseek-flash"
    assert Endpoint.choose(Settings(openai_api_key="b")) is None


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("[rules]\nreturn_window = 14", "rules.return_window: there is no such key"),
        ('[rules]\ncancel_when = ["soon"]', "rules.cancel_when.0"),
        ('[rules]\ndisabled_actions = ["cancel"]', "rules.disabled_actions.0"),
        ('[rules.approval_above]\nUSD = "-5"', "rules.approval_above.USD"),
        ('[shop]\nlanguages = ["tlh"]', "shop.languages"),
        ('[shop]\ntimezone = "Mars"', "shop.timezone"),
        ("[shop\n", "line 1"),
    ],
)
def test_mistake_in_shop_toml_is_named(tmp_path, toml, cause):
    (tmp_path / "shop.toml").write_text(toml)

    with pytest.raises(BadSetting, match=cause):
        ShopConfig.load(tmp_path / "shop.toml")


def test_real_shop_starts_cautious(tmp_path):
    rules = ShopConfig.load(tmp_path / "absent.toml").rules

    assert (rules.applied_by, rules.refund_when) == ("shop", "received")
    assert (rules.return_window_days, rules.approval_limit("EUR")) == (30, 200)
