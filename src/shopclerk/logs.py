"""Logging: the console, a daily file, and a file of errors.

No secret reaches any of them, and no e-mail address, since erasure does not rewrite them.
"""

import logging
import re
import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from loguru import logger

from shopclerk.models.emails import EMAIL
from shopclerk.models.masking.card_numbers import mask_card_numbers
from shopclerk.settings import Settings

if TYPE_CHECKING:
    from loguru import Record

FORMAT = (
    "<green>{time:YYYY-MM-DD HH:mm:ss.SSS}</green> <level>{level: <7}</level> "
    "<cyan>{extra[request_id]}</cyan> {message}"
)
CREDENTIAL = r"sck_[\w-]+|whsec_[\w+/=]+|eyJ[\w-]+\.[\w-]+\.[\w-]*|\bsk-[\w-]{8,}"
# Not `urlsplit`, which trips over the brackets and hashes that SQLAlchemy takes in a password.
URL_PASSWORD = re.compile(r"://[^:/]*:([^@]*)@")
SHORTEST_SECRET = 6
QUIET = ("alembic", "bm25s", "faiss", "httpx", "httpx2", "mcp", "openai", "uvicorn.access")


def configure_logs(settings: Settings, folder: Path, console_level: str) -> None:
    secrets = settings.secrets()
    passwords = [password for secret in secrets for password in URL_PASSWORD.findall(secret)]
    secrets += [*passwords, *map(unquote, passwords)]
    known = [re.escape(secret) for secret in secrets if len(secret) >= SHORTEST_SECRET]
    sensitive = re.compile("|".join([*known, CREDENTIAL]))

    def clean(record: "Record") -> None:
        """A traceback joins the message, so that it is masked too and each line has the id."""
        message = record["message"]
        if record["exception"]:
            message += "\n" + "".join(traceback.format_exception(*record["exception"])).rstrip()
            record["exception"] = None
        # An address in a path or in a mail server's answer would outlast its owner's erasure.
        message = EMAIL.sub("[e-mail]", sensitive.sub("[hidden]", message))
        lines = mask_card_numbers(message).splitlines()
        record["message"] = f"\n    {record['extra']['request_id']} ".join(lines)

    daily: dict[str, Any] = {
        "format": FORMAT,
        "rotation": "00:00",
        "encoding": "utf-8",
        "delay": True,
    }
    logger.remove()
    logger.configure(extra={"request_id": "-"}, patcher=clean)
    logger.add(sys.stderr, format=FORMAT, level=console_level)
    logger.add(
        folder / "shopclerk_{time:YYYY-MM-DD}.log",
        level=settings.log_level,
        retention="30 days",
        **daily,
    )
    logger.add(folder / "error_{time:YYYY-MM-DD}.log", level="ERROR", retention="90 days", **daily)

    logging.basicConfig(handlers=[_ToLoguru()], level=logging.INFO, force=True)
    for name in QUIET:
        logging.getLogger(name).setLevel(logging.WARNING)


class _ToLoguru(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = record.levelname if record.levelno % 10 == 0 else record.levelno
        logger.opt(exception=record.exc_info).log(level, record.getMessage())
