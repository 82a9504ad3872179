"""`shopclerk doctor`"""

import asyncio
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

import typer

from shopclerk.cli.home import Demo, open_clerk
from shopclerk.llm.faults import Fault, ModelFailed
from shopclerk.models.caller import Caller
from shopclerk.models.errors import ShopclerkError

if TYPE_CHECKING:
    from shopclerk.llm.provider import Provider
    from shopclerk.wiring import Clerk


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    text: str


def doctor(demo: Demo = False) -> None:
    """Check the set-up, and say what to mend. It makes two small model calls."""
    has_failed = False
    with open_clerk(demo) as clerk:
        for finding in _findings(clerk):
            print(f"{finding.verdict:<5} {finding.subject:<10} {finding.text}", flush=True)
            has_failed |= finding.verdict == "FAIL"
    if has_failed:
        raise typer.Exit(1)


def _findings(clerk: "Clerk") -> Iterator[Finding]:
    services = clerk.services
    yield Finding("ok", "Home", str(clerk.home))
    yield asyncio.run(_model(clerk.provider)) if clerk.provider else _no_model(clerk)
    try:
        clerk.warm()
        if count := len(services.knowledge.documents()):
            yield Finding("ok", "Knowledge", f"Documents: {count}.")
        else:
            yield Finding("note", "Knowledge", "No documents. Use: shopclerk knowledge add PATH")
    except ShopclerkError as error:
        yield Finding("FAIL", "Knowledge", str(error))
    if services.orders.latest(Caller.staff("doctor"), 1, None):
        yield Finding("ok", "Orders", "Orders are present.")
    else:
        yield Finding("note", "Orders", "No orders. Use: shopclerk import FILE")
    if services.outbox.sends_mail:
        yield Finding("ok", "Mail", f"Set to go through {clerk.settings.smtp_host}. Not tried.")
    else:
        yield Finding("note", "Mail", "None is sent, so guests cannot prove an order.")


def _no_model(clerk: "Clerk") -> Finding:
    settings = clerk.settings
    if settings.openai_model or settings.openai_api_key:
        lacks = "OPENAI_BASE_URL or OPENAI_API_KEY" if settings.openai_model else "OPENAI_MODEL"
        return Finding("note", "Model", f"None is used, because {lacks} is not set.")
    return Finding("note", "Model", "None is set, so the built-in responder answers alone.")


async def _model(provider: "Provider") -> Finding:
    endpoint = provider.endpoint
    names = " and ".join(dict.fromkeys([endpoint.model, endpoint.small_model]))
    try:
        await provider.probe()
    except ModelFailed as failure:
        advice = {
            Fault.KEY: "Check DEEPSEEK_API_KEY or OPENAI_API_KEY.",
            Fault.BALANCE: "Top up the account.",
            Fault.MODEL_NAME: "Check DEEPSEEK_MODEL or OPENAI_MODEL, and SHOPCLERK_SMALL_MODEL.",
            Fault.DEADLINE: "For a slow model, raise SHOPCLERK_TURN_TIMEOUT.",
        }.get(failure.fault, "Check DEEPSEEK_API_BASE or OPENAI_BASE_URL, and the server.")
        return Finding("FAIL", "Model", f"{names}: {failure}. {advice}")
    finally:
        await provider.close()
    return Finding("ok", "Model", f"{names} answered.")
