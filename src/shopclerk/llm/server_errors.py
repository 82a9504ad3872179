"""Reads what a model's server said when a call failed."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

from shopclerk.llm.faults import Fault, ModelFailed

MAX_QUOTED = 400
SHORTEST_KEY = 6
# Some servers quote a key with its middle starred out.
CREDENTIAL = r"\bsk-[\w*.-]+|[\w-]*\*{3,}[\w-]*|(?<=Bearer )\S+|(?<=://)[^/\s]+(?=@)"
# A validation error goes on to quote the request, and with it the customer.
QUOTED_REQUEST = re.compile(r"""['"]input['"]:.*|input_value=.*""", re.DOTALL)

FILTERED = re.compile(
    r"content.?(?:filter|policy|management|exists risk)|moderation|flagged|guardrail"
    r"|data.?inspection|(?:inappropriate|prohibited|sensitive|unsafe).content|敏感"
)
TOO_LONG = re.compile(r"context.(?:length|size|window)|(?:prompt|input) is too long")
NO_BALANCE = re.compile(r"insufficient.(?:quota|balance|credit)|credit balance")
BAD_KEY = re.compile(r"api.?key|authenticat|credential")
UNKNOWN_MODEL = re.compile(
    r"\bmodel(?:[ :]+\S+)?[ _](?:does |was |is )?not[ _](?:exist|found)|deploymentnotfound"
    r"|\b(?:unknown|invalid|no such|unsupported)[ _]model\b(?! param)|not a valid model"
    r"|\bmodels/\S+ is not found|supported (?:api )?model names"
)


class ServerError(ModelFailed):
    """A failure that the server explained."""

    def __init__(self, fault: Fault, status: str, words: str, retry_after: float) -> None:
        super().__init__(fault, ": ".join(filter(None, [status, words[:MAX_QUOTED]])))
        self.words = words
        self.retry_after = retry_after
        """In seconds, or 0 if the server did not say."""


def read_error(error: Exception, key: str, now: datetime) -> ModelFailed:
    """The failure behind an exception of the client. Its text is safe to log."""
    from openai import APIConnectionError, APIError, APIStatusError

    if isinstance(error, APIConnectionError):
        return ModelFailed(Fault.UNREACHABLE, _masked(str(_first_cause(error)), key))
    # An error can also come with a 200: inside a stream, or in place of the answer.
    body = error.body if isinstance(error, APIError) else next(iter(error.args), None)
    if not (isinstance(error, APIError) or isinstance(body, dict)):
        return ModelFailed(Fault.GARBLED, type(error).__name__)
    fields = _innermost(body)
    words = _masked(_words(fields), key)
    code = str(fields.get("code") or "")
    if isinstance(error, APIStatusError):
        status, wait = error.status_code, _retry_after(error.response.headers, now)
        label = f"HTTP {status}" + (f" at {error.request.url.path}" if status == 404 else "")
    else:
        status, wait, label = int(code) if re.fullmatch(r"[45]\d\d", code) else 500, 0, ""
    fault = _fault(status, f"{code} {fields.get('type') or ''} {words}".lower())
    return ServerError(fault, label, words, wait)


def _fault(status: int, said: str) -> Fault:
    if status == 401:
        return Fault.KEY
    if FILTERED.search(said):
        return Fault.FILTERED
    if status == 402 or NO_BALANCE.search(said):
        return Fault.BALANCE
    if status in (408, 429):
        return Fault.OVERLOADED
    if status == 413 or TOO_LONG.search(said):
        return Fault.TOO_LONG
    if status >= 500:
        return Fault.OVERLOADED
    if BAD_KEY.search(said):
        return Fault.KEY
    return Fault.MODEL_NAME if UNKNOWN_MODEL.search(said) else Fault.REQUEST


def _innermost(body: Any) -> dict[str, Any]:
    """Servers wrap the error in lists and in objects, each in its own way."""
    if isinstance(body, list) and body:
        return _innermost(body[0])
    if not isinstance(body, dict):
        return {"message": body}
    for wrapper in ("error", "detail", "message"):
        if isinstance(body.get(wrapper), dict | list):
            return _innermost(body[wrapper])
    return body


def _words(fields: Mapping[str, Any]) -> str:
    text = next((fields[k] for k in ("message", "msg", "detail", "error") if fields.get(k)), "")
    # OpenRouter says only "Provider returned error", and puts that provider's words here.
    if isinstance(metadata := fields.get("metadata"), dict) and metadata.get("raw"):
        text = f"{text}: {metadata['raw']}"
    words = " ".join(QUOTED_REQUEST.sub("…", str(text)).split())
    place = fields.get("param") or fields.get("loc") or ""
    name = ".".join(map(str, place)) if isinstance(place, list) else str(place)
    return words if name in words else f"{words} [{name}]"


def _masked(text: str, key: str) -> str:
    if len(key) >= SHORTEST_KEY:
        text = re.sub(rf"{re.escape(key)}|{re.escape(key[:12])}[\w.-]*", "[hidden]", text)
    return re.sub(CREDENTIAL, "[hidden]", text)


def _first_cause(error: BaseException) -> BaseException:
    """The client says only "Connection error", whether the name, port or certificate is wrong."""
    cause = error.__cause__
    return _first_cause(cause) if cause and str(cause) else error


def _retry_after(headers: Mapping[str, str], now: datetime) -> float:
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, TypeError):
        return max(0, (parsedate_to_datetime(headers["retry-after"]) - now).total_seconds())
    return 0
