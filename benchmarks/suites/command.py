"""The command from start to exit, and reading and encoding tables."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Row, Run, command, peak_mb, python, timed
from benchmarks.inputs import clusters
from kentropy.tables.encode import features
from kentropy.tables.read import read_table
from kentropy.tables.write import Output, write_output

# What a user would write in place of `kentropy diverse`.
_SCRIPT = """
import sys, fpsample, pandas as pd
frame = pd.read_csv(sys.argv[1])
X = pd.get_dummies(frame.drop(columns="name")).astype(float)
X = ((X - X.mean()) / X.std()).fillna(0)
frame.iloc[fpsample.fps_sampling(X.to_numpy(), int(sys.argv[2]))].to_csv(sys.stdout)
"""
_READERS = {
    "csv": lambda path: pd.read_csv(path, dtype=str),
    "jsonl": lambda path: pd.read_json(path, lines=True),
    "xlsx": lambda path: pd.read_excel(path, engine="calamine"),
}


def _frame(rows: int) -> pd.DataFrame:
    """An ID, eight numbers of which one has 5% blanks, and a category."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame(clusters(rows, 8).round(4)).add_prefix("x")
    frame["x7"] = frame["x7"].mask(random.random(rows) < 0.05)
    return frame.assign(
        kind=random.choice(["red", "green", "blue"], rows), name=[f"P{i}" for i in range(rows)]
    )


def _with_pandas(frame: pd.DataFrame) -> np.ndarray:
    numbers = frame.drop(columns=["name", "kind"]).astype(float)
    scaled = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
    return np.hstack([scaled, pd.get_dummies(frame["kind"])])


def _quickest(*arguments: str | Path) -> Run:
    """Of three runs, the first of which may compile."""
    return min((command(arguments) for _ in range(3)), key=lambda run: run.seconds)


def _small_jobs(folder: Path) -> Iterator[Row]:
    path, picks = folder / "small.csv", folder / "picks.csv"
    _frame(344).to_csv(path, index=False)
    helped = _quickest("diverse", "--help")
    yield Row(
        "--help", "command", "diverse", helped.seconds, quality="aim: 0.3 s", quality_met=helped.seconds < 0.3
    )
    for job in ("diverse", "coreset"):
        arguments = (job, path, "-n", "10", "-o", picks)
        warm, cold = _quickest(*arguments), command(arguments, cold=True)
        row = Row(job, "command", "CSV, 344 × 10, N = 10", warm.seconds, warm.peak_mb, cold.seconds)
        row.quality, row.quality_met = "aim: 1.5 s", warm.seconds < 1.5
        yield row
    for feature, arguments in {
        "score --subset": ("score", path, "--subset", picks),
        "curve": ("curve", path),
        "--plot": ("diverse", path, "-n", "10", "--plot", folder / "picks.png"),
    }.items():
        run = _quickest(*arguments)
        yield Row(feature, "command", "CSV, 344 × 10", run.seconds, run.peak_mb)


def _reading(path: Path, rows: int) -> Row:
    suffix = path.suffix[1:]
    ours = timed(lambda: features(read_table(path)), budget=1, warm=rows < 10_000)
    row = Row("read and encode", "Python", f"{suffix}, {rows:,} × 10", ours.seconds)
    if suffix in _READERS:
        row.baseline = "pandas, mean-filled" + (", cells kept as text" if suffix == "csv" else "")
        theirs = timed(lambda: _with_pandas(_READERS[suffix](path)), budget=1, warm=rows < 10_000)
        row.baseline_seconds, row.target = theirs.seconds, 2
    return row


def _tables(folder: Path) -> Iterator[Row]:
    for rows, suffixes in ((1_000, "csv jsonl parquet xlsx"), (50_000, "jsonl parquet")):
        frame = _frame(rows)
        cells = Output(list(frame), frame.astype(object).where(frame.notna(), None).to_numpy().tolist())
        for suffix in suffixes.split():
            write_output(cells, folder / f"table.{suffix}")
            yield _reading(folder / f"table.{suffix}", rows)

    frame, path = _frame(1_000_000), folder / "large.csv"
    frame.to_csv(path, index=False)
    yield _reading(path, len(frame))
    ours, theirs = (
        timed(lambda: features(frame), 1, warm=False),
        timed(lambda: _with_pandas(frame), 1, warm=False),
    )
    yield Row(
        "encode a frame",
        "Python",
        "pandas, 1,000,000 × 10",
        ours.seconds,
        peak_mb(lambda: features(frame.drop(columns="name"))),
        baseline="pandas, mean-filled",
        baseline_seconds=theirs.seconds,
        target=2,
    )
    run = _quickest("diverse", path, "-n", "256", "--method", "fast")
    script = min((python(["-c", _SCRIPT, path, "256"]) for _ in range(3)), key=lambda run: run.seconds)
    yield Row(
        "diverse, fast",
        "command",
        "CSV, 1,000,000 × 10, N = 256",
        run.seconds,
        run.peak_mb,
        baseline="a pandas and fpsample script",
        baseline_seconds=script.seconds,
        target=2,
    )


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _small_jobs(Path(folder))
        yield from _tables(Path(folder))
