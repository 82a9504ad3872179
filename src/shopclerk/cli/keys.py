"""`shopclerk keys`"""

import sys
from typing import Annotated, Literal

import typer

from shopclerk.cli.home import Demo, open_application
from shopclerk.models.caller import Role

commands = typer.Typer(help="Keys for staff and for the shop's backend.", no_args_is_help=True)


@commands.command()
def create(
    role: Annotated[Literal["staff", "shop"], typer.Option(help="Who the key is for.")],
    name: Annotated[str | None, typer.Option(help="Shown in the record of actions.")] = None,
    demo: Demo = False,
) -> None:
    """Print a new key. Only its hash is stored."""
    with open_application(demo) as application:
        key, token = application.services.access.create_key(Role(role), name)
    print(token)
    print(f"Key {key.id} is made. Keep it safe: it cannot be shown again.", file=sys.stderr)


@commands.command("list")
def list_keys(demo: Demo = False) -> None:
    """Show each key's id, role, date and name."""
    with open_application(demo) as application:
        for key in application.services.access.list_keys():
            state = "revoked" if key.revoked_at else "active"
            print(f"{key.id}  {key.role:<5}  {key.created_at:%Y-%m-%d}  {state:<7}  {key.name}")


@commands.command()
def revoke(
    key: Annotated[str, typer.Argument(help="The key's id, or the key itself.")], demo: Demo = False
) -> None:
    """Stop a key from working, at once."""
    with open_application(demo) as application:
        application.services.access.revoke_key(key)
    print("The key is revoked.")


@commands.command()
def identity_secret(demo: Demo = False) -> None:
    """Print the secret with which the shop signs its customers' tokens."""
    with open_application(demo) as application:
        print(application.services.access.identity_secret)
