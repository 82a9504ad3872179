"""Sets Python up for a process that holds large libraries and runs many short turns."""

import gc
import os
import sys


def tune() -> None:
    """To be called before NumPy is imported."""
    # A turn's matrices are small, so spare threads would only spin on a core that is needed.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # By default the collector keeps going through a million objects that will never be garbage.
    gc.set_threshold(20_000, 20, 50)
    # A thread waits this long to go on after each query, perhaps while it holds the write lock.
    sys.setswitchinterval(0.001)
