"""Solves a large positive definite system in an eighth of the memory that NumPy's solver takes.

That one works on a double-precision copy of the whole matrix. Here only the lower triangle ever
exists, in single precision, and its factor takes its place. SciPy's `cho_factor` needs the
whole square too, which takes the first start past its memory target.
"""

from collections.abc import Callable

import numpy as np

from shopclerk.rag.embedding import Vectors

BAND_ROWS = 256


def solve(band: Callable[[slice], Vectors], targets: Vectors) -> Vectors:
    """`band(rows)` gives those rows of the matrix, up to column `rows.stop`."""
    size = len(targets)
    spans = [slice(start, min(start + BAND_ROWS, size)) for start in range(0, size, BAND_ROWS)]
    # Each band of the factor, with its square on the diagonal inverted.
    factor: list[tuple[slice, Vectors]] = []
    for rows in spans:
        lower = band(rows)
        for columns, above in factor:
            done = slice(columns.start)
            rest = lower[:, columns] - lower[:, done] @ above[:, done].T
            lower[:, columns] = rest @ above[:, columns].T
        left = lower[:, : rows.start]
        lower[:, rows] = np.linalg.inv(np.linalg.cholesky(lower[:, rows] - left @ left.T))
        factor.append((rows, lower))

    solution = targets.copy()
    for rows, lower in factor:
        known = lower[:, : rows.start] @ solution[: rows.start]
        solution[rows] = lower[:, rows] @ (solution[rows] - known)
    for rows, lower in reversed(factor):
        solution[rows] = lower[:, rows].T @ solution[rows]
        solution[: rows.start] -= lower[:, : rows.start].T @ solution[rows]
    return solution
