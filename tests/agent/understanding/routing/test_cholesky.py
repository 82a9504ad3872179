import numpy as np
import pytest

from shopclerk.agent.understanding.routing.cholesky import BAND_ROWS, solve


@pytest.mark.parametrize("size", [1, BAND_ROWS, 2 * BAND_ROWS + 7])
def test_agrees_with_numpy(size):
    random = np.random.default_rng(0)
    points = random.normal(size=(size, 20)).astype(np.float32)
    matrix = points @ points.T / 20 + np.eye(size, dtype=np.float32)
    targets = random.normal(size=(size, 3)).astype(np.float32)

    solution = solve(lambda rows: matrix[rows, : rows.stop].copy(), targets)

    np.testing.assert_allclose(solution, np.linalg.solve(matrix, targets), atol=1e-3)
