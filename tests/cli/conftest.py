import csv
import io
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from kentropy.cli.main import main


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def records(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out)))

    @property
    def rows(self):
        return [int(record["row"]) for record in self.records]

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def points():
    return np.random.default_rng(0).normal(size=(60, 2)).round(3) * [1, 1000]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys, points):
    """Runs the command in a folder that holds `data.csv` and `data.npy`."""
    monkeypatch.chdir(tmp_path)
    np.save("data.npy", points)
    lines = [
        f"P{row},{x:.3f},{y:.0f},{['North', 'North', 'South, far'][row % 3]!r},{row % 5}".replace("'", '"')
        for row, (x, y) in enumerate(points)
    ]
    Path("data.csv").write_text("\n".join(["name,x,y,side,count", *lines]) + "\n")

    def run(line, *more):
        try:
            status = main([*line.split(), *more])
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run
