"""`shopclerk serve` as a real process, which can be sent signals."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

from tests.support.serving import eventually, free_port
from tests.support.shops import SECRET

OWN_VARIABLES = ("SHOPCLERK_", "DEEPSEEK_", "OPENAI_")


class ServerProcess:
    def __init__(self, home, workers=1, **settings):
        """Of this process's variables, none reaches it that could name a real shop or model."""
        self.port, self._workers, self._home = free_port(), workers, home
        self.url = f"http://127.0.0.1:{self.port}"
        self.console = home / f"console-{self.port}.log"
        given = {"home": home, "identity_secret": SECRET, "rate_limit": "999/second"} | settings
        self._environment = {
            name: value for name, value in os.environ.items() if not name.startswith(OWN_VARIABLES)
        } | {_variable(name): str(value) for name, value in given.items() if value}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        """Returns once every worker is ready."""
        options = ["--port", str(self.port), "--workers", str(self._workers)]
        with self.console.open("a") as console:
            begins_at = console.tell()
            self.process = subprocess.Popen(
                [sys.executable, "-m", "shopclerk", "serve", *options],
                cwd=self._home,
                env=self._environment,
                stderr=console,
                start_new_session=True,
            )

        def is_ready():
            said = self.console.read_bytes()[begins_at:].decode(errors="replace")
            assert self.process.poll() is None, said
            return "Uvicorn running" in said and said.count("startup complete") == self._workers

        try:
            eventually(is_ready, seconds=600)
        except BaseException:
            self.kill()
            raise

    def kill(self):
        """With SIGKILL, and its workers too."""
        if self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def _variable(setting):
    return setting.upper() if setting.startswith("deepseek") else f"SHOPCLERK_{setting.upper()}"
