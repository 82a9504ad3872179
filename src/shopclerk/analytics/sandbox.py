"""Keeps untrusted SQL in a process that can be killed, so that no query can stall the shop."""

import json
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from pathlib import Path

from shopclerk.models.datasets import QueryRows
from shopclerk.models.errors import BadInput

Process = subprocess.Popen[str]
WORKER = Path(__file__).with_name("worker.py")


class SqlSandbox:
    """Runs one query at a time, in a worker process that it starts on first use."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._lock = threading.Lock()
        self._process: Process | None = None

    def run(self, snapshot: Path, query: str) -> QueryRows:
        request = json.dumps({"file": str(snapshot), "query": query, "seconds": self._seconds})
        with self._lock:
            process = self._worker()
            assert process.stdin
            assert process.stdout
            watch = threading.Timer(self._seconds, process.kill)
            watch.start()
            try:
                print(request, file=process.stdin, flush=True)
                line = process.stdout.readline()
            finally:
                was_killed = watch.finished.is_set()
                watch.cancel()
                watch.join()
            if not line.endswith("\n") or was_killed:
                self.close()
                raise BadInput(
                    f"The query was stopped: it may take {self._seconds:g} seconds and a limited "
                    "amount of memory. Filter or group it further."
                )
        answer = json.loads(line)
        if "error" in answer:
            raise BadInput(answer["error"])
        return QueryRows.model_validate(answer)

    def close(self) -> None:
        if self._process:
            self._end()
            self._process = None

    def _worker(self) -> Process:
        if self._process is None or self._process.poll() is not None:
            self.close()
            # -P keeps the worker's own folder off its import path.
            process = subprocess.Popen(
                [sys.executable, "-P", WORKER],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
            )
            self._process, self._end = process, weakref.finalize(self, _end, process)
            assert process.stdout
            process.stdout.readline()  # Its start does not count against the first query.
        return self._process


def _end(process: Process) -> None:
    with suppress(OSError), process:
        process.kill()
