"""Each job's growth over tenfold steps in M, d and N, and the two main jobs on a million rows."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import kentropy as ke
from benchmarks.harness import Row, peak_mb, python, timed
from benchmarks.inputs import clusters, skewed

_SCRIPT = """
import sys, time, numpy, kentropy as ke
job, points = getattr(ke, sys.argv[1]), numpy.load(sys.argv[2], mmap_mode="r")
start = time.perf_counter()
job(points, int(sys.argv[3]))
print(time.perf_counter() - start)
"""
_BASE = {"M": 20_000, "d": 10, "N": 200}
# A job that is linear in a size may take this many times as long for ten times as much.
_MOST_GROWTH = 20
Call = Callable[[], Any]


def _apart(X: np.ndarray, n: int) -> Call:
    """At a distance that leaves at least about `n` picks."""
    return partial(ke.diverse, X, min_distance=ke.diverse(X, n, method="fast").closest_pair)


def _scoring(X: np.ndarray, n: int) -> Call:
    """What a command adds for its summary, on rows that cost nothing to choose."""
    kernel = ke.Summary().learn(X)
    return lambda: ke.Selection.of(X, range(n), kernel=kernel).divergence_estimate(0)


JOBS: dict[str, Callable[[np.ndarray, int], Call]] = {
    "summary": lambda X, n: partial(ke.coreset, X, n),
    "prototypes": lambda X, n: partial(ke.coreset, X, n, purpose="prototypes"),
    "equal weights": lambda X, n: partial(ke.coreset, X, n, equal_weights=True),
    "assign": lambda X, n: ke.Selection.of(X, range(n)).assign,
    "unlike as many others": lambda X, n: partial(ke.diverse, X[n:], n, unlike=X[:n]),
    "N / 10 units of 20 rows": lambda X, n: partial(ke.diverse, X, n // 10, units=np.arange(len(X)) // 20),
    "a least distance": _apart,
    "quality": lambda X, n: partial(ke.diverse, X, n, quality=X[:, 0] / 10),
    "diverse": lambda X, n: partial(ke.diverse, X, n),
    "an estimate of D_K": _scoring,
}


def run() -> Iterator[Row]:
    for name, prepare in JOBS.items():
        yield from _steps(name, prepare)
    yield from _a_million_rows()


def _steps(name: str, prepare: Callable[[np.ndarray, int], Call]) -> Iterator[Row]:
    """The run that measures memory also compiles the code."""
    base = None
    for step in (None, *_BASE):
        rows, dimensions, n = (size * (10 if axis == step else 1) for axis, size in _BASE.items())
        work = prepare(skewed(rows, dimensions), n)
        memory, seconds = peak_mb(work), timed(work, 3, 0.3, warm=False).seconds
        base = base or (seconds, peak_mb(work))
        memory, growth = memory if step else base[1], seconds / base[0]
        quality = f"10x in {step}: time {growth:.1f}x, memory {memory / base[1]:.1f}x" if step else ""
        case = f"{rows:,} × {dimensions}, N = {n:,}"
        yield Row(name, "Python", case, seconds, memory, quality=quality, quality_met=growth <= _MOST_GROWTH)


def _a_million_rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder, "points.npy"), clusters(1_000_000, 32, 3).astype(np.float32))
        for job in "diverse", "coreset":
            runs = [python(["-c", _SCRIPT, job, file, "256"]) for _ in range(2)]
            done = min(runs, key=lambda run: float(run.output))
            seconds, memory = float(done.output), done.peak_mb - file.stat().st_size / 1e6
            case = "1,000,000 × 32, N = 256"
            yield Row(job, "Python", case, seconds, memory, quality_met=seconds < 70 and memory < 1500)
