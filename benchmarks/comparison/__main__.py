"""Runs Shopclerk and the usual design side by side, on Linux, and prints the figures.

    python -m benchmarks.comparison [--only baseline shopclerk shortcuts-off] [--scale 0.2]

It exits with 1 when a target is missed. `benchmarks/README.md` has the method.
"""

import argparse
import asyncio
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.comparison import mix, servers
from benchmarks.comparison.mix import Talk
from benchmarks.comparison.model import Model
from benchmarks.comparison.trial import FIRST_QUESTION, Trial
from tests.support.serving import served

WARM_UP_TURNS, TIMED_TURNS, LOAD_TURNS = 50, 150, 300
ROUNDS = 3

# The figure, its format, and its target, given the figure and its ratio to the baseline's.
ROWS = [
    ("Model calls a turn, background ones included", ".2f", lambda own, ratio: own <= 1),
    ("Prompt tokens a turn", ",.0f", lambda own, ratio: ratio <= 0.5),
    ("Median reply, at 500 ms a call (ms)", ",.0f", lambda own, ratio: ratio <= 0.5),
    ("Mean reply (ms)", ",.0f", None),
    ("Turns a second, instant model, 50 clients", ".1f", lambda own, ratio: ratio >= 1.5),
    ("CPU time a turn (ms)", ".1f", None),
    ("Start to the first policy answer (s)", ".1f", lambda own, ratio: ratio <= 0.5),
    ("Peak resident memory (MB)", ",.0f", lambda own, ratio: ratio <= 0.5 and own < 700),
]


async def run(trials: list[Trial], warm_up: list[Talk], timed: list[Talk], *loads: list[Talk]):
    """The servers take turns, since a shared machine's speed changes from minute to minute."""
    for trial in trials * ROUNDS:
        await trial.start()
    for trial in trials:
        await trial.warm_up(warm_up)
    for trial in trials:
        await trial.time_replies(timed)
    for load in loads:
        for trial in trials:
            await trial.load(load)


def report(figures: dict[str, list[float]]) -> bool:
    """Gives whether the targets are met."""
    own, usual, are_met = figures.get("Shopclerk"), figures.get("Baseline"), True
    print(f"\n| | {' | '.join(figures)} | Ratio |\n|---|{'--:|' * (len(figures) + 1)}")
    for row, (label, shape, target) in enumerate(ROWS):
        cells, verdict = [format(column[row], shape) for column in figures.values()], ""
        if own and usual:
            is_met = not target or target(own[row], own[row] / usual[row])
            verdict = f"{own[row] / usual[row]:.2f}{'' if is_met else ', missed'}"
            are_met &= is_met
        print(f"| {label} | {' | '.join(cells)} | {verdict} |")
    return are_met


def take(talks: Iterator[Talk], turns: float) -> list[Talk]:
    taken: list[Talk] = []
    while sum(len(talk.messages) for talk in taken) < turns:
        taken.append(next(talks))
    return taken


def main(options: argparse.Namespace, stack: ExitStack) -> bool:
    talks, sizes = mix.talks(options.seed), (WARM_UP_TURNS, TIMED_TURNS, *[LOAD_TURNS] * ROUNDS)
    phases = [take(talks, turns * options.scale) for turns in sizes]
    everyone = [talk for phase in phases for talk in phase]
    messages = [message for talk in everyone for message in talk.messages]
    print("The messages:", dict(Counter(message.kind for message in messages).most_common()))

    model, shop = Model([FIRST_QUESTION, *messages]), mix.shop_file(everyone)
    url, folder = stack.enter_context(served(model.app)), stack.enter_context(TemporaryDirectory())
    set_ups = {
        "baseline": lambda home: servers.baseline(home, shop, url, options.baseline_python),
        "shopclerk": lambda home: servers.shopclerk(home, shop, url, shortcuts=True),
        "shortcuts-off": lambda home: servers.shopclerk(home, shop, url, shortcuts=False),
    }
    trials = [Trial(set_ups[name](Path(folder, name)), model) for name in options.only or set_ups]
    for trial in trials:
        stack.callback(trial.stop)
    asyncio.run(run(trials, *phases))
    print(*(trial.answers() for trial in trials), sep="\n")
    return report({trial.server.name: trial.figures() for trial in trials})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=["baseline", "shopclerk", "shortcuts-off"])
    parser.add_argument("--scale", type=float, default=1, help="a share of the usual turns")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--baseline-python", type=Path, help="one that has its requirements")
    with ExitStack() as resources:
        sys.exit(not main(parser.parse_args(), resources))
