"""Benchmark rows as stored results, as Markdown, and as the published CSV file."""

import csv
import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from pathlib import Path

from benchmarks.harness import RESULTS, ROOT, Row
from kentropy.runtime.atomic import atomic_path

PUBLISHED = ROOT / "benchmarks" / "results.csv"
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
_NUMBERS = ("seconds", "peak_mb", "cold_seconds", "baseline_seconds", "target")


def save(suite: str, rows: Sequence[Row]) -> None:
    with atomic_path(RESULTS / f"{suite}.json") as path:
        path.write_text(
            json.dumps([asdict(row) for row in rows], indent=1, default=lambda value: value.item())
        )


def load(suite: str, folder: Path = RESULTS) -> list[Row]:
    return [Row(**values) for values in json.loads((folder / f"{suite}.json").read_text())]


def read_csv(file: Path) -> dict[str, list[Row]]:
    """The published rows of each suite."""
    suites: dict[str, list[Row]] = {}
    with file.open(newline="", encoding="utf-8") as text:
        for cells in csv.DictReader(text):
            values = {field.name: cells[field.name] for field in fields(Row)}
            values |= {name: float(cells[name]) if cells[name] else None for name in _NUMBERS}
            values["quality_met"] = cells["quality_met"] == "True"
            suites.setdefault(cells["suite"], []).append(Row(**values))
    return suites


def write_csv(file: Path, suites: dict[str, list[Row]]) -> None:
    """Numbers keep four figures, which is more than a timing is worth."""
    with atomic_path(file) as path, path.open("w", newline="", encoding="utf-8") as text:
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["suite", *(field.name for field in fields(Row)), "ratio", "met"])
        for suite, rows in sorted(suites.items()):
            for row in rows:
                rounded = Row(**{name: _rounded(value) for name, value in asdict(row).items()})
                writer.writerow([suite, *asdict(rounded).values(), _rounded(rounded.ratio), rounded.met])


def _rounded(value: object) -> object:
    return float(f"{value:.4g}") if isinstance(value, int | float) and not isinstance(value, bool) else value


def missed(suites: Iterable[str]) -> list[Row]:
    rows = [row for suite in suites for row in load(suite) if not row.met]
    return sorted(rows, key=lambda row: (row.ratio or math.inf) / (row.target or 1))


def figure(value: float | None, unit: str = "", digits: int = 3) -> str:
    if value is None:
        return ""
    value = float(f"{value:.{digits}g}")
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(value or 1)))}f}{unit}"


def duration(seconds: float | None, digits: int = 3) -> str:
    if seconds is not None and seconds < 1:
        return figure(seconds * 1e3, " ms", digits)
    return figure(seconds, " s", digits)


def _cells(row: Row) -> list[str]:
    target = "" if row.target is None else f"{row.target:g}x"
    return [
        *(row.feature, row.interface, row.case),
        *(duration(row.seconds), duration(row.cold_seconds), figure(row.peak_mb)),
        *(row.baseline, duration(row.baseline_seconds), figure(row.ratio, "x")),
        target + (" **missed**" if row.target and (row.ratio or 0) < row.target else ""),
        row.quality + ("" if row.quality_met else " **missed**"),
    ]


def _joined(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def line(row: Row) -> str:
    return _joined(_cells(row))


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table without the columns that no row fills."""
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    lines = [_joined(cells) for cells in zip(*columns, strict=True)]
    return "\n".join([*lines[:1], "|---" * len(columns) + "|", *lines[1:]]) if lines else "None."


def table(rows: Iterable[Row]) -> str:
    return markdown(HEADER, map(_cells, rows))
