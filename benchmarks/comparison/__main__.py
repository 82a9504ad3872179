"""Runs Shopclerk and the usual design side by side, on Linux, and prints the figures.

    python benchmarks/comparison [--only baseline|shopclerk|shortcuts-off] [--scale 0.2]

It exits with 1 when a target is missed. `docs/performance.md` has the method.
"""

import argparse
import asyncio
import json
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import jwt
import mix
import servers
import uvicorn
from huggingface_hub import hf_hub_download
from mix import Message, Talk
from model import Model
from tokenizers import Tokenizer

WARM_UP_TURNS, TIMED_TURNS, LOAD_TURNS = 30, 200, 600
TIMED_CLIENTS, LOAD_CLIENTS = 4, 50
SECONDS_A_CALL = 0.5
STARTS = 3
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
ASKED = "Who pays when I send something back?"
FIRST_QUESTION = Message(
    "policy", ASKED, "search_knowledge_base", {"query": ASKED}, '"text":', None
)

# The figure, its format, and the target: a limit on it, and one on its ratio to the baseline's.
ROWS = [
    ("Model calls a turn, background ones included", ".2f", lambda own, ratio: own <= 1),
    ("Prompt tokens a turn", ",.0f", lambda own, ratio: ratio <= 0.5),
    ("Median reply, at 500 ms a call (ms)", ",.0f", lambda own, ratio: ratio <= 0.5),
    ("Mean reply (ms)", ",.0f", None),
    ("Turns a second, instant model, 50 clients", ".1f", lambda own, ratio: ratio >= 1.5),
    ("CPU time a turn (ms)", ".1f", None),
    ("Start to the first policy answer (s)", ".1f", lambda own, ratio: ratio <= 0.5),
    ("Peak resident memory (MB)", ",.0f", lambda own, ratio: ratio <= 0.5 and own < 700),
]


@dataclass(frozen=True)
class Turn:
    message: Message
    answer: dict
    seconds: float


