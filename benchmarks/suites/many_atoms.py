"""Coresets of thousands of rows beside faiss k-means, and of 100,000 rows alone."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import gmean

import kentropy as ke
from benchmarks.harness import Row, peak_mb, python, timed
from benchmarks.inputs import clusters, describe, embeddings
from benchmarks.peers.clusters import QUICK, faiss_k_means
from benchmarks.real_tables import numeric_table
from kentropy.scoring.probes import Probes
from kentropy.studies.fidelity.tables import standardised_rows

_PEERS = {"faiss k-means": {}, "faiss k-means, 3 iterations on 16 rows a centre": QUICK}
_LARGEST = {"summary": {}, "prototypes": {"purpose": "prototypes"}, "equal weights": {"equal_weights": True}}
_ALONE = """
import json, sys, time, numpy as np, kentropy as ke
points, n, options = np.load(sys.argv[1]), int(sys.argv[2]), json.loads(sys.argv[3])
ke.coreset(points[:2000], 520, **options)
start = time.perf_counter()
found = ke.coreset(points, n, **options)
print(time.perf_counter() - start)
np.savez(sys.argv[4], found.indices, found.weights)
"""


def _inputs() -> Iterator[tuple[str, np.ndarray]]:
    random, vectors = np.random.default_rng(1), embeddings(30_000)[:, :96].astype(float)
    yield "clusters", clusters(200_000, 32)
    yield "heavy tails", random.standard_normal((50_000, 12)) / np.sqrt(random.chisquare(2.5, (50_000, 1)))
    yield "unit vectors", vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    yield "flights", standardised_rows(numeric_table("nycflights13/flights"), 200_000)


def _error(probes: Probes, rows: np.ndarray, weights: np.ndarray, n: int) -> float:
    return float(gmean([*probes.errors(rows, weights, n).values()]))


def _beside_faiss(name: str, points: np.ndarray, n: int) -> Iterator[Row]:
    probes = Probes(points, count=256)
    peers = {
        peer: timed(partial(faiss_k_means, points, n, **settings), 1, warm=False)
        for peer, settings in _PEERS.items()
    }
    for method in "search", "fast":
        call = partial(ke.coreset, points, n, method=method)
        (found, seconds), memory = timed(call, 1, warm=False), peak_mb(call)
        for peer, (picks, peer_seconds) in peers.items():
            ours, theirs = _error(probes, found.indices, found.weights, n), _error(probes, *picks, n)
            yield Row(
                f"summary, {method}" + ", beside a short run" * bool(_PEERS[peer]),
                "Python",
                describe(name, points, n),
                seconds,
                memory,
                baseline=peer,
                baseline_seconds=peer_seconds,
                target=2,
                quality=f"error {ours:.3f} against {theirs:.3f}",
                quality_met=ours < theirs,
            )


def _limited(points: np.ndarray, n: int, limit: float) -> Iterator[Row]:
    probes = Probes(points, count=256)
    for job, options in _LARGEST.items():
        ke.coreset(points[:2000], 520, **options)
        call = partial(ke.coreset, points, n, time_limit=limit, **options)
        found, seconds = timed(call, 1, warm=False)
        yield Row(
            f"{job}, time limit of {limit} s",
            "Python",
            describe("clusters", points, n),
            seconds,
            quality=f"aim: {limit + 1} s; error {_error(probes, found.indices, found.weights, n):.3f}",
            quality_met=seconds < limit + 1,
        )


def _alone(points: np.ndarray, n: int) -> Iterator[Row]:
    """Each in a process of its own, since tracing so many allocations would need a second, slower run."""
    probes = Probes(points, count=256)
    with tempfile.TemporaryDirectory() as folder:
        data, answer = Path(folder, "data.npy"), Path(folder, "answer.npz")
        np.save(data, points)
        for job, options in _LARGEST.items():
            run = python(["-c", _ALONE, data, str(n), json.dumps(options), answer])
            with np.load(answer) as stored:
                error, seconds = _error(probes, *stored.values(), n), float(run.output)
            yield Row(
                job,
                "Python",
                describe("clusters", points, n),
                seconds,
                run.peak_mb,
                quality=f"aim: 180 s; error {error:.3f}; MB is the whole process",
                quality_met=seconds < 180,
            )


def run() -> Iterator[Row]:
    ke.coreset(small := clusters(2000, 32), 520)
    faiss_k_means(small, 8)
    for name, points in _inputs():
        yield from _beside_faiss(name, points, 2000)
    yield from _limited(clusters(200_000, 32), 5000, 2)
    yield from _alone(clusters(1_000_000, 32), 100_000)
