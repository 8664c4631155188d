"""Selections from pieces beside those from memory, on data that is small enough for both."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import kentropy as ke
from benchmarks.harness import Row, timed
from benchmarks.inputs import clusters
from benchmarks.real_tables import numeric_table
from benchmarks.sharding import PICKS
from kentropy.scoring.probes import Probes
from kentropy.shards import listing

_SEEDS = range(16)


def run() -> Iterator[Row]:
    flights, random = numeric_table("nycflights13/flights"), np.random.default_rng(5)
    listing.MOST_CELLS = 1
    yield from _beside_memory("clusters", clusters(1_000_000, 16, 5))
    yield from _beside_memory("flights", (flights - flights.mean(axis=0)) / (flights.std(axis=0) + 1e-9))
    yield from _beside_memory("heavy tails", random.standard_t(3, (1_000_000, 3)))


def _beside_memory(name: str, points: np.ndarray) -> Iterator[Row]:
    """The rows are sorted by their first column, and cut into ten shards."""
    points = points[np.argsort(points[:, 0], kind="stable")]
    probes, case = Probes(points, count=128), f"{name}: {len(points):,} × {points.shape[1]}, N = {PICKS}"

    def log_error(selection: ke.Selection) -> float:
        return np.log(list(probes.errors(selection.indices, selection.weights).values())).mean()

    jobs = [
        (ke.coreset, "error", log_error, lambda ratio: ratio < 1.1),
        (
            ke.diverse,
            "closest pair",
            lambda selection: np.log(selection.closest_pair),
            lambda ratio: ratio > 0.97,
        ),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for number, part in enumerate(np.array_split(points, 10)):
            np.save(Path(folder, f"{number}.npy"), part)
        for job, measure, score, is_met in jobs:
            runs = [
                [timed(partial(job, data, PICKS, seed=seed), 1, warm=False) for seed in _SEEDS]
                for data in (folder, points)
            ]
            logs = np.array([[score(one.result) for one in side] for side in runs])
            ratio = np.exp(logs[0].mean() - logs[1].mean())
            error = ratio * np.sqrt(logs.var(axis=1, ddof=1).sum() / len(_SEEDS))
            seconds = [float(np.median([one.seconds for one in side])) for side in runs]
            yield Row(
                f"{job.__name__} in pieces",
                "Python",
                case,
                seconds[0],
                baseline="the same in memory",
                baseline_seconds=seconds[1],
                quality=f"{measure} {ratio:.3f} ± {error:.3f} of that in memory",
                quality_met=bool(is_met(ratio)),
            )
