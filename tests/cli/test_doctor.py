import ssl
import subprocess

import pytest
from aiosmtpd.smtp import AuthResult

from tests.support.receivers import Mailbox, mail_server
from tests.support.redis import RedisServer
from tests.support.scripted_model import KEY, Fail
from tests.support.serving import program
from tests.support.small_shop import order


@pytest.fixture
def certificate(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    options = "-x509 -newkey ed25519 -nodes -subj /CN=mail -addext subjectAltName=IP:127.0.0.1"
    command = [program("openssl"), "req", *options.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    return certificate


@pytest.fixture(params=["starttls", "tls"])
def locked_mailbox(request, certificate, configure):
    """Takes mail only over TLS, and only from the user bot."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, certificate.with_name("key.pem"))
    is_implicit = request.param == "tls"

    def authenticate(_server, _session, _envelope, _mechanism, given):
        return AuthResult(success=tuple(given) == (b"bot", b"open sesame"), handled=False)

    mailbox = Mailbox()
    server = mail_server(
        mailbox,
        authenticator=authenticate,
        auth_required=not is_implicit,
        auth_require_tls=not is_implicit,
        **{"ssl_context" if is_implicit else "tls_context": context},
    )
    with server as port:
        configure(smtp_host="127.0.0.1", smtp_port=port, smtp_security=request.param)
        configure(smtp_user="bot", smtp_password="open sesame", mail_from="bot@shop.example")
        yield mailbox


@pytest.mark.parametrize(
    ("setting", "fault", "advice"),
    [
        ({"DEEPSEEK_API_KEY": "sk-wrong"}, None, "Check DEEPSEEK_API_KEY"),
        ({"DEEPSEEK_MODEL": "deepseek-chat"}, None, "Check DEEPSEEK_MODEL"),
        ({}, Fail(402), "Top up"),
    ],
)
def test_doctor_names_why_the_model_fails(shopclerk, monkeypatch, model, setting, fault, advice):
    for name, value in (
        {"DEEPSEEK_API_KEY": KEY, "DEEPSEEK_API_BASE": model.url} | setting
    ).items():
        monkeypatch.setenv(name, value)
    model.will(*filter(None, [fault]))

    status, out, _ = shopclerk("doctor", "--demo")

    assert (status, advice in out) == (1, True)


def test_new_home_passes_and_is_told_what_it_lacks(shopclerk):
    status, out, _ = shopclerk("doctor")

    advice = ["init", "DEEPSEEK_API_KEY", "knowledge add", "import FILE", "SMTP_HOST", "staff add"]
    assert status == 0
    assert [each for each in [*advice, "[widget]", "PUBLIC_URL"] if each not in out] == []


def test_finished_shop_is_told_of_nothing_but_the_model(
    shopclerk, open_shop, start, home, mailbox, configure
):
    more = '[staff]\nhours = { mon = "09:00-17:00" }\n[widget]\norigins = ["shop.example"]'
    shop = open_shop(order("shipped"), shop='email = "help@shop.example"', rules=more)
    shop.services.staff.add("Ann", "a long password", is_admin=True)
    shop.services.knowledge.add("returns.md", "You can return an item within 30 days.")
    home.chmod(0o700)
    url = start(demo=False).url
    configure(public_url=url, **mailbox.settings)

    status, out, _ = shopclerk("doctor")

    assert [line.split()[1] for line in out.splitlines() if line.startswith("note")] == ["Model"]
    assert f'<script src="{url}/widget.js" async></script>' in out
    assert (status, "takes mail from" in out, mailbox.letters) == (0, True, [])


# aiosmtpd warns of its own use of an attribute that it has deprecated.
@pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")
def test_mail_server_is_really_tried(shopclerk, locked_mailbox, certificate, monkeypatch):
    assert "a valid certificate" in shopclerk("doctor")[1]

    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    status, out, _ = shopclerk("doctor")
    assert (status, "takes mail from bot@shop.example" in out) == (0, True)

    monkeypatch.setenv("SHOPCLERK_SMTP_PASSWORD", "a wrong one")
    status, out, _ = shopclerk("doctor")
    assert (status, "Check SHOPCLERK_SMTP_USER" in out) == (1, True)
    assert locked_mailbox.letters == []


def test_mail_server_without_the_expected_encryption_fails(shopclerk, mailbox, configure):
    configure(**mailbox.settings | {"smtp_security": "starttls"})

    status, out, _ = shopclerk("doctor")

    assert (status, "port 587 takes starttls" in out) == (1, True)


def test_short_identity_secret_fails_and_is_not_shown(shopclerk, configure):
    configure(identity_secret="hunter2")

    status, out, _ = shopclerk("doctor")

    assert (status, "can be guessed" in out, "hunter2" in out) == (1, True, False)


def test_currency_with_no_approval_limit_is_pointed_out(shopclerk, open_shop):
    open_shop(order("shipped"), rules='approval_above = { CHF = "50" }')

    assert "approval_above leaves out USD" in shopclerk("doctor")[1]


def test_public_address_that_serves_something_else_is_pointed_out(shopclerk, backend, configure):
    configure(public_url=backend.settings["webhook_url"])

    assert "does not serve the widget: it answers 404" in shopclerk("doctor")[1]


def test_rule_is_shown_beside_the_passage_that_contradicts_it(shopclerk, open_shop):
    shop = open_shop(rules="return_window_days = 30")
    shop.services.knowledge.add("returns.md", "# Returns\n\nReturn any item within 14 days.")

    status, out, _ = shopclerk("doctor")

    shown = " ".join(out.split())
    assert status == 0
    assert (
        "note Rule return_window_days = 30, but the document says 14 days. "
        "returns.md, Returns: “Return any item within 14 days.”"
    ) in shown


def test_doctor_tries_redis_and_never_shows_its_password(shopclerk, configure):
    with RedisServer() as redis:
        configure(redis_url=redis.url)
        assert "ok    Redis" in shopclerk("doctor")[1]

    configure(redis_url=redis.url.replace("//", "//:open-sesame@"))
    status, said, logged = shopclerk("doctor")

    assert status == 1
    assert "FAIL  Redis" in said
    assert "open-sesame" not in said + logged
