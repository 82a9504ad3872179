"""Times the Overview and a scrape of /metrics over a large, made-up SQLite database.

python benchmarks/overview.py [--messages N]
"""

import argparse
import time
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, timedelta
from functools import partial
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, insert

from shopclerk.models.caller import Caller
from shopclerk.models.conversation import Dialogue, Outcome
from shopclerk.models.hand_off import HandOff
from shopclerk.models.intent import Intent
from shopclerk.models.tally import LATENCY_BOUNDS, Measure, Series
from shopclerk.models.value import utc_now
from shopclerk.services.meter import Meter
from shopclerk.services.overview import Overviews
from shopclerk.store import tables, tallies
from shopclerk.store.database import Database

DAYS = 365
MESSAGES_EACH = 6
BATCH = 5000


def add_conversations(connection: Connection, numbers: range, total: int, random: Random) -> None:
    """A tenth are handed off, and a fifth are rated."""
    talks, messages, hand_offs, now = [], [], [], utc_now()
    for number in numbers:
        id_, when = f"conv_{number:024x}", now - timedelta(days=DAYS * (1 - number / total))
        outcome = random.choices([*Outcome, None], [3, 1, 1, 5])[0]
        talks.append(
            {"id": id_, "owner": f"guest:{id_}", "title": "Where is the order that I placed?"}
            | {"summary": "", "summarised_through": 0, "seen_through": 0, "dialogue": Dialogue()}
            | {"intent": random.choice(list(Intent)), "outcome": outcome}
            | {"started_at": when, "updated_at": when}
        )
        said = {"conversation_id": id_, "role": "user", "text": "word " * 30, "created_at": when}
        messages += [said | {"rating": None}] * (MESSAGES_EACH - 1)
        messages.append(said | {"rating": random.choices(["up", "down", None], [3, 1, 16])[0]})
        if outcome is Outcome.HANDED_OFF:
            row = {"id": id_, "conversation_id": id_, "status": "resolved", "since": when}
            times = {"created_at": when, "answered_at": when + timedelta(minutes=5)}
            hand_offs.append(row | {"hand_off": HandOff(**row, **times, cause="asked")})
    connection.execute(insert(tables.conversations), talks)
    connection.execute(insert(tables.messages), messages)
    if hand_offs:
        connection.execute(insert(tables.hand_offs), hand_offs)


def add_tallies(connection: Connection) -> None:
    modes = ("builtin", "model")
    labels = {
        Measure.TURNS: product(Intent, modes, ("answered", "asked", "proposed", "refused")),
        Measure.TURNS_WITHIN: product(modes, (str(float(each)) for each in LATENCY_BOUNDS)),
        Measure.TURN_MICROSECONDS: product(modes),
        Measure.MODEL_TOKENS: product(["flash"], ("reply", "distil"), ("in", "out", "cached")),
    }
    series = [Series(measure, each) for measure, all_of in labels.items() for each in all_of]
    days = [utc_now().date() - timedelta(days=back) for back in range(DAYS)]
    tallies.add(connection, dict.fromkeys(product(days, series), 10))


def report(label: str, work: Callable[[], object]) -> None:
    times = []
    for _ in range(5):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    print(f"{label:<24}{sorted(times)[2] * 1000:>6.0f} ms of CPU, the median of 5")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1_000_000)
    total, random = parser.parse_args().messages // MESSAGES_EACH, Random(0)
    with TemporaryDirectory() as home, closing(Database(Path(home, "shop.db"))) as database:
        database.migrate()
        with database.write() as connection:
            for first in range(0, total, BATCH):
                add_conversations(connection, range(total)[first : first + BATCH], total, random)
            add_tallies(connection)
        meter, staff = Meter(database, UTC, utc_now), Caller.staff("benchmark")
        overviews = Overviews(database, meter, UTC, utc_now)
        print(f"{total:,} conversations of {MESSAGES_EACH} messages, over {DAYS} days")
        for days in (30, DAYS):
            report(f"Overview of {days} days", partial(overviews.of_last, staff, days))
        report("Reading the meter", partial(meter.read, staff))


if __name__ == "__main__":
    main()
