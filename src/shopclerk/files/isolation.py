"""Runs a file's reader in a child process, which is killed if it takes too much memory or time.

What a packed file costs to read cannot be told from its bytes, and a parser in C cannot be
interrupted. The parent does the measuring, because only Linux enforces a memory limit by itself.
"""

import faulthandler
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from tempfile import TemporaryFile
from typing import TypeVar

import psutil

from shopclerk.models.errors import BadInput, TooLarge
from shopclerk.models.limits import MIB, ReadLimits

T = TypeVar("T")

POLL_SECONDS = 0.02
# The child's own limits are this many times the budget. They are for one whose parent has died.
BACKSTOP = 4


def read_isolated(reader: Callable[[], T], budget: ReadLimits) -> T:
    """Returns what `reader` returns, or raises its BadInput or OSError. It has to be picklable."""
    with TemporaryFile() as request, TemporaryFile() as response:
        pickle.dump((reader, budget), request)
        request.seek(0)
        # -P keeps the working folder, which may be one of documents, off the import path.
        command = [sys.executable, "-P", "-m", __name__]
        with subprocess.Popen(
            command, stdin=request, stdout=response, stderr=subprocess.DEVNULL
        ) as child:
            try:
                _supervise(child, budget)
            finally:
                child.kill()
        if child.returncode:
            raise BadInput("The file could not be read, and may be damaged. Save it again.")
        response.seek(0)
        outcome: T | BadInput | OSError = pickle.load(response)
    if isinstance(outcome, BadInput | OSError):
        raise outcome
    return outcome


def _supervise(child: subprocess.Popen[bytes], budget: ReadLimits) -> None:
    deadline = time.monotonic() + budget.seconds
    while child.poll() is None:
        if _memory_of(child.pid) > budget.memory:
            raise _out_of_memory(budget)
        if time.monotonic() > deadline:
            raise TooLarge(
                f"The file takes more than {budget.seconds:g} seconds to read. Split it."
            )
        time.sleep(POLL_SECONDS)


def _memory_of(pid: int) -> int:
    """With its children, since a virtual environment's Python on Windows only starts another."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return sum(each.memory_info().rss for each in (process, *process.children()))
    return 0


def _out_of_memory(budget: ReadLimits) -> TooLarge:
    return TooLarge(
        f"The file takes more than {budget.memory // MIB:,} MiB of memory to read. Split it."
    )


def _serve() -> None:
    reader, budget = pickle.load(sys.stdin.buffer)
    faulthandler.dump_traceback_later(budget.seconds * BACKSTOP, exit=True)
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (budget.memory * BACKSTOP,) * 2)
    try:
        with redirect_stdout(sys.stderr):
            outcome = reader()
    except (BadInput, OSError) as error:
        outcome = error
    except MemoryError:
        outcome = _out_of_memory(budget)
    pickle.dump(outcome, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
