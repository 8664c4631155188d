"""Reading and encoding tables."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import files
from benchmarks.harness import Row, peak_mb, timed
from benchmarks.inputs import frame
from benchmarks.peers import tables as peer
from kentropy.tables.encode import features
from kentropy.tables.read import read_table


def _row(feature: str, case: str, ours: Callable[[], Any], theirs: Callable[[], Any], note: str = "") -> Row:
    seconds, their_seconds = (timed(call, 15, 1.0).seconds for call in (ours, theirs))
    baseline = f"pandas, mean-filled{note}"
    return Row(feature, "Python", case, seconds, peak_mb(ours), None, baseline, their_seconds, 2)


def _reading(name: str, rows: int, path: Path) -> Row:
    as_text = {"dtype": str} if path.suffix == ".csv" else {}
    return _row(
        "read and encode",
        f"{name}, {rows:,} × 10",
        lambda: features(read_table(path)),
        lambda: peer.encode(peer.read(path, **as_text)),
        ", cells kept as text" if as_text else "",
    )


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for name, source in files.TABLES.items():
            for rows, _ in source.sizes:
                yield _reading(name, rows, source.write(Path(folder), rows))
    for table in frame(1000), frame(1_000_000):
        case = f"pandas, {len(table):,} × 10"
        yield _row("encode a frame", case, partial(features, table), partial(peer.encode, table))
