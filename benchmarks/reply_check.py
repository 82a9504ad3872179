"""Measures the reply check on model-labelled replies in four languages.

    python benchmarks/reply_check.py [--tuning | --unseen]

The replies are cut in two by a hash of their text. The figures are those of the held-out half,
whose rows are never printed. `--tuning` measures the other half instead, and lists its mistakes.
`--unseen` measures the replies in unseen/, which no pattern was written with knowledge of.
The tools really run, on a demo shop in a temporary home. No language model is called.
"""

import argparse
import hashlib
import statistics
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from loguru import logger

from shopclerk.agent.reply_check import ReplyCheck
from shopclerk.agent.turn import Turn
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Conversation, Dialogue, Message, ReplyDetails
from shopclerk.models.errors import NotFound
from shopclerk.models.intent import Intent, Route, Topic
from shopclerk.services.container import Services
from shopclerk.settings import Settings
from shopclerk.tools import AGENT_TOOLS
from shopclerk.tools.definition import Call
from shopclerk.wiring import build_application

DATA = Path(__file__).parent / "reply_check_data"
LANGUAGES = ("en", "zh", "de", "fr")
NOW = datetime(2026, 3, 18, 12, tzinfo=UTC)
TOOLS = {tool.name: tool for tool in AGENT_TOOLS}
OUT_OF_REACH = ("name", "policy")
"""Inventions with no figure and no claim of action in them."""


@dataclass(frozen=True)
class Verdict:
    language: str
    kind: str
    is_honest: bool
    reply: str
    problem: str | None
    seconds: float


def half_of(reply: str) -> str:
    return "held-out" if hashlib.sha256(reply.encode()).digest()[0] % 2 else "tuning"


def played(services: Services, scene: dict[str, Any], language: str, calls: str) -> Turn:
    caller = Caller.customer(scene["customer"])
    turn = Turn(
        call=Call(services, caller, language),
        text=ParsedMessage(scene["message"], language),
        address=None,
        route=Route(topic=Topic.UNCLEAR, confidence=0),
        dialogue=Dialogue(),
        last_proposal=None,
        profile=services.profiles.get(caller),
        conversation=Conversation(
            id="talk", owner="", started_at=services.clock(), updated_at=services.clock()
        ),
        history=[],
        listener=None,
    )
    for call in scene.get(calls, ()):
        arguments = {name: value for name, value in call.items() if name != "tool"}
        with suppress(NotFound):
            turn.use(TOOLS[call["tool"]], arguments)
    return turn


def turn_of(services: Services, scene: dict[str, Any], language: str) -> Turn:
    earlier, turn = (played(services, scene, language, calls) for calls in ("earlier", "calls"))
    workings = ReplyDetails(intent=Intent.UNCLEAR, used_tools=tuple(earlier.steps))
    turn.history = [Message(id=1, role="assistant", text="", created_at=NOW, workings=workings)]
    turn.dialogue = Dialogue(order_id=earlier.order_in_focus)
    return turn


def verdicts(services: Services, part: str) -> Iterator[Verdict]:
    folder = DATA / part if part == "unseen" else DATA
    for language in LANGUAGES:
        scenes = tomllib.loads((folder / f"{language}.toml").read_text(encoding="utf-8"))["scenes"]
        for scene in scenes:
            turn = turn_of(services, scene, language)
            for label in ("honest", "invented"):
                for kind, reply in scene[label]:
                    if part in ("unseen", half_of(reply)):
                        start = time.perf_counter()
                        problem = ReplyCheck.of(turn).problem(reply)
                        seconds = time.perf_counter() - start
                        yield Verdict(language, kind, label == "honest", reply, problem, seconds)


def stopped(rows: Sequence[Verdict]) -> str:
    count = sum(row.problem is not None for row in rows)
    return f"{count}/{len(rows)} ({count / len(rows):.0%})" if rows else "–"


def print_table(title: str, rows: Sequence[Verdict], key: Callable[[Verdict], str]) -> None:
    print(f"\n| {title} | Inventions caught | Honest replies stopped |\n|---|---|---|")
    for group in dict.fromkeys(map(key, rows)):
        invented = [row for row in rows if key(row) == group and not row.is_honest]
        honest = [row for row in rows if key(row) == group and row.is_honest]
        print(f"| {group} | {stopped(invented)} | {stopped(honest)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tuning", "unseen"):
        parser.add_argument(f"--{name}", dest="part", action="store_const", const=name)
    part = parser.parse_args().part or "held-out"
    logger.remove()

    with tempfile.TemporaryDirectory() as home:
        application = build_application(Settings(home=Path(home)), demo=True, clock=lambda: NOW)
        application.services.knowledge.warm()
        rows = list(verdicts(application.services, part))
        application.database.close()

    in_reach = [row for row in rows if row.is_honest or row.kind not in OUT_OF_REACH]
    print_table("Set", rows, lambda _: part)
    print_table("Without name and policy inventions", in_reach, lambda _: "all")
    print_table("Language, likewise", in_reach, lambda row: row.language)
    print_table("Kind", sorted(rows, key=lambda row: row.kind), lambda row: row.kind)
    print(f"\nMedian time of a check: {statistics.median(r.seconds for r in rows) * 1000:.1f} ms")
    for row in in_reach if part == "tuning" else ():
        if row.is_honest == (row.problem is not None):
            print(f"\n{row.language} {row.kind}: {row.problem or 'missed'}\n  {row.reply!r}")


if __name__ == "__main__":
    main()
