"""Takes one server's measurements, a step at a time."""

import asyncio
import json
import re
import statistics
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import httpx
from huggingface_hub import hf_hub_download

from benchmarks.comparison.clients import Turn, connect, converse, crowd
from benchmarks.comparison.mix import Message, Talk
from benchmarks.comparison.model import Model
from benchmarks.comparison.servers import Server
from shopclerk.rag.embedding import load_tokenizer_json
from tests.support.serving import free_port

TIMED_CLIENTS, LOAD_CLIENTS = 4, 50
SECONDS_A_CALL = 0.5
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
ASKED = "Who pays when I send something back?"
FIRST_QUESTION = Message(
    "policy", ASKED, "search_knowledge_base", {"query": ASKED}, '"text":', None
)


class Trial:
    def __init__(self, server: Server, model: Model) -> None:
        self.server, self._model, self._port = server, model, free_port()
        self._running = ExitStack()
        self._starts: list[float] = []
        self._timed: list[Turn] = []
        self._loaded: list[Turn] = []
        self._requests: list[dict] = []
        self._load_seconds = self._cpu_seconds = 0.0

    def stop(self) -> None:
        self._running.close()

    async def start(self) -> None:
        self.stop()
        began = time.perf_counter()
        self._process = self._running.enter_context(self.server.serving(self._port))
        async with connect(self._port) as client:
            while self._process.poll() is None:
                try:
                    await converse(client, Talk("c1", {}, [FIRST_QUESTION]))
                    return self._starts.append(time.perf_counter() - began)
                except httpx.ConnectError:
                    await asyncio.sleep(0.05)
        raise self.server.failed()

    async def warm_up(self, talks: list[Talk]) -> None:
        await crowd(self._port, talks, TIMED_CLIENTS)
        await self._model.calls_so_far()

    async def time_replies(self, talks: list[Talk]) -> None:
        self._model.seconds_a_call = SECONDS_A_CALL
        self._timed += await crowd(self._port, talks, TIMED_CLIENTS)
        self._requests += await self._model.calls_so_far()

    async def load(self, talks: list[Talk]) -> None:
        self._model.seconds_a_call = 0
        began, cpu_before = time.perf_counter(), self._cpu_so_far()
        self._loaded += await crowd(self._port, talks, LOAD_CLIENTS)
        self._load_seconds += time.perf_counter() - began
        self._requests += await self._model.calls_so_far()
        self._cpu_seconds += self._cpu_so_far() - cpu_before

    def figures(self) -> list[float]:
        """In the order of the report's rows."""
        turns, waits = len(self._timed + self._loaded), [turn.seconds for turn in self._timed]
        peak = re.search(r"VmHWM:\s+(\d+)", self._status("status"))
        return [
            len(self._requests) / turns,
            _prompt_tokens(self._requests) / turns,
            statistics.median(waits) * 1000,
            statistics.mean(waits) * 1000,
            len(self._loaded) / self._load_seconds,
            self._cpu_seconds / len(self._loaded) * 1000,
            statistics.median(self._starts),
            int(peak[1]) * 1024 / 1e6,
        ]

    def answers(self) -> str:
        """Shows that the speed does not come from failing to answer."""
        turns = self._timed + self._loaded
        ways = Counter(
            "fallback" if answer.get("message") == "fallback" else answer.get("mode", "model")
            for answer in (turn.answer for turn in turns)
        )
        tracked = [turn for turn in turns if turn.message.kind.startswith("track")]
        told = sum(turn.message.needs in turn.answer["reply"] for turn in tracked)
        return (
            f"{self.server.name}: {len(turns)} turns, answered by {dict(ways)}. "
            f"{told} of {len(tracked)} replies about a parcel gave its number at once."
        )

    def _cpu_so_far(self) -> float:
        return sum(map(int, self._status("stat").split()[13:15])) / 100

    def _status(self, name: str) -> str:
        return Path(f"/proc/{self._process.pid}/{name}").read_text()


def _prompt_tokens(requests: list[dict]) -> int:
    """Of the messages and the tools, as compact JSON."""
    tokenize = load_tokenizer_json(Path(hf_hub_download(TOKENIZER, "tokenizer.json")), limit=10**6)
    parts = Counter(
        json.dumps(part, ensure_ascii=False, separators=(",", ":"))
        for request in requests
        for part in (*request["messages"], *request.get("tools", ()))
    )
    return sum(len(tokenize(part)) * times for part, times in parts.items())
