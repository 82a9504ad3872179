"""Starts the servers, their database and the shoppers, and causes the faults."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import httpx

from benchmarks.faults.checks import Audit, unfinished_jobs
from benchmarks.faults.load import PATIENCE_SECONDS, Shopper, Traffic
from shopclerk.db.database import Database
from shopclerk.models.caller import Role
from shopclerk.models.value import utc_now
from shopclerk.services.auth.access import Access
from tests.support.cluster import Cluster, running_cluster
from tests.support.process import ServerProcess
from tests.support.receivers import WEBHOOK_SECRET, Backend
from tests.support.serving import eventually, served

SHOP = '[shop]\nname = "Fault Run"\n\n[rules]\napplied_by = "shopclerk"\n'
DATABASE_DOWN_SECONDS = 3


@contextmanager
def fault_run(
    kills: int, crowd: int, seed: int, *, sqlite: bool = False
) -> Iterator[tuple[Audit, Traffic]]:
    """Gives what there is to check, while the servers still run."""
    with ExitStack() as stack:
        enter = stack.enter_context
        home, backend = Path(enter(TemporaryDirectory())), Backend()
        (home / "shop.toml").write_text(SHOP)
        cluster = None if sqlite else enter(running_cluster())
        settings = {
            "database_url": cluster and cluster.url,
            "webhook_url": enter(served(backend.app)),
            "webhook_secret": WEBHOOK_SECRET,
        }
        servers = [enter(ServerProcess(home, **settings)) for _ in range(2)]
        database = enter(closing(Database(cluster.url if cluster else home / "shopclerk.db")))
        _, key = Access(database, None, utc_now).create_key(Role.STAFF)
        # No connection is kept, so that one which is cut was cut in the middle of a request.
        http = enter(httpx.Client(timeout=60, limits=httpx.Limits(max_keepalive_connections=0)))
        traffic = Traffic([server.url for server in servers], key, http)
        shoppers = [Shopper(f"shopper{number}", traffic, seed) for number in range(crowd)]

        with ThreadPoolExecutor(crowd) as pool:
            shopping = [pool.submit(each.shop, number) for number, each in enumerate(shoppers)]
            try:
                cause_faults(servers, cluster, traffic, shopping, kills, Random(seed))
            finally:
                traffic.is_closing = True
                traffic.is_open.set()
        for each in shopping:
            each.result()
        with suppress(AssertionError):  # The audit names what is left.
            eventually(lambda: not unfinished_jobs(database), PATIENCE_SECONDS)
        yield Audit(shoppers, http, servers[0].url, database, backend), traffic


def cause_faults(
    servers: list[ServerProcess],
    cluster: Cluster | None,
    traffic: Traffic,
    shopping: list[Future],
    kills: int,
    chance: Random,
) -> None:
    def wait_until_busy(url: str) -> None:
        traffic.is_open.set()
        counts = traffic.counts
        enough = counts["answered", url] + chance.randint(10, 40)
        while counts["answered", url] < enough or not counts["under way", url]:
            for ended in filter(Future.done, shopping):
                ended.result()
            time.sleep(0.005)
        time.sleep(chance.uniform(0, 0.03))

    for kill in range(kills):
        victim = chance.choice(servers)
        if cluster and kill == kills // 2:
            wait_until_busy(victim.url)
            cluster.stop()
            time.sleep(DATABASE_DOWN_SECONDS)
            cluster.start()
        wait_until_busy(victim.url)
        victim.kill()
        # The other server takes the retries. New messages would only slow the start down.
        traffic.is_open.clear()
        print(f"Kill {kill + 1} of {kills}", file=sys.stderr)
        victim.start()
