"""What a shop still lacks, as far as that shows without trying anything."""

import os
import shutil
import textwrap
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple
from urllib.parse import urlsplit

from shopclerk.models.caller import Caller
from shopclerk.models.rules import DEFAULT_APPROVAL_LIMITS
from shopclerk.settings import Settings, revealed

if TYPE_CHECKING:
    from shopclerk.wiring import Clerk

SHORTEST_SECRET = 32
LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")
INDENT = " " * 17


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAIL", ""]
    """Empty for what only the owner can judge."""
    subject: str
    text: str
    details: tuple[str, ...] = ()
    """Set under it, and wrapped."""


def show(findings: Iterable[Finding]) -> bool:
    """Prints each as it comes. Gives whether any is a failure."""
    has_failed, width = False, shutil.get_terminal_size((100, 24)).columns
    for finding in findings:
        print(f"{finding.verdict:<5} {finding.subject:<10} {finding.text}", flush=True)
        for detail in finding.details:
            print(textwrap.indent(textwrap.fill(detail, max(width - len(INDENT), 40)), INDENT))
        has_failed |= finding.verdict == "FAIL"
    return has_failed


def script_tag(settings: Settings) -> str:
    address = (settings.public_url or "http://localhost:8000").rstrip("/")
    return f'<script src="{address}/widget.js" async></script>'


def what_is_set(clerk: "Clerk") -> Iterator[Finding]:
    yield _home(clerk)
    for check in (_model, _knowledge, _orders, _mail, _secrets, _staff, _widget, _address):
        yield from check(clerk)


def _home(clerk: "Clerk") -> Finding:
    if (clerk.home / "shop.toml").exists():
        return Finding("ok", "Home", str(clerk.home))
    return Finding("note", "Home", f"{clerk.home} has no shop.toml. Use: shopclerk init")


def _model(clerk: "Clerk") -> Iterator[Finding]:
    settings = clerk.settings
    if clerk.provider:
        return
    if settings.openai_model or settings.openai_api_key:
        lacks = "OPENAI_BASE_URL or OPENAI_API_KEY" if settings.openai_model else "OPENAI_MODEL"
        yield Finding("note", "Model", f"None is used, because {lacks} is not set.")
    else:
        advice = _set(clerk, "DEEPSEEK_API_KEY, or OPENAI_BASE_URL and OPENAI_MODEL,")
        text = "None is set, so the built-in responder answers alone."
        yield Finding("note", "Model", text, advice)


def _knowledge(clerk: "Clerk") -> Iterator[Finding]:
    if count := len(clerk.services.knowledge.documents()):
        yield Finding("ok", "Knowledge", f"Documents: {count}.")
    else:
        yield Finding("note", "Knowledge", "No documents. Use: shopclerk knowledge add PATH")


def _orders(clerk: "Clerk") -> Iterator[Finding]:
    if latest := clerk.services.orders.latest(Caller.staff("doctor"), 1, None):
        placed = f", placed on {day:%Y-%m-%d}" if (day := latest[0].placed_at) else ""
        yield Finding("ok", "Orders", f"The latest is {latest[0].id}{placed}.")
        rules, currency = clerk.services.config.rules, latest[0].currency
        if currency not in (rules.approval_above or DEFAULT_APPROVAL_LIMITS):
            text = f"approval_above leaves out {currency}, so staff must approve each refund in it."
            yield Finding("note", "Orders", text)
    else:
        yield Finding("note", "Orders", "No orders. Use: shopclerk import FILE")


def _mail(clerk: "Clerk") -> Iterator[Finding]:
    config = clerk.services.config
    if clerk.demo:
        yield Finding("note", "Mail", "The demo sends none.")
    elif not clerk.services.outbox.sends_mail:
        text = "None is sent, so guests cannot prove an order and staff are told of nothing."
        variables = "SHOPCLERK_SMTP_HOST, _USER and _PASSWORD, and SHOPCLERK_MAIL_FROM,"
        yield Finding("note", "Mail", text, _set(clerk, variables))
    elif not (config.staff.email or config.shop.email):
        yield Finding("note", "Mail", "Staff get none. Set email under [staff] in shop.toml.")


def _secrets(clerk: "Clerk") -> Iterator[Finding]:
    secret = revealed(clerk.settings.identity_secret)
    if secret and len(secret.encode()) < SHORTEST_SECRET:
        text = (
            f"SHOPCLERK_IDENTITY_SECRET can be guessed. Use {SHORTEST_SECRET} characters or more."
        )
        yield Finding("FAIL", "Secrets", text)
    elif os.name == "posix" and clerk.home.stat().st_mode & 0o005:
        text = f"Every user of this machine can look into the home. Use: chmod 700 {clerk.home}"
        yield Finding("note", "Secrets", text)
    else:
        yield Finding("ok", "Secrets", "For customers' tokens: shopclerk keys identity-secret")


def _staff(clerk: "Clerk") -> Iterator[Finding]:
    accounts = [account for account in clerk.services.staff.every() if not account.disabled_at]
    if any(account.is_admin for account in accounts) or clerk.demo:
        yield Finding("ok", "Staff", f"The desk is at /staff. Accounts: {len(accounts)}.")
    else:
        lack = "No account is an admin's" if accounts else "Nobody can sign in at /staff"
        yield Finding("note", "Staff", f"{lack}. Use: shopclerk staff add NAME --admin")
    if not clerk.services.config.staff.hours:
        text = "Customers are not told when to expect you. Set hours under [staff] in shop.toml."
        yield Finding("note", "Staff", text)


def _widget(clerk: "Clerk") -> Iterator[Finding]:
    if origins := clerk.services.config.widget.origins:
        text = f"It shows on {', '.join(origins)}, with:"
        yield Finding("ok", "Widget", f"{text}\n{INDENT}{script_tag(clerk.settings)}")
    elif not clerk.demo:
        text = "No site may show it. Set origins under [widget] in shop.toml."
        yield Finding("note", "Widget", text)


def _address(clerk: "Clerk") -> Iterator[Finding]:
    if clerk.demo:
        return
    address = urlsplit(clerk.settings.public_url or "")
    if not address.hostname:
        text = "No public one is known, for the script tag and the links in staff's mail."
        yield Finding("note", "Address", text, _set(clerk, "SHOPCLERK_PUBLIC_URL"))
    elif address.scheme == "http" and address.hostname not in LOCAL_HOSTS:
        text = "SHOPCLERK_PUBLIC_URL is not HTTPS, so an HTTPS site cannot show the widget."
        yield Finding("FAIL", "Address", text)


def _set(clerk: "Clerk", variables: str) -> tuple[str]:
    return (f"Set {variables} in {clerk.settings.home / '.env'}",)
