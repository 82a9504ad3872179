"""`shopclerk chat`"""

import asyncio
import json
import re
import sys
import threading
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import ValidationError
from rich.console import Console

from shopclerk.cli.home import Demo, start
from shopclerk.models.caller import Caller
from shopclerk.models.conversation import Step, Utterance
from shopclerk.models.errors import describe_problems

if TYPE_CHECKING:
    from shopclerk.wiring import Clerk

RESULT_WIDTH = 600
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def chat(
    user: Annotated[str, typer.Option(help="The customer to chat as, such as U10086 in the demo.")],
    demo: Demo = False,
    session: Annotated[str | None, typer.Option(help="A name under which to resume later.")] = None,
) -> None:
    """Chat in the terminal, and see each tool call. Ctrl-D or "exit" ends it."""
    clerk = start(demo)
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    with Console(stderr=True).status("Loading the models"):
        clerk.warm()
    asyncio.run(_converse(clerk, Caller.customer(user), session, console))


async def _converse(clerk: "Clerk", caller: Caller, session: str | None, console: Console) -> None:
    def show(text: str, style: str = "") -> None:
        console.print(CONTROL_CHARACTERS.sub("", text), style=style)

    def show_step(event: Step | str) -> None:
        if isinstance(event, Step):
            result = json.dumps(event.result, ensure_ascii=False)
            show(f"  → {event.name}({json.dumps(event.arguments, ensure_ascii=False)})", "cyan")
            show(f"  ← {result[:RESULT_WIDTH]}{'…' if len(result) > RESULT_WIDTH else ''}", "dim")

    async with clerk.running():
        conversation = clerk.services.conversations.start(caller, session)
        async for line in _lines(console):
            try:
                utterance = Utterance(message=line)
            except ValidationError as error:
                show(describe_problems(error.errors())[0], "red")
                continue
            answer = await clerk.agent.respond(caller, conversation.id, utterance, show_step)
            show(f"{clerk.services.config.shop.persona}: {answer.reply}\n")
            await clerk.jobs.wake()


async def _lines(console: Console) -> AsyncIterator[str]:
    """Read on a daemon thread, so that jobs run meanwhile and Ctrl-C need not wait for Enter."""
    loop = asyncio.get_running_loop()
    typed: asyncio.Queue[str] = asyncio.Queue()

    def read_one() -> None:
        loop.call_soon_threadsafe(typed.put_nowait, sys.stdin.readline())

    while True:
        if sys.stdin.isatty():
            console.print("You: ", style="bold", end="")
        threading.Thread(target=read_one, daemon=True).start()
        line = await typed.get()
        if not line or line.strip().lower() in ("exit", "quit"):
            return
        if line.strip():
            if not sys.stdin.isatty():
                console.print(f"You: {line.strip()}", style="bold")
            yield line
