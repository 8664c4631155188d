from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from pieces import in_pieces as in_pieces


@pytest.fixture(scope="session")
def points():
    """Clusters with a skewed column, sorted so that no two shards are alike."""
    random = np.random.default_rng(0)
    points = 3 * random.normal(size=(5, 4))[random.integers(5, size=12_000)] + random.normal(size=(12_000, 4))
    points[:, 1] = np.exp(points[:, 1] / 3)
    return points[np.argsort(points[:, 0])]


@pytest.fixture(scope="session")
def frame(points):
    random, rows = np.random.default_rng(1), np.arange(len(points))
    frame = pd.DataFrame(points.round(5) * [1, 100, 1, 1e-3], columns=list("abcd"))
    frame.insert(0, "count", rows)
    frame["site"] = np.array(["north", "east", "south"])[rows * 3 // len(rows)]
    frame.loc[9000, "site"] = "island"
    frame["step"] = (rows // 2000).astype(float)
    frame.loc[random.choice(3000, 200, replace=False), "c"] = np.nan
    frame.loc[7777, "d"] = 4.0
    return frame


@pytest.fixture
def shard(tmp_path):
    """Saves an array or a frame as a folder of unequal shards."""

    def save(data, suffix, name="data"):
        (folder := tmp_path / name).mkdir()
        edges = (np.array([0, 0.002, 0.2, 0.2, 0.5, 0.55, 1]) * len(data)).astype(int)
        for number, (start, stop) in enumerate(pairwise(edges), 7):
            part, path = data[start:stop], folder / f"part-{number}{suffix}"
            if suffix == ".npy":
                np.save(path, part)
            else:
                part.to_parquet(path, index=False) if suffix == ".parquet" else part.to_csv(path, index=False)
        (folder / "_SUCCESS").touch()
        return folder

    return save
