"""`shopclerk customers`"""

from typing import Annotated

import typer

from shopclerk.cli.home import OPERATOR, Demo, open_application

commands = typer.Typer(help="What is held about a customer.", no_args_is_help=True)

Who = Annotated[str, typer.Argument(help="The customer's id or e-mail address.")]


@commands.command()
def export(customer: Who, demo: Demo = False) -> None:
    """Print everything that is held about a customer, as JSON."""
    with open_application(demo) as application:
        caller = application.services.customers.speak_for(OPERATOR, customer)
        print(
            application.services.privacy.export(caller).model_dump_json(indent=2, ensure_ascii=True)
        )


@commands.command()
def erase(
    customer: Who,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    demo: Demo = False,
) -> None:
    """Erase everything about a customer but the money records."""
    with open_application(demo) as application:
        caller = application.services.customers.speak_for(OPERATOR, customer)
        if warning := application.services.privacy.review(caller).warning:
            print(warning)
        if not yes:
            typer.confirm(
                f"Erase customer {caller.customer_id}? This cannot be undone.", abort=True
            )
        erased = application.services.privacy.erase(caller)
    print(
        f"Erased the profile, {erased.conversations} conversations and the text of "
        f"{erased.tickets} tickets. The amounts of {erased.orders_kept} orders are kept."
    )
