"""What a shop still lacks, as far as that shows without trying anything."""

import os
import shutil
import textwrap
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple
from urllib.parse import urlsplit

from shopclerk.models.caller import Caller
from shopclerk.models.shop_rules import DEFAULT_APPROVAL_LIMITS
from shopclerk.settings import Settings, revealed

if TYPE_CHECKING:
    from shopclerk.wiring import Application

SHORTEST_SECRET = 32
LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")
INDENT = " " * 17


class CheckResult(NamedTuple):
    verdict: Literal["ok", "note", "FAIL", ""]
    """Empty for what only the owner can judge."""
    subject: str
    text: str
    details: tuple[str, ...] = ()
    """Set under it, and wrapped."""


def show(results: Iterable[CheckResult]) -> bool:
    """Prints each as it comes. Gives whether any is a failure."""
    has_failed, width = False, shutil.get_terminal_size((100, 24)).columns
    for result in results:
        print(f"{result.verdict:<5} {result.subject:<10} {result.text}", flush=True)
        for detail in result.details:
            print(textwrap.indent(textwrap.fill(detail, max(width - len(INDENT), 40)), INDENT))
        has_failed |= result.verdict == "FAIL"
    return has_failed


def script_tag(settings: Settings) -> str:
    address = (settings.public_url or "http://localhost:8000").rstrip("/")
    return f'<script src="{address}/widget.js" async></script>'


def check_settings(application: "Application") -> Iterator[CheckResult]:
    yield _home(application)
    for check in (_model, _knowledge, _orders, _mail, _secrets, _staff, _widget, _address):
        yield from check(application)


def _home(application: "Application") -> CheckResult:
    if (application.home / "shop.toml").exists():
        return CheckResult("ok", "Home", str(application.home))
    return CheckResult("note", "Home", f"{application.home} has no shop.toml. Use: shopclerk init")


def _model(application: "Application") -> Iterator[CheckResult]:
    settings = application.settings
    if application.provider:
        return
    if settings.openai_model or settings.openai_api_key:
        lacks = "OPENAI_BASE_URL or OPENAI_API_KEY" if settings.openai_model else "OPENAI_MODEL"
        yield CheckResult("note", "Model", f"None is used, because {lacks} is not set.")
    else:
        advice = _set(application, "DEEPSEEK_API_KEY, or OPENAI_BASE_URL and OPENAI_MODEL,")
        text = "None is set, so the built-in responder answers alone."
        yield CheckResult("note", "Model", text, advice)


def _knowledge(application: "Application") -> Iterator[CheckResult]:
    if count := len(application.services.knowledge.documents()):
        yield CheckResult("ok", "Knowledge", f"Documents: {count}.")
    else:
        yield CheckResult("note", "Knowledge", "No documents. Use: shopclerk knowledge add PATH")


def _orders(application: "Application") -> Iterator[CheckResult]:
    if latest := application.services.order_reports.latest(Caller.staff("doctor"), 1, None):
        placed = f", placed on {day:%Y-%m-%d}" if (day := latest[0].placed_at) else ""
        yield CheckResult("ok", "Orders", f"The latest is {latest[0].id}{placed}.")
        rules, currency = application.services.config.rules, latest[0].currency
        if currency not in (rules.approval_above or DEFAULT_APPROVAL_LIMITS):
            text = f"approval_above leaves out {currency}, so staff must approve each refund in it."
            yield CheckResult("note", "Orders", text)
    else:
        yield CheckResult("note", "Orders", "No orders. Use: shopclerk import FILE")


def _mail(application: "Application") -> Iterator[CheckResult]:
    config = application.services.config
    if application.demo:
        yield CheckResult("note", "Mail", "The demo sends none.")
    elif not application.services.outbox.sends_mail:
        text = "None is sent, so guests cannot prove an order and staff are told of nothing."
        variables = "SHOPCLERK_SMTP_HOST, _USER and _PASSWORD, and SHOPCLERK_MAIL_FROM,"
        yield CheckResult("note", "Mail", text, _set(application, variables))
    elif not (config.staff.email or config.shop.email):
        yield CheckResult("note", "Mail", "Staff get none. Set email under [staff] in shop.toml.")


def _secrets(application: "Application") -> Iterator[CheckResult]:
    secret = revealed(application.settings.identity_secret)
    if secret and len(secret.encode()) < SHORTEST_SECRET:
        text = (
            f"SHOPCLERK_IDENTITY_SECRET can be guessed. Use {SHORTEST_SECRET} characters or more."
        )
        yield CheckResult("FAIL", "Secrets", text)
    elif os.name == "posix" and application.home.stat().st_mode & 0o005:
        text = (
            f"Every user of this machine can look into the home. Use: chmod 700 {application.home}"
        )
        yield CheckResult("note", "Secrets", text)
    else:
        yield CheckResult("ok", "Secrets", "For customers' tokens: shopclerk keys identity-secret")


def _staff(application: "Application") -> Iterator[CheckResult]:
    accounts = [
        account for account in application.services.staff.list_all() if not account.disabled_at
    ]
    if any(account.is_admin for account in accounts) or application.demo:
        yield CheckResult("ok", "Staff", f"The desk is at /staff. Accounts: {len(accounts)}.")
    else:
        lack = "No account is an admin's" if accounts else "Nobody can sign in at /staff"
        yield CheckResult("note", "Staff", f"{lack}. Use: shopclerk staff add NAME --admin")
    if not application.services.config.staff.hours:
        text = "Customers are not told when to expect you. Set hours under [staff] in shop.toml."
        yield CheckResult("note", "Staff", text)


def _widget(application: "Application") -> Iterator[CheckResult]:
    if origins := application.services.config.widget.origins:
        text = f"It shows on {', '.join(origins)}, with:"
        yield CheckResult("ok", "Widget", f"{text}\n{INDENT}{script_tag(application.settings)}")
    elif not application.demo:
        text = "No site may show it. Set origins under [widget] in shop.toml."
        yield CheckResult("note", "Widget", text)


def _address(application: "Application") -> Iterator[CheckResult]:
    if application.demo:
        return
    address = urlsplit(application.settings.public_url or "")
    if not address.hostname:
        text = "No public one is known, for the script tag and the links in staff's mail."
        yield CheckResult("note", "Address", text, _set(application, "SHOPCLERK_PUBLIC_URL"))
    elif address.scheme == "http" and address.hostname not in LOCAL_HOSTS:
        text = "SHOPCLERK_PUBLIC_URL is not HTTPS, so an HTTPS site cannot show the widget."
        yield CheckResult("FAIL", "Address", text)


def _set(application: "Application", variables: str) -> tuple[str]:
    return (f"Set {variables} in {application.settings.home / '.env'}",)
