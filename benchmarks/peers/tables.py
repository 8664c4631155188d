"""What a user would write with pandas, for the table of `inputs.frame`."""

from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.peers.spread import fpsample


def read(path: Path, **options: Any) -> Any:
    import pandas as pd

    reader, usual = {
        ".csv": (pd.read_csv, {}),
        ".jsonl": (pd.read_json, {"lines": True}),
        ".parquet": (pd.read_parquet, {}),
        ".xlsx": (pd.read_excel, {"engine": "calamine"}),
    }[path.suffix]
    return reader(path, **usual, **options)


def encode(frame: Any) -> np.ndarray:
    """Blanks get their column's mean."""
    import pandas as pd

    numbers = frame.drop(columns=["name", "kind"]).astype(float)
    scaled = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
    return np.hstack([scaled, pd.get_dummies(frame["kind"])])


def farthest_rows(frame: Any, n: int) -> str:
    return frame.iloc[fpsample(encode(frame), n)].to_csv()


def farthest_in_groups(frame: Any, n: int) -> list[str]:
    return [farthest_rows(group, round(n * len(group) / len(frame))) for _, group in frame.groupby("kind")]


def plot_picks(points: np.ndarray, rows: np.ndarray, path: Path) -> None:
    from matplotlib.figure import Figure

    plane = points @ np.linalg.eigh(np.cov(points.T))[1][:, -2:]
    axes = Figure().subplots()
    axes.plot(*plane.T, ".")
    axes.plot(*plane[rows].T, "o")
    axes.figure.savefig(path, dpi=200)


def isolation_forest(rows: np.ndarray) -> np.ndarray:
    from sklearn.ensemble import IsolationForest

    return -IsolationForest(random_state=0).fit(rows).score_samples(rows)
