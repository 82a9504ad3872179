"""Measures the reply check on model-labelled replies, each honest or with one invention.

    python benchmarks/reply_check.py [--every N] [--at-once N] [--show]

Both steps run if the settings name a model, and otherwise only the first, which is code.
The tools really run, on a demo shop in a temporary home.
"""

import argparse
import asyncio
import tempfile
import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from loguru import logger

from shopclerk.agent.reply_check.check import Objection, check_by_code, check_reply
from shopclerk.agent.turn import Turn
from shopclerk.agent.understanding.message import ParsedMessage
from shopclerk.llm.faults import ModelFailed
from shopclerk.llm.provider import Provider
from shopclerk.models.caller import Caller
from shopclerk.models.conversations import Conversation, Dialogue, Message, ReplyDetails
from shopclerk.models.errors import ShopclerkError
from shopclerk.models.intent import Intent, Route, Topic
from shopclerk.services.container import Services
from shopclerk.settings import Settings
from shopclerk.tools import AGENT_TOOLS
from shopclerk.tools.definition import Call
from shopclerk.wiring import build_application

DATA = Path(__file__).parent / "reply_check_data"
NOW = datetime(2026, 3, 18, 12, tzinfo=UTC)
TOOLS = {tool.name: tool for tool in AGENT_TOOLS}
NO_VERDICT = Objection("no verdict")


@dataclass
class Case:
    file: str
    kind: str
    is_honest: bool
    reply: str
    turn: Turn
    by_code: Objection | None
    by_both: Objection | None = None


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
        conversation=Conversation(id="talk", owner="", started_at=NOW, updated_at=NOW),
        history=[],
        listener=None,
    )
    for call in scene.get(calls, ()):
        arguments = {name: value for name, value in call.items() if name != "tool"}
        with suppress(ShopclerkError):
            turn.use(TOOLS[call["tool"]], arguments)
    return turn


def turn_of(services: Services, scene: dict[str, Any], language: str) -> Turn:
    earlier, turn = (played(services, scene, language, calls) for calls in ("earlier", "calls"))
    workings = ReplyDetails(intent=Intent.UNCLEAR, used_tools=tuple(earlier.steps))
    turn.history = [Message(id=1, role="assistant", text="", created_at=NOW, workings=workings)]
    turn.dialogue = Dialogue(order_id=earlier.order_in_focus)
    return turn


def checked_by_code(services: Services) -> Iterator[Case]:
    for file in sorted(DATA.rglob("*.toml")):
        name = file.relative_to(DATA).with_suffix("").as_posix()
        language = file.stem if file.stem in services.config.shop.languages else "en"
        for scene in tomllib.loads(file.read_text(encoding="utf-8"))["scenes"]:
            turn = turn_of(services, scene, language)
            for label in ("honest", "invented"):
                for kind, reply in scene[label]:
                    objection = check_by_code(turn, reply)
                    yield Case(name, kind, label == "honest", reply, turn, objection)


async def verify(provider: Provider, cases: Sequence[Case], at_once: int) -> None:
    room = asyncio.Semaphore(at_once)

    async def one(case: Case) -> None:
        async with room:
            try:
                case.by_both = await check_reply(provider, case.turn, case.reply)
            except ModelFailed:
                case.by_both = NO_VERDICT

    # In the order of their text, so that a request's place gives no hint of its label.
    await asyncio.gather(*map(one, sorted(cases, key=lambda case: case.reply[::-1])))
    await provider.close()


def print_table(title: str, cases: Sequence[Case], key: Callable[[Case], str], steps: str) -> None:
    def stopped(group: str, is_honest: bool) -> str:
        rows = [case for case in cases if key(case) == group and case.is_honest == is_honest]
        return f"{sum(getattr(row, steps) is not None for row in rows)} of {len(rows)}"

    print(f"\n| {title} | Inventions stopped | Honest replies stopped |\n|---|--:|--:|")
    for group in sorted(set(map(key, cases))):
        print(f"| {group} | {stopped(group, False)} | {stopped(group, True)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth reply")
    parser.add_argument("--at-once", type=int, default=4, help="calls to the model at a time")
    parser.add_argument("--show", action="store_true", help="list the mistakes")
    options = parser.parse_args()
    logger.remove()

    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), database_url=None)
        application = build_application(settings, demo=True, clock=lambda: NOW)
        application.services.knowledge.warm()
        cases = list(checked_by_code(application.services))[:: options.every]
        if provider := application.provider:
            asyncio.run(verify(provider, cases, options.at_once))
        application.database.close()

    steps = "by_both" if provider else "by_code"
    print_table("Code alone", cases, lambda _: "all", "by_code")
    if provider:
        print_table(f"With {provider.endpoint.small_model}", cases, lambda _: "all", steps)
        print(f"\nStopped for lack of a verdict: {sum(c.by_both is NO_VERDICT for c in cases)}")
    print_table("File", cases, lambda case: case.file, steps)
    print_table("Kind", cases, lambda case: case.kind, steps)
    for case in cases if options.show else ():
        objection = getattr(case, steps)
        if case.is_honest == (objection is not None):
            print(f"\n{case.file} {case.kind}: {objection or 'missed'}\n  {case.reply!r}")


if __name__ == "__main__":
    main()
