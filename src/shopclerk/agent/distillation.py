"""The background job that draws lasting facts out of a customer's message."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from loguru import logger
from pydantic import ValidationError

from shopclerk.llm.faults import ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.models.outbox import Job
from shopclerk.models.profile import Statement
from shopclerk.models.value import Value
from shopclerk.services.profiles import Profiles
from shopclerk.settings import DATA

DISTIL = "distil"
MAX_ATTEMPTS = 3


class _Findings(Value):
    facts: list[Any]

    def statements(self) -> Iterator[Statement]:
        """One made-up key does not cost the good facts beside it."""
        for fact in self.facts:
            with suppress(ValidationError):
                yield Statement.model_validate(fact)


class Distiller:
    def __init__(self, profiles: Profiles, provider: Provider) -> None:
        self._profiles = profiles
        self._provider = provider
        self._instructions = (DATA / "prompts" / "distil.md").read_text(encoding="utf-8")

    async def __call__(self, job: Job) -> None:
        source = await asyncio.to_thread(self._profiles.source, int(job.subject))
        if source is None:
            return
        customer, message = source
        try:
            findings = await self._provider.ask_for_json(
                self._instructions, message.text, _Findings
            )
        except ModelFailed as failure:
            if failure.fault.may_pass and job.attempts < MAX_ATTEMPTS:
                raise
            logger.warning("The profile stays as it was: {}", failure)
            return
        await asyncio.to_thread(self._profiles.learn, customer, message, findings.statements())
