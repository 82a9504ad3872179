import os

# Before NumPy is imported. OpenBLAS's spare threads spin, and take the time of the other tests.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
