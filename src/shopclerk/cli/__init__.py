"""The `shopclerk` command."""

import io
import sys

import typer

from shopclerk.cli import (
    analyst,
    backup,
    chat,
    customers,
    datasets,
    doctor,
    evaluate,
    imports,
    init,
    keys,
    knowledge,
    mcp,
    serve,
    staff,
    tuning,
)
from shopclerk.models.errors import ShopclerkError

commands = typer.Typer(
    help="A self-hosted support agent for online shops.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
commands.command()(init.init)
commands.command()(serve.serve)
commands.command()(chat.chat)
commands.command("import")(imports.import_files)
commands.add_typer(knowledge.commands, name="knowledge")
commands.add_typer(datasets.commands, name="datasets")
commands.command()(analyst.analyst)
commands.add_typer(customers.commands, name="customers")
commands.add_typer(keys.commands, name="keys")
commands.add_typer(staff.commands, name="staff")
commands.command()(mcp.mcp)
commands.command()(mcp.mcp_config)
commands.command()(doctor.doctor)
commands.command()(backup.backup)
commands.command()(backup.restore)
commands.command("eval")(evaluate.evaluate)


def main(arguments: list[str] | None = None) -> None:
    tuning.tune()
    # Text in any language must not crash a terminal or a pipe that has a narrower encoding.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and (
            stream.errors == "strict" or stream is sys.stdout
        ):
            stream.reconfigure(errors="replace")
    try:
        commands(arguments, prog_name="shopclerk")
    except ShopclerkError as error:
        print(f"shopclerk: {error}", file=sys.stderr)
        sys.exit(1)
