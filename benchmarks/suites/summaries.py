"""Default coresets of real tables beside the peers, by the errors of probes; and the default's speed."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.stats import gmean

import kentropy as ke
from benchmarks.harness import Row, peak_mb, timed
from benchmarks.inputs import clusters, half_median
from benchmarks.peers import summaries as peers
from benchmarks.peers.coresets import Call, herding
from benchmarks.real_tables import tables
from kentropy.scoring.probes import FAMILIES, Probes
from kentropy.studies.fidelity.tables import ModelProbes, standardised_rows

_OURS = {"summary": {}, "summary, equal weights": {"equal_weights": True}}


def _ours(points: np.ndarray, n: int, **options: bool) -> Call:
    return lambda: ((found := ke.coreset(points, n, **options)).indices, found.weights)


def _on_tables(tuned: bool, rows: int, n: int) -> Iterator[Row]:
    makers = (
        {name: partial(_ours, **options) for name, options in _OURS.items()} | peers.USUAL | peers.RETUNED
    )
    results: dict[str, list] = {name: [] for name in makers}
    for table in tables(tuned):
        points = standardised_rows(table, rows)
        probes, model = Probes(points, count=256), ModelProbes(points)
        for name, make in makers.items():
            (picks, weights), seconds = timed(make(points, n), 1, warm=not results[name])
            results[name].append(
                [*probes.errors(picks, weights, n).values(), model.error(picks, weights, n), seconds]
            )
    means = {name: gmean(found) for name, found in results.items()}
    errors = {name: gmean(found[:-1]) for name, found in means.items()}
    best = min(peers.USUAL, key=errors.__getitem__)
    case = f"{len(results[best])} {'tuning' if tuned else 'held-out'} tables, N = {n:,}"
    for name in makers:
        families = ", ".join(f"{error:.2f}" for error in means[name][:-1])
        quality = f"error {errors[name]:.3f} ({families})"
        if name not in _OURS:
            yield Row(name, "Python", case, means[name][-1], quality=quality)
            continue
        rival = (
            best if name == "summary" else min(peers.KERNEL_THINNING, peers.TWINNING, key=errors.__getitem__)
        )
        ratio, apart = errors[name] / errors[rival], gmean(means[name][1:-1] / means[rival][1:-1])
        yield Row(
            name,
            "Python",
            case,
            means[name][-1],
            baseline=rival,
            baseline_seconds=means[rival][-1],
            quality=f"{quality}: {ratio:.2f} of this peer's, or {apart:.2f} without the {FAMILIES[0]}",
            quality_met=ratio <= (0.55 if name == "summary" else 1),
        )


def run() -> Iterator[Row]:
    for rows, n in (4096, 64), (4000, 1000):
        for tuned in True, False:
            yield from _on_tables(tuned, rows, n)
    points = clusters(65536, 10)
    call, peer = _ours(points, 256), timed(herding(points, 256, half_median(points)), 1, warm=False)
    case = "large: 65,536 × 10, N = 256"
    yield Row(
        "summary",
        "Python",
        case,
        timed(call).seconds,
        peak_mb(call),
        None,
        "coreax herding",
        peer.seconds,
        10,
    )
    call = _ours(clusters(1_000_000, 32), 256)
    seconds = timed(call, 1, warm=False).seconds
    case = "1,000,000 × 32, N = 256"
    yield Row(
        "summary", "Python", case, seconds, peak_mb(call), quality="aim: 15 s", quality_met=seconds < 15
    )
