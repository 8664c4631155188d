import csv
import hashlib
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import yaml

from kentropy.audit.run import audit


class Results:
    """A results folder, and ways to tamper with it."""

    def __init__(self, path):
        self.path = path

    def failures(self, **options):
        return "\n".join(map(str, audit(self.path, **options).failures))

    def files(self):
        paths = (path for path in self.path.rglob("*") if path.is_file())
        return {path.relative_to(self.path).as_posix(): path.read_bytes() for path in paths}

    def manifest(self):
        return json.loads((self.path / "manifest.json").read_bytes())

    def replace(self, name, old, new):
        text = (self.path / name).read_text(encoding="utf-8")
        assert old in text
        (self.path / name).write_text(text.replace(old, new, 1), encoding="utf-8")

    def edit_sample(self, change):
        with np.load(self.path / "samples/line.npz") as stored:
            arrays = dict(stored)
        change(arrays)
        np.savez(self.path / "samples/line.npz", **arrays)

    def edit_cell(self, method, change, dataset="line"):
        """Changes the first cell of that method, and returns its line."""
        path = self.path / f"selections/{dataset}.jsonl"
        lines = [json.loads(line) for line in path.read_bytes().splitlines()]
        position = [line.get("method") for line in lines].index(method)
        change(lines[position])
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return position + 1

    def edit_table(self, name, row, column, change):
        """`row` counts the header as 1."""
        path = self.path / f"tables/{name}.csv"
        rows = list(csv.reader(path.read_text(encoding="utf-8").splitlines()))
        position = rows[0].index(column)
        rows[row - 1][position] = change(rows[row - 1][position])
        with path.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream, lineterminator="\n").writerows(rows)

    def cover_tracks(self):
        """Brings every stored hash into line with the files."""
        hashes = self.manifest()["files"]
        for _ in range(3):
            files = self.files()
            for name, old in hashes.items():
                hashes[name] = new = hashlib.sha256(files[name]).hexdigest()
                for path in self.path.rglob("*.json*") if new != old else ():
                    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
        assert "hash" not in self.failures() and "SHA" not in self.failures()


@pytest.fixture(scope="session")
def config():
    """One good data set, and one whose path is absolute, holds markup and leads nowhere."""
    datasets = [
        {"name": "line", "generator": "mixture", "size": 12, "dimension": 1, "seed": 5},
        {"name": "gone", "file": "/home/some one/secret/<img src=x onerror=alert(1)>.csv"},
    ]
    grid = {"methods": ["diverse", "coreset", "random"], "scales": [0.5, 1], "sizes": [3], "seeds": [0, 1]}
    return {"datasets": datasets, "grid": grid}


@pytest.fixture(scope="session")
def run():
    def run(folder, config, *arguments):
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        command = [sys.executable, "-m", "kentropy", "run", *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        return done.stdout + done.stderr

    return run


@pytest.fixture(scope="session")
def original(tmp_path_factory, config, run):
    """A sweep, which fails for its bad data set. Read only."""
    folder = tmp_path_factory.mktemp("original")
    assert "Data set gone was left out" in run(folder, config, "sweep", "--cores", "2")
    return Results(folder / "results")


@pytest.fixture
def results(original, tmp_path):
    """A copy of the results alone, elsewhere."""
    return Results(shutil.copytree(original.path, tmp_path / "moved"))


@pytest.fixture
def empty(tmp_path, monkeypatch):
    """The results of the working folder, for a test to fill."""
    monkeypatch.chdir(tmp_path)
    return Results(tmp_path / "results")
