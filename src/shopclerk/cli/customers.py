"""`shopclerk customers`"""

from typing import TYPE_CHECKING, Annotated

import typer

from shopclerk.cli.home import OPERATOR, Demo, open_clerk
from shopclerk.models.caller import Caller
from shopclerk.models.errors import NotFound

if TYPE_CHECKING:
    from shopclerk.services.privacy import Export
    from shopclerk.wiring import Clerk

commands = typer.Typer(help="What is held about a customer.", no_args_is_help=True)

Who = Annotated[str, typer.Argument(help="The customer's id or e-mail address.")]


@commands.command()
def export(customer: Who, demo: Demo = False) -> None:
    """Print everything that is held about a customer, as JSON."""
    with open_clerk(demo) as clerk:
        print(_find(clerk, customer)[1].model_dump_json(indent=2, ensure_ascii=True))


@commands.command()
def erase(
    customer: Who,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    demo: Demo = False,
) -> None:
    """Erase everything about a customer but the money records."""
    with open_clerk(demo) as clerk:
        caller, _ = _find(clerk, customer)
        if not yes:
            typer.confirm(
                f"Erase customer {caller.customer_id}? This cannot be undone.", abort=True
            )
        erased = clerk.services.privacy.erase(caller)
    print(
        f"Erased the profile, {erased.conversations} conversations and the text of "
        f"{erased.tickets} tickets. The amounts of {erased.orders_kept} orders are kept."
    )


def _find(clerk: "Clerk", customer: str) -> tuple[Caller, "Export"]:
    """A mistyped id must not pass for a customer about whom nothing is held."""
    caller = clerk.services.customers.speak_for(OPERATOR, customer)
    held = clerk.services.privacy.export(caller)
    if not (
        held.customer or held.orders or held.conversations or held.tickets or held.profile.facts
    ):
        raise NotFound("customer", customer)
    return caller, held
