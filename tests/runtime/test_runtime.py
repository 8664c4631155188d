"""Imports, threads and the cache of compiled code."""

import multiprocessing
import os
import subprocess
import sys

import numpy as np
import pytest

import kentropy as ke
from kentropy.runtime.atomic import atomic_path
from kentropy.runtime.threads import OutOfTimeError, interruptible, parallel_map


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_selecting_loads_no_heavy_library():
    code = "import sys, kentropy as ke; ke.entropy, ke.diverse, ke.coreset, ke.DPP; print(*sys.modules)"
    assert not {"matplotlib", "pandas", "sklearn", "snakemake"} & set(python(code).split())


def test_every_public_name_loads():
    assert all(callable(getattr(ke, name)) for name in ke.__all__)


def test_narrower_vectors_give_the_same_scores():
    code = "import numpy as np, kentropy as ke; print(ke.entropy(np.arange(3000.0).reshape(-1, 3) ** 0.5))"
    generic = python(code, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="")
    assert float(generic) == pytest.approx(ke.entropy(np.arange(3000.0).reshape(-1, 3) ** 0.5), rel=1e-13)


def test_parallel_map_keeps_order_nests_and_raises():
    assert parallel_map(lambda i: sum(parallel_map(abs, [-i, i])), range(50)) == list(range(0, 100, 2))
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda i: 1 / i, range(-20, 20))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_compute():
    points = np.random.default_rng(0).normal(size=(3000, 2))
    expected = ke.entropy(points)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(ke.entropy, [points]).get(timeout=120) == expected


def test_a_failed_write_leaves_the_old_file(tmp_path):
    target = tmp_path / "table.csv"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_path(target) as path:
        path.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("table.csv", "old")]


def test_parallel_map_gives_up_between_pieces_only_where_it_may_be_interrupted():
    done = []
    with pytest.raises(OutOfTimeError), interruptible(lambda: len(done) >= 3):
        parallel_map(done.append, range(50), threaded=False)
    assert done == [0, 1, 2] and parallel_map(abs, [-1, 2]) == [1, 2]
