"""Tens of thousands of diverse rows beside fpsample and faiss, each in a process of its own.

Memory is that process's peak, with the data.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness import Row, python
from benchmarks.inputs import clusters, describe


class _Picked(NamedTuple):
    rows: np.ndarray
    seconds: float
    peak_mb: float
    scale: float | None


def _method(name: str, options: dict[str, Any]) -> Callable[[np.ndarray, int], tuple[np.ndarray, Any]]:
    """A function that gives rows, and their scale if they are ours."""
    if name == "kentropy":
        import kentropy as ke

        return lambda *given: ((found := ke.diverse(*given, **options)).indices, found.kernel.scale)
    if name == "faiss":
        from benchmarks.peers.clusters import QUICK, faiss_k_means

        return lambda *given: (faiss_k_means(*given, **QUICK)[0], None)
    import fpsample

    sampler = fpsample.bucket_fps_kdline_sampling if options else fpsample.fps_sampling
    return lambda points, n: (sampler(points.astype(np.float32), n, start_idx=0, **options).astype(int), None)


def _in_this_process(name: str, options: str, file: str, n: str) -> None:
    method, points = _method(name, json.loads(options)), np.load(file)
    method(points[:4096], 1100)
    start = time.perf_counter()
    rows, scale = method(points, int(n))
    print(json.dumps([time.perf_counter() - start, scale, rows.tolist()]))


def _pick(file: Path, n: int, name: str, **options: Any) -> _Picked:
    done = python(["-m", __name__, name, json.dumps(options), file, str(n)])
    seconds, scale, rows = json.loads(done.output)
    return _Picked(np.array(rows), seconds, done.peak_mb, scale)


def _scores(points: np.ndarray, picked: _Picked, scale: float | None) -> tuple[float, float]:
    import kentropy as ke

    chosen = ke.Selection.of(points[picked.rows], range(len(picked.rows)), kernel=ke.Laplace(scale))
    return chosen.redundancy, chosen.closest_pair


def _beside_peers(file: Path, points: np.ndarray, n: int) -> Iterator[Row]:
    pick, case = partial(_pick, file, n), describe("clusters", points, n)
    # fpsample's tree-based samplers stop at 8 dimensions.
    settings = [{"h": height} for height in (7, 9, 11)] if points.shape[1] <= 8 else [{}]
    peers = {
        "fpsample": min((pick("fpsample", **options) for options in settings), key=lambda one: one.seconds),
        "faiss k-means (3 iterations), nearest rows": pick("faiss"),
    }
    for method in "search", "fast":
        ours = pick("kentropy", method=method)
        redundancy, closest = _scores(points, ours, ours.scale)
        for name, peer in peers.items():
            their_redundancy, their_closest = _scores(points, peer, ours.scale)
            ratio, gap = redundancy / their_redundancy, closest / their_closest
            quality = (
                f"redundancy {ratio:.2g} and closest pair {gap:.3f} of the peer's, "
                f"which took {peer.peak_mb:,.0f} MB"
            )
            target = 2 if name.startswith("faiss") else None
            yield Row(
                f"diverse, {method}" + ", beside faiss" * name.startswith("faiss"),
                "Python",
                case,
                ours.seconds,
                ours.peak_mb,
                None,
                name,
                peer.seconds,
                target,
                quality,
                ratio < 1 and gap > 0.9999,
            )


def _alone(file: Path, points: np.ndarray, n: int) -> Iterator[Row]:
    case, ours = describe("clusters", points, n), _pick(file, n, "kentropy")
    start = time.perf_counter()
    closest = _scores(points, ours, ours.scale)[1]
    quality = f"closest pair {closest:.3f}; it and the redundancy took {time.perf_counter() - start:.1f} s"
    yield Row(
        "diverse", "Python", case, ours.seconds, ours.peak_mb, quality=quality, quality_met=ours.seconds < 180
    )
    limited = _pick(file, n, "kentropy", time_limit=2)
    quality = f"closest pair {_scores(points, limited, ours.scale)[1]:.3f}"
    yield Row(
        "diverse, time_limit=2",
        "Python",
        case,
        limited.seconds,
        limited.peak_mb,
        quality=quality,
        quality_met=limited.seconds < 3.5,
    )


def run(rows: int = 200_000) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "points.npy")
        for measure, size, dimensions in (
            (_beside_peers, rows, 32),
            (_beside_peers, rows, 2),
            (_alone, 5 * rows, 32),
        ):
            np.save(file, points := clusters(size, dimensions))
            yield from measure(file, points, size // 10)


if __name__ == "__main__":
    _in_this_process(*sys.argv[1:])
