"""Auditing a sweep beside running it, comparing two folders, and writing the report."""

import contextlib
import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, command, peak_mb, timed
from kentropy.audit.run import audit
from kentropy.pipeline.report import write_report

CASES = {
    "1,000 cells, M = 14, N = 2 to 6": (
        {"generator": "mixture", "size": 14},
        {"scales": [0.25, 0.5, 1, 2], "sizes": [2, 3, 4, 5, 6], "seeds": [*range(25)]},
    ),
    "8 cells, M = 5,000, d = 10, N = 16 and 64": (
        {"generator": "heavy_tails", "size": 5000, "dimension": 10},
        {"scales": [0.5, 1], "sizes": [16, 64], "seeds": [0]},
    ),
}


def run() -> Iterator[Row]:
    for case, (dataset, grid) in CASES.items():
        config = {
            "datasets": [{"name": "it", **dataset}],
            "grid": {"methods": ["diverse", "coreset"], **grid},
        }
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "config.yaml").write_text(json.dumps(config))
            sweep = command(["run", "sweep"], folder=Path(scratch))
            yield from _audit_rows(case, Path(scratch, "results"), sweep.seconds)
            yield _report_row(case, Path(scratch))


def _audit_rows(case: str, results: Path, sweep_seconds: float) -> Iterator[Row]:
    cold, done = (command(["audit", results, "--json"], cold) for cold in (True, False))
    agreed = json.loads(done.output)["agreed"]
    counts = ", ".join(
        f"{agreed.get(kind, 0):,} {kind}" for kind in ("selections rescored", "optima proved again")
    )
    baseline = {"baseline": "making the sweep", "baseline_seconds": sweep_seconds, "target": 2}
    yield Row("audit", "command", case, done.seconds, done.peak_mb, cold.seconds, quality=counts, **baseline)
    call = partial(audit, results, against=results)
    ledger, seconds = timed(call, repeats=1, warm=False)
    yield Row(
        "audit against another run",
        "Python",
        case,
        seconds,
        peak_mb(call),
        quality_met=not ledger.failures,
        **baseline,
    )


def _report_row(case: str, folder: Path) -> Row:
    manifest = json.loads((folder / "results/manifest.json").read_bytes())

    def write() -> None:
        write_report(manifest["config"], [f"results/{name}" for name in manifest["files"]], "report.html")

    with contextlib.chdir(folder):
        seconds, size = timed(write).seconds, Path("report.html").stat().st_size
        return Row("report", "Python", case, seconds, peak_mb(write), quality=f"{size / 1e6:.1f} MB")
