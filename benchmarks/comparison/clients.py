"""The customers, who talk to a server over HTTP."""

import asyncio
import time
from dataclasses import dataclass

import httpx

from benchmarks.comparison.mix import Message, Talk
from tests.support.shops import bearer, token_for


@dataclass(frozen=True)
class Turn:
    message: Message
    answer: dict
    seconds: float


async def converse(client: httpx.AsyncClient, talk: Talk) -> list[Turn]:
    turns, body, headers = [], {"user_id": talk.customer}, bearer(token_for(talk.customer))
    for message in talk.messages:
        began = time.perf_counter()
        response = await client.post(
            "/api/chat", json=body | {"message": message.text}, headers=headers
        )
        turns.append(Turn(message, response.raise_for_status().json(), time.perf_counter() - began))
        body["conversation_id"] = turns[-1].answer["conversation_id"]
    return turns


def connect(port: int) -> httpx.AsyncClient:
    """There is no TLS, so no time need be spent on loading certificates."""
    return httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=120, verify=False)


async def crowd(port: int, talks: list[Talk], clients: int) -> list[Turn]:
    waiting, turns = iter(talks), []

    async def one_client() -> None:
        async with connect(port) as client:
            for talk in waiting:
                turns.extend(await converse(client, talk))

    await asyncio.gather(*(one_client() for _ in range(clients)))
    return turns
