"""`shopclerk staff`"""

import sys
from typing import Annotated

import typer

from shopclerk.cli.home import Demo, open_application

commands = typer.Typer(help="Accounts for the desk at /staff.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="To sign in with. Customers see it on replies.")]


@commands.command()
def add(
    name: Name,
    admin: Annotated[
        bool, typer.Option("--admin", help="May also erase data and change knowledge.")
    ] = False,
    demo: Demo = False,
) -> None:
    """Make an account. The password is asked for, or read from standard input."""
    with open_application(demo) as application:
        account = application.services.staff.add(name, _read_password(), is_admin=admin)
    print(f"{account.name} can now sign in at /staff{', as an admin' if admin else ''}.")


@commands.command("list")
def list_accounts(demo: Demo = False) -> None:
    """Show each account's role, date, state and name."""
    with open_application(demo) as application:
        for account in application.services.staff.list_all():
            role = "admin" if account.is_admin else "staff"
            state = "disabled" if account.disabled_at else "active"
            print(f"{role}  {account.created_at:%Y-%m-%d}  {state:<8}  {account.name}")


@commands.command()
def reset(name: Name, demo: Demo = False) -> None:
    """Set a new password, and sign the account out everywhere."""
    with open_application(demo) as application:
        application.services.staff.reset(name, _read_password())
    print("The password is changed, and the account is signed out everywhere.")


@commands.command()
def disable(name: Name, demo: Demo = False) -> None:
    """Stop an account from working, at once."""
    with open_application(demo) as application:
        application.services.staff.disable(name)
    print("The account is disabled.")


@commands.command()
def enable(name: Name, demo: Demo = False) -> None:
    """Let a disabled account sign in again."""
    with open_application(demo) as application:
        application.services.staff.enable(name)
    print("The account is enabled.")


def _read_password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