async def converse(client: httpx.AsyncClient, talk: Talk) -> list[Turn]:
    token = jwt.encode({"sub": talk.customer, "exp": time.time() + 3600}, servers.SECRET, "HS256")
    turns, body = [], {"user_id": talk.customer}
    for message in talk.messages:
        began = time.perf_counter()
        response = await client.post(
            "/api/chat",
            json=body | {"message": message.text},
            headers={"Authorization": f"Bearer {token}"},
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


async def first_answer(server: servers.Server, process: subprocess.Popen, port: int) -> float:
    began = time.perf_counter()
    async with connect(port) as client:
        while process.poll() is None:
            try:
                await converse(client, Talk("c1", {}, [FIRST_QUESTION]))
                return time.perf_counter() - began
            except httpx.ConnectError:
                await asyncio.sleep(0.05)
    raise server.failed()


async def measure(server: servers.Server, model: Model, phases: list[list[Talk]]) -> list[float]:
    warm_up, timed, load = phases
    port, starts = servers.free_port(), []
    for _ in range(STARTS - 1):
        with server.serving(port) as process:
            starts.append(await first_answer(server, process, port))
            await model.quiet(1)
    with server.serving(port) as process:
        starts.append(await first_answer(server, process, port))
        await crowd(port, warm_up, TIMED_CLIENTS)
        await model.quiet()

        model.requests, model.seconds_a_call = [], SECONDS_A_CALL
        slow = await crowd(port, timed, TIMED_CLIENTS)
        await model.quiet()

        model.seconds_a_call, began, cpu = 0, time.perf_counter(), cpu_seconds(process)
        quick = await crowd(port, load, LOAD_CLIENTS)
        taken = time.perf_counter() - began
        await model.quiet()
        cpu = cpu_seconds(process) - cpu
        peak = peak_megabytes(process)

    turns = slow + quick
    describe(server, turns)
    return [
        len(model.requests) / len(turns),
        prompt_tokens(model.requests) / len(turns),
        statistics.median(turn.seconds for turn in slow) * 1000,
        statistics.mean(turn.seconds for turn in slow) * 1000,
        len(quick) / taken,
        cpu / len(quick) * 1000,
        statistics.median(starts),
        peak,
    ]


def cpu_seconds(process: subprocess.Popen) -> float:
    user, system = Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / 100


def peak_megabytes(process: subprocess.Popen) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6


def prompt_tokens(requests: list[dict]) -> int:
    """Of the messages and the tools, as compact JSON."""
    loaded = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json"))
    tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded
    parts = Counter(
        json.dumps(part, ensure_ascii=False, separators=(",", ":"))
        for request in requests
        for part in (*request["messages"], *request.get("tools", ()))
    )
    return sum(len(tokenizer.encode(part).ids) * times for part, times in parts.items())


def describe(server: servers.Server, turns: list[Turn]) -> None:
    """Shows that the speed does not come from failing to answer."""
    ways = Counter(
        "fallback" if turn.answer.get("message") == "fallback" else turn.answer.get("mode", "model")
        for turn in turns
    )
    tracked = [turn for turn in turns if turn.message.kind.startswith("track")]
    told = sum(turn.message.needs in turn.answer["reply"] for turn in tracked)
    print(
        f"{server.name}: {len(turns)} turns, answered by {dict(ways)}. "
        f"{told} of {len(tracked)} replies about a parcel gave its number at once.",
        flush=True,
    )


def report(figures: dict[str, list[float]]) -> bool:
    """Gives whether the targets are met."""
    own, usual, are_met = figures.get("Shopclerk"), figures.get("Baseline"), True
    print(f"\n| | {' | '.join(figures)} | Ratio |\n|---|{'--:|' * (len(figures) + 1)}")
    for row, (label, shape, target) in enumerate(ROWS):
        cells, verdict = [format(column[row], shape) for column in figures.values()], ""
        if own and usual:
            is_met = not target or target(own[row], own[row] / usual[row])
            verdict = f"{own[row] / usual[row]:.2f}{'' if is_met else ', missed'}"
            are_met &= is_met
        print(f"| {label} | {' | '.join(cells)} | {verdict} |")
    return are_met


def take(talks: Iterator[Talk], turns: float) -> list[Talk]:
    taken: list[Talk] = []
    while sum(len(talk.messages) for talk in taken) < turns:
        taken.append(next(talks))
    return taken


async def main(options: argparse.Namespace, folder: Path) -> bool:
    talks = mix.talks(options.seed)
    sizes = (WARM_UP_TURNS, TIMED_TURNS * options.scale, LOAD_TURNS * options.scale)
    phases = [take(talks, turns) for turns in sizes]
    everyone = [talk for phase in phases for talk in phase]
    messages = [message for talk in everyone for message in talk.messages]
    print("The messages:", dict(Counter(message.kind for message in messages).most_common()))

    model, port, shop = (
        Model([FIRST_QUESTION, *messages]),
        servers.free_port(),
        mix.shop_file(everyone),
    )
    url, figures = f"http://127.0.0.1:{port}", {}
    set_ups = {
        "baseline": lambda home: servers.baseline(home, shop, url, options.baseline_python),
        "shopclerk": lambda home: servers.shopclerk(home, shop, url, shortcuts=True),
        "shortcuts-off": lambda home: servers.shopclerk(home, shop, url, shortcuts=False),
    }
    config = uvicorn.Config(model.app, port=port, log_level="warning", timeout_keep_alive=600)
    model_server = uvicorn.Server(config)
    serving = asyncio.create_task(model_server.serve())
    for name in options.only or set_ups:
        server = set_ups[name](folder / name)
        figures[server.name] = await measure(server, model, phases)
    model_server.should_exit = True
    await serving
    return report(figures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=["baseline", "shopclerk", "shortcuts-off"])
    parser.add_argument("--scale", type=float, default=1, help="a share of the usual turns")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--baseline-python", type=Path, help="one that has its requirements")
    with TemporaryDirectory() as work:
        sys.exit(not asyncio.run(main(parser.parse_args(), Path(work))))
