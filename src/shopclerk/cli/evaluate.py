"""`shopclerk eval`"""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from shopclerk.cli.home import Demo, load_settings
from shopclerk.data import DATA
from shopclerk.models.errors import BadInput


def evaluate(
    file: Annotated[
        Path | None, typer.Argument(help="Conversations in YAML. The demo has its own.")
    ] = None,
    demo: Demo = False,
    repeat: Annotated[int, typer.Option(min=1, help="Run each so often; all must pass.")] = 1,
    every: Annotated[int, typer.Option(min=1, help="Run only every Nth, as a sample.")] = 1,
) -> None:
    """Run test conversations against a throwaway copy of the data, with the configured model."""
    from shopclerk.cli.evaluation import read_scenarios, throwaway_shop

    if file is None and not demo:
        raise BadInput("Name a file of conversations, or use --demo for the demo's.")
    scenarios = read_scenarios(file or DATA / "demo" / "conversations.yaml")[::every]
    answerers: Counter[str] = Counter()
    passed = 0
    with throwaway_shop(load_settings(demo), demo=demo) as box:
        for scenario in scenarios:
            results = [box.run(scenario) for _ in range(repeat)]
            good = sum(not result.misses for result in results)
            passed += good == repeat
            score = f" ({good} of {repeat})" if repeat > 1 else ""
            print(f"{'ok  ' if good == repeat else 'FAIL'}  {scenario.name}{score}", flush=True)
            for miss in dict.fromkeys(miss for result in results for miss in result.misses):
                print(f"        {miss}")
            for answer in (answer for result in results for answer in result.answers):
                answerers["fallback" if answer.message == "fallback" else answer.mode] += 1
    print(
        f"\n{passed} of {len(scenarios)} conversations passed. Replies: {answerers['builtin']} "
        f"built-in, {answerers['model']} by the model, {answerers['fallback']} after it failed."
    )
    if passed < len(scenarios):
        raise typer.Exit(1)
