"""The largest jobs, on memory-mapped float32 files, and growth over tenfold steps in M, d and N."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import kentropy as ke
from benchmarks.harness import Row, python, timed
from benchmarks.inputs import clusters

_SCRIPT = """
import sys, time, numpy, kentropy as ke
job, points = getattr(ke, sys.argv[1]), numpy.load(sys.argv[2], mmap_mode="r")
start = time.perf_counter()
job(points, int(sys.argv[3]))
print(time.perf_counter() - start)
"""
_BASE = 100_000, 32, 256
_STEPS = {
    "M": (1_000_000, 32, 256),
    "d": (100_000, 320, 256),
    "N": (100_000, 32, 2560),
    "": (100_000, 384, 1000),
}


def run() -> Iterator[Row]:
    for job in ke.diverse, ke.coreset:
        timed(partial(job, clusters(9000, 5), 520), 1, warm=False)
    with tempfile.TemporaryDirectory() as folder:
        file, base = Path(folder, "points.npy"), {}
        for step, (rows, dimensions, n) in ({"base": _BASE} | _STEPS).items():
            np.save(file, clusters(rows, dimensions, 3).astype(np.float32))
            for job in "diverse", "coreset":
                done = python(["-c", _SCRIPT, job, file, str(n)])
                seconds, memory = float(done.output), done.peak_mb - file.stat().st_size / 1e6
                first_seconds, first_memory = base.setdefault(job, (seconds, memory))
                quality = (
                    f"10x in {step}: time {seconds / first_seconds:.1f}x, memory {memory / first_memory:.1f}x"
                    if step in ("M", "d", "N")
                    else ""
                )
                case = f"{rows:,} × {dimensions}, N = {n:,}"
                yield Row(
                    job,
                    "Python",
                    case,
                    seconds,
                    memory,
                    quality=quality,
                    quality_met=seconds < 70 and memory < 1500,
                )
