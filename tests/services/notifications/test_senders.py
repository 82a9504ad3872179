from contextlib import ExitStack

import pytest
from aiosmtpd.smtp import AuthResult

from shopclerk.models.notifications import Delivery
from shopclerk.models.value import utc_now
from shopclerk.services.notifications.senders import DeliveryFailed, Mailer
from shopclerk.settings import LiveConfig, Settings, ShopConfig
from tests.support.receivers import Mailbox, mail_server


@pytest.fixture
def send():
    """Sends one letter through a new mail server with these options, and gives what arrived."""
    with ExitStack() as stack:

        def send(recipient="ann@example.com", settings=(), shop=(), **options):
            mailbox = Mailbox()
            port = stack.enter_context(mail_server(mailbox, **{"enable_SMTPUTF8": False} | options))
            plain = {"smtp_host": "127.0.0.1", "smtp_port": port, "smtp_security": "none"}
            given = Settings(**plain | {"mail_from": "bot@shop.example"} | dict(settings))
            letter = Delivery(
                id="one",
                about="A1",
                channel="email",
                recipient=recipient,
                subject="Hello",
                body="Hello",
                status="queued",
                created_at=utc_now(),
            )
            Mailer(given, LiveConfig(ShopConfig(shop=dict(shop)))).send(letter)
            return mailbox.letters[0]

        yield send


@pytest.mark.parametrize(
    ("typed", "sent_to"),
    [
        ("li@müller.example", "li@xn--mller-kva.example"),
        ("li@straße.example", "li@xn--strae-oqa.example"),
        ("li@例子.中国", "li@xn--fsqu00a.xn--fiqs8s"),
        ("li.d'arcy+shop@example.com", "li.d'arcy+shop@example.com"),
        ("li:bob@example.com", '"li:bob"@example.com'),
        ("(li)bob@example.com", '"(li)bob"@example.com'),
    ],
)
def test_mail_goes_to_the_very_address_on_a_server_that_takes_only_ascii(send, typed, sent_to):
    letter = send(typed)

    assert (letter.recipients, letter["To"]) == ([sent_to], sent_to)


def test_shop_with_accents_in_its_name_and_domain_can_send(send):
    shop = {"name": "Müller, Söhne & Co.", "email": "hilfe@müller.example"}

    letter = send(settings={"mail_from": "bot@müller.example"}, shop=shop)

    assert letter.sender == "bot@xn--mller-kva.example"
    assert letter["From"].addresses[0].display_name == shop["name"]
    assert letter["Reply-To"] == "hilfe@xn--mller-kva.example"
    assert letter["Message-ID"] == "<one@xn--mller-kva.example>"


def test_accent_before_the_at_sign_is_sent_where_the_server_takes_it(send):
    assert send("zoë@example.com", enable_SMTPUTF8=True).recipients == ["zoë@example.com"]


@pytest.mark.parametrize(
    "address", ["zoë@example.com", "li@ü..example", "li@example.com(x)", "li@[", "li@a:b"]
)
def test_address_that_cannot_be_sent_to_fails_for_good(send, address):
    with pytest.raises(DeliveryFailed) as raised:
        send(address)

    assert raised.value.is_final
    assert address not in str(raised.value)


@pytest.mark.filterwarnings("ignore:Session.login_data")
@pytest.mark.parametrize("left_out", ["PLAIN", "LOGIN"])
def test_user_and_password_may_be_in_any_script(send, left_out):
    def authenticate(_server, _session, _envelope, _mechanism, given):
        is_right = [each.decode() for each in given] == ["böt", "Schlüssel 密码"]
        return AuthResult(success=is_right, handled=False)

    server = {
        "authenticator": authenticate,
        "auth_require_tls": False,
        "auth_exclude_mechanism": [left_out],
    }

    assert send(settings={"smtp_user": "böt", "smtp_password": "Schlüssel 密码"}, **server)
    with pytest.raises(DeliveryFailed, match="refused the sign-in with 535"):
        send(settings={"smtp_user": "böt", "smtp_password": "Schlüssel"}, **server)
