"""`shopclerk doctor`"""

import json
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

import typer

from shopclerk.cli.home import Demo, open_application
from shopclerk.cli.setup_checks import CheckResult, check_settings, show
from shopclerk.models.errors import ShopclerkError
from shopclerk.models.shop_rules import Rules
from shopclerk.settings import revealed

if TYPE_CHECKING:
    from shopclerk.wiring import Application

ADDRESS_TIMEOUT_SECONDS = 10
MAIL_ADVICE: dict[type[Exception], str] = {
    smtplib.SMTPAuthenticationError: "Check SHOPCLERK_SMTP_USER and SHOPCLERK_SMTP_PASSWORD.",
    smtplib.SMTPSenderRefused: "Check SHOPCLERK_MAIL_FROM, and whether the server wants a sign-in.",
    ssl.SSLCertVerificationError: "SHOPCLERK_SMTP_HOST must be the name on a valid certificate.",
}
OTHER_MAIL_ADVICE = (
    "Check SHOPCLERK_SMTP_HOST, _PORT and _SECURITY: port 587 takes starttls, and 465 tls."
)


def doctor(demo: Demo = False) -> None:
    """Check the set-up, and say what to mend. It makes a few model calls and sends no mail."""
    with open_application(demo) as application:
        has_failed = show(_run_checks(application))
    if has_failed:
        raise typer.Exit(1)


def _run_checks(application: "Application") -> Iterator[CheckResult]:
    yield from check_settings(application)
    if application.provider:
        from shopclerk.cli.model_checks import check_model

        yield from check_model(application, application.provider)
    if application.services.outbox.sends_mail:
        yield _mail(application)
    if application.settings.redis_url:
        yield _redis(application)
    if application.settings.public_url and not application.demo:
        yield _address(application.settings.public_url.rstrip("/"))
    try:
        application.warm()
        if application.services.knowledge.documents():
            yield from _rules(application)
    except ShopclerkError as error:
        yield CheckResult("FAIL", "Knowledge", str(error))


def _mail(application: "Application") -> CheckResult:
    from shopclerk.services.notifications.senders import DeliveryFailed, Mailer

    settings = application.settings
    server = f"{settings.smtp_host}:{settings.smtp_port}"
    try:
        Mailer(settings, application.services.live_config).probe()
    except DeliveryFailed as failure:
        cause = failure.__cause__
        advice = (text for kind, text in MAIL_ADVICE.items() if isinstance(cause, kind))
        return CheckResult("FAIL", "Mail", f"{server}: {cause}", (next(advice, OTHER_MAIL_ADVICE),))
    return CheckResult(
        "ok", "Mail", f"{server} takes mail from {settings.mail_from}. None was sent."
    )


def _redis(application: "Application") -> CheckResult:
    from shopclerk.services.auth.rate_limits import RateCounts

    try:
        with closing(
            RateCounts(revealed(application.settings.redis_url), application.services.clock)
        ) as counts:
            counts.probe()
    except ShopclerkError as error:
        advice = "Check SHOPCLERK_REDIS_URL. Without Redis, each process counts rates for itself."
        return CheckResult("FAIL", "Redis", str(error), (advice,))
    return CheckResult("ok", "Redis", "It answered, so all processes share the rates.")


def _address(url: str) -> CheckResult:
    """Only a note when it fails, since the server may just not be running yet."""
    import httpx

    try:
        response = httpx.get(f"{url}/widget.js", timeout=ADDRESS_TIMEOUT_SECONDS)
    except httpx.HTTPError as error:
        problem = str(error) or type(error).__name__
    else:
        if response.is_success and "Shopclerk" in response.text:
            return CheckResult("ok", "Address", f"{url} serves the widget.")
        problem = f"it answers {response.status_code} with something else"
    advice = "Check that `shopclerk serve` runs, and the DNS name and the proxy in front of it."
    return CheckResult("note", "Address", f"{url} does not serve the widget: {problem}", (advice,))


def _rules(application: "Application") -> Iterator[CheckResult]:
    from shopclerk.agent.reply_check.policies import compare_rules

    config = application.services.config
    print("\nCustomers are told what your documents say, but these rules decide. Do they agree?\n")
    for rule, passage, other_figures in compare_rules(config, application.services.knowledge):
        setting = f"{rule} = {_value(config.rules, rule)}"
        if not passage:
            yield CheckResult("", "Rule", setting, ("No passage was found on it.",))
            continue
        details = (f"{passage.source}, {passage.title}:", f"“{passage.text}”")
        if other_figures:
            disagreement = f"{setting}, but the document says {' and '.join(other_figures)}."
            yield CheckResult("note", "Rule", disagreement, details)
        else:
            yield CheckResult("", "Rule", setting, details)


def _value(rules: Rules, rule: str) -> str:
    value = rules.model_dump(mode="json")[rule]
    if rule == "approval_above" and not value:
        return f"{rules.approval_limit('USD')} USD, or about as much in another currency"
    return "none" if value in ({}, [], "") else json.dumps(value, ensure_ascii=False)
