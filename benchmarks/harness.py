"""What every suite reports, and how it measures. A suite is a module with `run() -> Iterator[Row]`."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parent.parent
RESULTS = ROOT / "build" / "benchmarks"


@dataclass
class Row:
    """One measurement. `target` is the least ratio of the baseline's time to ours that we aim for."""

    feature: str
    interface: str  # Python, command or pipeline
    case: str
    seconds: float
    peak_mb: float | None = None
    cold_seconds: float | None = None
    baseline: str = ""
    baseline_seconds: float | None = None
    target: float | None = None
    quality: str = ""  # ours beside the baseline's, or any other finding, in a few words
    quality_met: bool = True  # False if a target other than the ratio was missed

    @property
    def ratio(self) -> float | None:
        return None if self.baseline_seconds is None else self.baseline_seconds / self.seconds

    @property
    def met(self) -> bool:
        return self.quality_met and (self.target is None or (self.ratio or 0) >= self.target)


class Timing(NamedTuple):
    result: Any
    seconds: float


class Run(NamedTuple):
    output: str
    seconds: float
    peak_mb: float


def timed(work: Callable[[], Any], repeats: int = 5, budget: float = 2.0, warm: bool = True) -> Timing:
    """The last result and the median time of up to `repeats` calls, stopping once `budget` seconds are spent.

    An untimed call comes first, unless `warm` is False because a smaller call has already compiled the code.
    """
    if warm:
        work()
    times: list[float] = []
    while not times or (len(times) < repeats and sum(times) < budget):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return Timing(result, statistics.median(times))


def quicker(start: Callable[[], Run]) -> Run:
    """Of two runs, the first of which may have to compile."""
    return min(start(), start(), key=lambda run: run.seconds)


def save_points(job: str, points: dict[str, dict[str, tuple[float, float]]]) -> None:
    """Each method's seconds and score on each input, for the plot of time against quality."""
    RESULTS.mkdir(parents=True, exist_ok=True)
    (RESULTS / f"{job}_points.json").write_text(json.dumps(points))


def peak_mb(work: Callable[[], Any]) -> float:
    """The most that one call holds in Python, NumPy and numba allocations, beyond its input."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


# A child inherits its parent's peak memory, so a small process in between does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[2:])
seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
open(sys.argv[1], "w").write(f"{seconds} {peak / (1e6 if sys.platform == 'darwin' else 1e3)}")
sys.exit(code)
"""


def python(arguments: Sequence[str | Path], cold: bool | Path = False, folder: Path | None = None) -> Run:
    """Run a new interpreter; report its peak resident memory.

    `cold` starts it with no compiled code or, if it is a folder, with only what earlier runs left there.
    """
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT / "src"), str(ROOT)])}
        if cold:
            environment["KENTROPY_CACHE_DIR"] = scratch if cold is True else str(cold)
        record = Path(scratch, "record")
        line = [sys.executable, "-S", "-c", _MEASURE, record, sys.executable, *arguments]
        done = subprocess.run(line, env=environment, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{list(arguments)} failed:\n{done.stderr[-2000:]}")
        return Run(done.stdout, *map(float, record.read_text().split()))


def command(arguments: Sequence[str | Path], cold: bool | Path = False, folder: Path | None = None) -> Run:
    """Run `kentropy` with these arguments."""
    return python(["-m", "kentropy", *arguments], cold, folder)
