"""Put the last results in the CSV file, and the chosen rows of that file in the manual."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from benchmarks import report
from benchmarks.harness import RESULTS, ROOT, Row
from kentropy.runtime.atomic import atomic_path

PAGE = ROOT / "docs" / "benchmarks.md"
CHOSEN = ROOT / "benchmarks" / "chosen.toml"
_HEADER = ["Job", "Time", "Beside the peer", "Result"]
_TABLE = re.compile(r"(<!-- table: (\w+) -->\n\n)(?:\|.*\n)*")


def publish(
    suites: Sequence[str], results: Path = RESULTS, file: Path = report.PUBLISHED, page: Path = PAGE
) -> None:
    """A suite with no results in `results` keeps its published rows; one that is gone loses them."""
    rows = {suite: old for suite, old in report.read_csv(file).items() if suite in suites}
    rows |= {suite: report.load(suite, results) for suite in suites if (results / f"{suite}.json").exists()}
    report.write_csv(file, rows)
    text = filled(page.read_text(encoding="utf-8"), report.read_csv(file))
    with atomic_path(page) as path:
        path.write_text(text, encoding="utf-8")
    if all((results / f"{job}_points.json").exists() for job in ("coresets", "diversity")):
        from benchmarks.plot import draw

        draw(page.parent / "time_against_quality.png")


def filled(text: str, suites: dict[str, list[Row]]) -> str:
    """The page with a new table after each `<!-- table: NAME -->`."""
    chosen = tomllib.loads(CHOSEN.read_text(encoding="utf-8"))

    def table(mark: re.Match[str]) -> str:
        return f"{mark[1]}{report.markdown(_HEADER, [_cells(c, suites) for c in chosen[mark[2]]])}\n"

    return _TABLE.sub(table, text)


def _cells(choice: dict[str, str], suites: dict[str, list[Row]]) -> list[str]:
    suite, feature, interface, case = choice["row"].split(" | ")
    named = [r for r in suites.get(suite, []) if (r.feature, r.interface) == (feature, interface)]
    rows = [row for row in named if row.case.startswith(case)]
    if len(rows) != 1:
        raise LookupError(f"{CHOSEN.name}: {len(rows)} published rows match {choice['row']!r}")
    (row,) = rows
    found = re.search(choice.get("find", ""), row.quality)
    if found is None:
        raise LookupError(f"{CHOSEN.name}: {choice['find']!r} is not in {row.quality!r}")
    result = choice.get("result", "").format(
        *found.groups(),
        quality=row.quality,
        cold=report.duration(row.cold_seconds, 2),
        memory=report.figure(row.peak_mb, " MB", 2),
    )
    return [choice["job"], report.duration(row.seconds, 2), _beside_peer(row), result]


def _beside_peer(row: Row) -> str:
    if row.ratio is None or row.baseline == "the time aimed for":
        return ""
    if row.ratio >= 1:
        return f"{report.figure(row.ratio, 'x', 2)} faster than {row.baseline}"
    return f"**{report.figure(1 / row.ratio, 'x', 2)} slower** than {row.baseline}"
