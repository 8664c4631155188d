"""Benchmark rows as stored results, as Markdown, and in docs/benchmarks.md."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from benchmarks.harness import RESULTS, Row
from kentropy.runtime.atomic import atomic_path

DOCS = Path(__file__).parent.parent / "docs"
HEADER = [
    "Feature",
    "Through",
    "Input",
    "Warm",
    "Cold",
    "MB",
    "Against",
    "Its time",
    "Ratio",
    "Target",
    "Quality",
]


def save(suite: str, rows: Sequence[Row]) -> None:
    with atomic_path(RESULTS / f"{suite}.json") as path:
        path.write_text(
            json.dumps([asdict(row) for row in rows], indent=1, default=lambda value: value.item())
        )


def load(suite: str) -> list[Row]:
    return [Row(**fields) for fields in json.loads((RESULTS / f"{suite}.json").read_text())]


def missed(suites: Iterable[str]) -> list[Row]:
    rows = [row for suite in suites for row in load(suite) if not row.met]
    return sorted(rows, key=lambda row: (row.ratio or math.inf) / (row.target or 1))


def _figure(value: float | None, unit: str = "") -> str:
    if value is None:
        return ""
    return f"{float(f'{value:.3g}'):,.{max(0, 2 - math.floor(math.log10(value or 1)))}f}{unit}"


def _time(seconds: float | None) -> str:
    return _figure(seconds * 1e3, " ms") if seconds is not None and seconds < 1 else _figure(seconds, " s")


def _cells(row: Row) -> list[str]:
    target = "" if row.target is None else f"{row.target:g}x"
    return [
        *(row.feature, row.interface, row.case),
        *(_time(row.seconds), _time(row.cold_seconds), _figure(row.peak_mb)),
        *(row.baseline, _time(row.baseline_seconds), _figure(row.ratio, "x")),
        target + (" **missed**" if row.target and (row.ratio or 0) < row.target else ""),
        row.quality + ("" if row.quality_met else " **missed**"),
    ]


def _joined(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def line(row: Row) -> str:
    return _joined(_cells(row))


def table(rows: Iterable[Row]) -> str:
    """Without the columns that no row fills."""
    columns = [column for column in zip(HEADER, *map(_cells, rows), strict=True) if any(column[1:])]
    lines = [_joined(cells) for cells in zip(*columns, strict=True)]
    return "\n".join([*lines[:1], "|---" * len(columns) + "|", *lines[1:]]) if lines else "None."


def publish(suites: Sequence[str]) -> None:
    """Rewrite what follows each `<!-- table: SUITE -->` in the docs, for the suites that have run."""
    from benchmarks.plot import draw

    page = DOCS / "benchmarks.md"
    tables = {suite: table(load(suite)) for suite in suites if (RESULTS / f"{suite}.json").exists()}
    text = re.sub(
        r"(<!-- table: (\w+) -->\n)(?:\|.*\n)*",
        lambda mark: f"{mark[1]}{tables[mark[2]]}\n" if mark[2] in tables else mark[0],
        page.read_text(),
    )
    with atomic_path(page) as path:
        path.write_text(text)
    if {"coresets", "diversity"} <= tables.keys():
        draw(DOCS / "time_against_quality.png")
