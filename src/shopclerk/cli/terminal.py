"""Reading lines at a terminal, and printing text, tables and an agent's steps safely."""

import asyncio
import json
import re
import sys
import threading
from collections.abc import AsyncIterator

from pydantic import ValidationError
from rich.console import Console
from rich.table import Table

from shopclerk.models.conversations import IncomingMessage, Step
from shopclerk.models.errors import describe_problems

RESULT_WIDTH = 600
PIPED_WIDTH = 250
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Customers' text must not be able to steer the terminal."""
    return CONTROL_CHARACTERS.sub("", text)


def plain_console(stderr: bool = False) -> Console:
    """Prints text as it is, whatever brackets and colons it holds."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


class Terminal:
    def __init__(self) -> None:
        self.console = plain_console()

    def show(self, text: str, style: str = "") -> None:
        self.console.print(printable(text), style=style)

    def show_table(self, table: Table) -> None:
        width = None if self.console.is_terminal else PIPED_WIDTH
        Console(markup=False, highlight=False, emoji=False, width=width).print(table)

    def show_step(self, event: Step | str) -> None:
        if isinstance(event, Step):
            result = json.dumps(event.result, ensure_ascii=False)
            more = "…" if len(result) > RESULT_WIDTH else ""
            self.show(
                f"  → {event.name}({json.dumps(event.arguments, ensure_ascii=False)})", "cyan"
            )
            self.show(f"  ← {result[:RESULT_WIDTH]}{more}", "dim")

    async def messages(self) -> AsyncIterator[IncomingMessage]:
        async for line in self._lines():
            try:
                incoming = IncomingMessage(message=line)
            except ValidationError as error:
                self.show(describe_problems(error.errors())[0], "red")
            else:
                yield incoming

    async def _lines(self) -> AsyncIterator[str]:
        """On a daemon thread, so that jobs run meanwhile and Ctrl-C need not wait for Enter."""
        loop = asyncio.get_running_loop()
        typed: asyncio.Queue[str] = asyncio.Queue()

        def read_one() -> None:
            loop.call_soon_threadsafe(typed.put_nowait, sys.stdin.readline())

        while True:
            if sys.stdin.isatty():
                self.console.print("You: ", style="bold", end="")
            threading.Thread(target=read_one, daemon=True).start()
            line = await typed.get()
            if not line or line.strip().lower() in ("exit", "quit"):
                return
            if line.strip():
                if not sys.stdin.isatty():
                    self.show(f"You: {line.strip()}", "bold")
                yield line
