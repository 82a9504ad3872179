"""Kills two servers under load, restarts their database, and checks that nothing was lost.

python -m benchmarks.faults [--kills 50] [--shoppers 16] [--seed 1] [--sqlite]

It starts all that it needs, in a temporary folder, and exits with 1 if a promise is broken.
"""

import argparse
import sys

from benchmarks.faults.checks import Audit
from benchmarks.faults.load import Breach, Traffic
from benchmarks.faults.run import fault_run


def report(audit: Audit, traffic: Traffic) -> None:
    visits, calls = audit.visits, audit.backend.calls
    figures = {
        "Turns answered": sum(len(visit.turns) for visit in visits),
        "Actions confirmed": sum(visit.is_confirmed for visit in visits),
        "Complaints": sum(visit.complaint is not None for visit in visits),
        "Requests cut off by a kill": traffic.counts["cut off"],
        "Requests answered with 503": traffic.counts["unavailable"],
        "Webhooks": len(dict(calls)),
        "Webhooks repeated under their id": len(calls) - len(dict(calls)),
    }
    for name, figure in figures.items():
        print(f"{name:34}{figure:>7,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--shoppers", type=int, default=16)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sqlite", action="store_true", help="in place of PostgreSQL")
    asked = parser.parse_args()
    try:
        with fault_run(asked.kills, asked.shoppers, asked.seed, sqlite=asked.sqlite) as run:
            audit, traffic = run
            report(audit, traffic)
            breaches = audit.breaches()
    except Breach as breach:
        breaches = [str(breach)]
    print(*breaches, f"{'Breaches':34}{len(breaches):>7,}", sep="\n")
    sys.exit(1 if breaches else 0)


if __name__ == "__main__":
    main()
