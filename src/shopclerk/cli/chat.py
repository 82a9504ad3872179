"""`shopclerk chat`"""

import asyncio
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from shopclerk.cli.home import Demo, start
from shopclerk.cli.terminal import Terminal
from shopclerk.models.caller import Caller

if TYPE_CHECKING:
    from shopclerk.wiring import Clerk

Session = Annotated[str | None, typer.Option(help="A name under which to resume later.")]


def chat(
    user: Annotated[str, typer.Option(help="The customer to chat as, such as U10086 in the demo.")],
    demo: Demo = False,
    session: Session = None,
) -> None:
    """Chat in the terminal, and see each tool call. Ctrl-D or "exit" ends it."""
    clerk = start(demo)
    with Console(stderr=True).status("Loading the models"):
        clerk.warm()
    asyncio.run(_converse(clerk, Caller.customer(user), session))


async def _converse(clerk: "Clerk", caller: Caller, session: str | None) -> None:
    terminal = Terminal()
    async with clerk.running():
        talk = clerk.services.conversations.start(caller, session)
        async for utterance in terminal.utterances():
            answer = await clerk.agent.respond(caller, talk.id, utterance, terminal.show_step)
            terminal.show(f"{clerk.services.config.shop.persona}: {answer.reply}\n")
            await clerk.jobs.wake()
