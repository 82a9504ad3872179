"""The background jobs that keep memory: facts about a customer, and a conversation's summary."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from loguru import logger
from pydantic import ValidationError

from shopclerk.agent.memory.dialogue import MESSAGES_CONSIDERED, facts_stated
from shopclerk.agent.memory.extraction import answer_length_of, is_a_correction, language_of
from shopclerk.data import prompt
from shopclerk.llm.faults import ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.models.caller import SHOPCLERK
from shopclerk.models.conversations import Message
from shopclerk.models.errors import NotFound
from shopclerk.models.notifications import Job
from shopclerk.models.profiles import FactKey, Statement
from shopclerk.models.value import Value
from shopclerk.services.conversations.conversations import Conversations
from shopclerk.services.profiles.profiles import Profiles, SourceMessage

DISTIL = "distil"
SUMMARISE = "summarise"
MAX_ATTEMPTS = 3

HISTORY_MESSAGES = 24
HISTORY_BYTES = 6000
"""In UTF-8: about 1,500 tokens of English, or 2,000 of Chinese."""
SUMMARY_LENGTH = 800


class ExtractedFacts(Value):
    facts: list[Any]

    def statements(self) -> Iterator[Statement]:
        """One made-up key does not cost the good facts beside it."""
        canonical = {FactKey.LANGUAGE: language_of, FactKey.ANSWER_LENGTH: answer_length_of}
        for fact in self.facts:
            with suppress(ValidationError):
                statement = Statement.model_validate(fact)
                if not (statement.value and statement.key in canonical):
                    yield statement
                elif value := canonical[statement.key](statement.value):
                    yield statement.but(value=value)


class _Summary(Value):
    summary: str


@contextmanager
def _retried_on_failure(job: Job) -> Iterator[None]:
    """A passing fault has the job tried again. Any other leaves things as they were."""
    try:
        yield
    except ModelFailed as failure:
        if failure.fault.may_pass and job.attempts < MAX_ATTEMPTS:
            raise
        logger.warning("Nothing more is kept from this: {}", failure)


async def update_profile(profiles: Profiles, provider: Provider | None, job: Job) -> None:
    """The common kinds are extracted by pattern. A model, if there is one, adds the other keys."""
    said = await asyncio.to_thread(profiles.source, int(job.subject), MESSAGES_CONSIDERED)
    if said is None:
        return
    extracted = await asyncio.to_thread(facts_stated, said.message.text, said.history)
    await asyncio.to_thread(profiles.learn, said, extracted)
    if provider:
        text = await asyncio.to_thread(_with_what_it_corrects, said)
        with _retried_on_failure(job):
            findings = await provider.ask_for_json(prompt("distil"), text, ExtractedFacts)
            known = {statement.key for statement in extracted}
            others = [each for each in findings.statements() if each.key not in known]
            await asyncio.to_thread(profiles.learn, said, others)


def _with_what_it_corrects(said: SourceMessage) -> str:
    earlier = [each.text for each in said.history if each.role == "user"]
    if not (earlier and is_a_correction(said.message.text)):
        return said.message.text
    return f"Earlier message: {earlier[-1]}\n\nMessage: {said.message.text}"


def is_over_budget(history: Sequence[Message]) -> bool:
    """With room to spare, so that the summary is ready before a turn has to be left out."""
    return len(history) >= HISTORY_MESSAGES * 0.75 or _size(history) > HISTORY_BYTES * 0.75


def latest_turns(history: Sequence[Message], share: float = 1) -> Sequence[Message]:
    """The whole turns at the end that fit that share of the budget."""
    for first, message in enumerate(history):
        rest = history[first:]
        fits = len(rest) <= HISTORY_MESSAGES * share and _size(rest) <= HISTORY_BYTES * share
        if message.role == "user" and fits:
            return rest
    return []


async def summarise(conversations: Conversations, provider: Provider, job: Job) -> None:
    recall = partial(conversations.recall, SHOPCLERK, job.subject, HISTORY_MESSAGES * 2)
    try:
        conversation, history, _ = await asyncio.to_thread(recall)
    except NotFound:
        return
    if not is_over_budget(history):
        return
    older = history[: len(history) - len(latest_turns(history, share=0.3))]
    text = f"Summary so far: {conversation.summary or 'none'}\n{transcript(older)}"
    with _retried_on_failure(job):
        answer = await provider.ask_for_json(prompt("summarise"), text, _Summary)
        summary = answer.summary.replace("\x00", "")[:SUMMARY_LENGTH]
        await asyncio.to_thread(conversations.keep_summary, conversation, summary, older[-1].id)


def transcript(messages: Sequence[Message]) -> str:
    return "\n".join(f"{each.role}: {each.text_for_model[:SUMMARY_LENGTH]}" for each in messages)


def _size(messages: Sequence[Message]) -> int:
    return sum(len(message.text.encode()) for message in messages)
