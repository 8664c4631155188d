"""Exact solvers: speed beside enumeration and SciPy, and the largest problems proved in ten seconds."""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
from numba import njit

import kentropy as ke
from benchmarks.harness import Row, peak_mb, timed
from benchmarks.inputs import clusters, half_median
from benchmarks.peers.coresets import every_support
from kentropy.runtime.threads import parallel_map

WORKED_EXAMPLE = np.concatenate([np.arange(-15, -2) / 10, np.arange(45, 90, 10) / 100, [1.65, 1.75]])
REACH_SECONDS = 10.0
# N for the diversity targets. As a constant it lets the enumeration's inner loops unroll.
SIZE = 8


def run() -> Iterator[Row]:
    yield from targets()
    yield from reach()


def targets() -> Iterator[Row]:
    for job, dimensions in product((ke.diverse, ke.coreset), (1, 2)):
        job(_gaussian(30, dimensions), 5, method="exact")
    yield from _diversity_rows()
    yield from _line_rows()
    yield from _coreset_rows()


def _gaussian(rows: int, dimensions: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(rows, dimensions))


def _proof(
    job: Callable, points: np.ndarray, n: int, scale: float, **options: float
) -> Callable[[], ke.Selection]:
    return partial(job, points, n, kernel=ke.Laplace(scale), method="exact", **options)


def _slowest(proofs: dict[str, Callable]) -> tuple[str, float, str]:
    """The name and time of the slowest proof, and the range of all."""
    seconds = {}
    for name, proof in proofs.items():
        selection, seconds[name] = timed(proof, repeats=3, budget=0.3, warm=False)
        assert selection.exhaustive
    name = max(seconds, key=seconds.get)
    return name, seconds[name], f"slowest of {len(seconds)}; the quickest took {min(seconds.values()):.2g} s"


def _diversity_rows() -> Iterator[Row]:
    for rows, target, most_seconds in ((100, 200.0, 1.5), (200, None, 20.0)):
        proofs = {}
        for (kind, make), dimensions, (width, multiple) in product(
            {"Gaussian": _gaussian, "clusters": clusters}.items(),
            (2, 10),
            {"median/4": 0.5, "median": 2}.items(),
        ):
            points = make(rows, dimensions)
            proofs[f"{kind}, d = {dimensions}, ℓ = {width}"] = _proof(
                ke.diverse, points, SIZE, multiple * half_median(points)
            )
        name, seconds, spread = _slowest(proofs)
        yield Row(
            "exact diversity",
            "Python",
            f"M = {rows}, N = {SIZE}, {name}",
            seconds,
            peak_mb=peak_mb(proofs[name]),
            baseline="threaded, vectorised enumeration (extrapolated)",
            baseline_seconds=_enumeration_seconds(rows),
            target=target,
            quality=spread,
            quality_met=seconds <= most_seconds,
        )


def _enumeration_seconds(rows: int) -> float:
    """From all completions of random prefixes. Big families are drawn more, which favours enumeration."""
    random, n = np.random.default_rng(0), SIZE
    similarities = ke.Laplace(1.0)(_gaussian(rows, 2))
    prefixes = [
        np.sort(random.choice(rows, n, replace=False))[: n - 4] for _ in range(int(3e10 / rows**4) + 40)
    ]
    seconds = timed(lambda: parallel_map(partial(_enumerate, similarities), prefixes), repeats=3).seconds
    return seconds * math.comb(rows, n) / sum(math.comb(rows - 1 - prefix[-1], 4) for prefix in prefixes)


@njit(nogil=True, fastmath=True)
def _enumerate(similarities: np.ndarray, prefix: np.ndarray) -> float:
    """The least product of neighbour counts, with sums kept by level and the last row in vector lanes."""
    n, size = SIZE, len(similarities)
    sums, rows, present = np.zeros((n, size)), np.zeros(n, np.uintp), np.empty(n)
    level, best = len(prefix), 1e300
    for at, row in enumerate(prefix):
        rows[at] = row
        sums[level] += similarities[row]
    rows[level] = prefix[-1]
    while level >= len(prefix):
        rows[level] += np.uintp(1)
        if rows[level] > size - (n - level):
            level -= 1
        elif level < n - 2:
            for other in range(size):
                sums[level + 1, other] = sums[level, other] + similarities[rows[level], other]
            level += 1
            rows[level] = rows[level - 1]
        else:
            newest = rows[level]
            for at in range(n - 1):
                present[at] = sums[level, rows[at]] + similarities[newest, rows[at]]
            for last in range(newest + np.uintp(1), np.uintp(size)):
                counts = 1 + sums[level, last] + similarities[newest, last]
                for at in range(n - 1):
                    counts *= present[at] + similarities[rows[at], last]
                best = counts if counts < best else best
    return best


