import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.serving import free_port, missing

# Real servers seldom sort by bytes, as SQLite does.
LOCALE = ("--no-locale", "--locale-provider=icu", "--icu-locale=en-US")
SETTINGS = "-c autovacuum=off -c full_page_writes=off -c timezone=Asia/Tokyo"


@contextmanager
def postgres_server():
    """A throwaway cluster on loopback. Gives its URL, without a database name."""
    candidates = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    initdb = next(filter(None, candidates), None) or missing("PostgreSQL is not installed")
    pg_ctl = Path(initdb).resolve().with_name("pg_ctl")
    # PostgreSQL refuses to run as root.
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(*command):
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        run(initdb, "-D", "data", "-U", "shop", "-A", "trust", "-E", "UTF8", "-N", *LOCALE)
        options = f"-p {port} -h 127.0.0.1 -k '' -F {SETTINGS}"
        run(pg_ctl, "start", "-D", "data", "-w", "-l", "log", "-o", options)
        try:
            yield f"postgresql://shop@127.0.0.1:{port}"
        finally:
            run(pg_ctl, "stop", "-D", "data", "-m", "immediate")
