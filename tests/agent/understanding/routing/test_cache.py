import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from shopclerk.agent.understanding.routing.cache import ArrayCache


class Computation:
    runs = 0

    def __call__(self):
        self.runs += 1
        return {"weights": np.arange(3)}


@pytest.fixture
def compute():
    return Computation()


def test_starts_at_the_same_time_compute_once(tmp_path, compute):
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: ArrayCache(tmp_path).get("key", compute), range(4)))

    assert compute.runs == 1
    assert [list(result["weights"]) for result in results] == [[0, 1, 2]] * 4


def test_another_key_computes_again(tmp_path, compute):
    ArrayCache(tmp_path).get("key", compute)
    ArrayCache(tmp_path).get("other", compute)

    assert compute.runs == 2


@pytest.mark.parametrize("length", [0, 100])
def test_a_damaged_file_is_replaced(tmp_path, compute, length):
    cache = ArrayCache(tmp_path)
    cache.get("key", compute)
    [file] = tmp_path.glob("*.npz")
    os.truncate(file, length)

    cache.get("key", compute)
    cache.get("key", compute)

    assert compute.runs == 2


def test_a_folder_that_cannot_be_written_only_costs_time(tmp_path, compute):
    (tmp_path / "file").touch()

    assert list(ArrayCache(tmp_path / "file" / "cache").get("key", compute)["weights"]) == [0, 1, 2]


def test_files_long_unused_are_removed(tmp_path, compute):
    cache = ArrayCache(tmp_path)
    cache.get("old", compute)
    [old] = tmp_path.glob("*.npz")
    os.utime(old, (0, 0))

    cache.get("new", compute)

    assert not old.exists()