def _line_rows() -> Iterator[Row]:
    for rows, n in ((200, 10), (1000, 20)):
        samples = {"Gaussian": _gaussian(rows, 1), "clusters": clusters(rows, 1)}
        name, seconds, spread = _slowest(
            {
                f"{kind}, ℓ = {width}": _proof(ke.diverse, points, n, share * points.std())
                for (kind, points), (width, share) in product(samples.items(), {"σ/4": 0.25, "σ": 1}.items())
            }
        )
        yield Row(
            "exact diversity on the line",
            "Python",
            f"M = {rows}, N = {n}, {name}",
            seconds,
            baseline="the time aimed for",
            baseline_seconds=10.0,
            target=1.0,
            quality=spread,
        )


def _coreset_rows() -> Iterator[Row]:
    ours = timed(_proof(ke.coreset, WORKED_EXAMPLE, 4, 0.3), repeats=21)
    theirs = timed(partial(every_support, WORKED_EXAMPLE[:, None], 4, 0.3), repeats=1, warm=False)
    yield Row(
        "exact coreset",
        "Python",
        "the worked example: M = 20, N = 4",
        ours.seconds,
        baseline="SciPy's SLSQP on every support",
        baseline_seconds=theirs.seconds,
        target=300.0,
        quality=f"C_K {ours.result.cross_entropy:.9f} beside {theirs.result:.9f}",
        quality_met=ours.result.cross_entropy <= theirs.result + 1e-9,
    )
    points = clusters(60, 2)
    for width, multiple in {"median/2": 1, "median": 2}.items():
        selection, seconds = timed(
            _proof(ke.coreset, points, 5, multiple * half_median(points)), repeats=1, warm=False
        )
        yield Row(
            "exact coreset",
            "Python",
            f"M = 60, N = 5, clusters, d = 2, ℓ = {width}",
            seconds,
            baseline="the time aimed for",
            baseline_seconds=10.0,
            target=1.0,
            quality=f"{math.comb(60, 5):,} supports",
            quality_met=selection.exhaustive,
        )


def reach() -> Iterator[Row]:
    for n in (6, 8, 12):
        yield _reach_row("exact diversity", ke.diverse, n, 2, 2.0, 4096)
    for n in (20, 40, 80):
        yield _reach_row("exact diversity on the line", ke.diverse, n, 1, 1.0, 1_000_000)
    for n in (4, 5, 6):
        yield _reach_row("exact coreset", ke.coreset, n, 2, 1.0, 3000)


def _reach_row(feature: str, job: Callable, n: int, dimensions: int, multiple: float, most_rows: int) -> Row:
    """Grow M, aiming just under the limit by the last two times, until a proof takes most of it.

    After a failure, one size between that and the last success is tried.
    """
    points, proved, rows, failed = clusters(most_rows, dimensions), [], 3 * n, False
    while True:
        sample = points[:rows]
        proof = _proof(job, sample, n, multiple * half_median(sample[:1000]), time_limit=REACH_SECONDS)
        start = time.perf_counter()
        if not proof().exhaustive:
            if failed or not proved:
                break
            rows, failed = math.isqrt(rows * proved[-1][0]), True
            continue
        proved.append((rows, time.perf_counter() - start))
        if failed or rows == most_rows or proved[-1][1] > 0.6 * REACH_SECONDS:
            break
        rows = min(most_rows, max(rows + 1, int(rows * _growth(proved, 4.0 if dimensions == 1 else 1.5))))
    rows, seconds = proved[-1] if proved else (rows, REACH_SECONDS)
    case = f"N = {n}, clusters, d = {dimensions}, ℓ = {'median' if multiple == 2 else 'median/2'}"
    finding = f"M = {rows:,}" + (", the largest tried" if rows == most_rows else "")
    return Row(
        f"{feature}: reach in 10 s",
        "Python",
        case,
        seconds,
        quality=finding if proved else f"failed at {finding}",
    )


def _growth(proved: list[tuple[int, float]], most: float) -> float:
    if len(proved) < 2:
        return most
    (few, quick), (many, slow) = proved[-2:]
    power = max(math.log(slow / quick) / math.log(many / few), 1.0)
    return min(most, (0.85 * REACH_SECONDS / slow) ** (1 / power))
