"""`shopclerk chat`"""

import asyncio
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from shopclerk.cli.home import Demo, load_application
from shopclerk.cli.terminal import Terminal
from shopclerk.models.caller import Caller

if TYPE_CHECKING:
    from shopclerk.wiring import Application

Session = Annotated[str | None, typer.Option(help="A name under which to resume later.")]


def chat(
    user: Annotated[str, typer.Option(help="The customer to chat as, such as U10086 in the demo.")],
    demo: Demo = False,
    session: Session = None,
) -> None:
    """Chat in the terminal, and see each tool call. Ctrl-D or "exit" ends it."""
    application = load_application(demo)
    with Console(stderr=True).status("Loading the models"):
        application.warm()
    asyncio.run(_converse(application, Caller.customer(user), session))


async def _converse(application: "Application", caller: Caller, session: str | None) -> None:
    terminal = Terminal()
    async with application.running():
        conversation = application.services.conversations.start(caller, session)
        async for incoming in terminal.messages():
            answer = await application.agent.respond(
                caller, conversation.id, incoming, terminal.show_step
            )
            terminal.show(f"{application.services.config.shop.persona}: {answer.reply}\n")
            await application.jobs.wake()
