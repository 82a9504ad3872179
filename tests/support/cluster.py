"""A throwaway PostgreSQL on loopback, which can be stopped and started again."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.serving import free_port, missing

# PostgreSQL refuses to run as root.
USER = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
# Real servers seldom sort by bytes, as SQLite does, and not all keep UTC.
LOCALE = ("--no-locale", "--locale-provider=icu", "--icu-locale=en-US")
TIME_ZONE = "Asia/Tokyo"


class Cluster:
    def __init__(self, folder):
        candidates = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
        initdb = next(filter(None, candidates), None) or missing("PostgreSQL is not installed")
        self._programs, self._folder = Path(initdb).resolve().parent, folder
        self.port, self.is_running = free_port(), False
        self.url = f"postgresql+psycopg://shop@127.0.0.1:{self.port}/postgres"
        if USER:
            shutil.chown(folder, USER)
        self._run("initdb", "-U", "shop", "-A", "trust", "-E", "UTF8", "-N", *LOCALE)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -F -c timezone={TIME_ZONE}"
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", options)
        self.is_running = True

    def stop(self):
        """As in a crash: the next start has to replay the write-ahead log."""
        self._run("pg_ctl", "stop", "-m", "immediate")
        self.is_running = False

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", "data", *arguments]
        subprocess.run(command, check=True, user=USER, cwd=self._folder, stdout=subprocess.DEVNULL)


@contextmanager
def running_cluster():
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(folder)
        cluster.start()
        try:
            yield cluster
        finally:
            if cluster.is_running:
                cluster.stop()
