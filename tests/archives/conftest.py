"""One real run on marked data, with the user's own code, and ways to make archives by hand."""

import hashlib
import json
import subprocess
import sys
import zipfile

import pytest
import yaml

# Every value in the data starts with these digits, and every name with these letters.
NUMBER, WORD = "7351", "Zqxj"
METHODS = """
from kentropy import InputError
from unit import STEP

def spaced(X, n, *, kernel, seed):
    if n == 4:
        raise InputError(f"cannot use {X[0]} with {__file__}")
    return list(range(0, n * STEP, STEP))
"""
STUDY = """
import pandas as pd

def run(samples):
    return pd.DataFrame({"x": [x for sample in samples for x in sample.points[:, 0]]})
"""
FIGURE = """
from kentropy.figures.style import new_figure

def draw(points):
    figure, axes = new_figure()
    axes.plot(points.x)
    axes.set_title(str(points.x.max()))
    return figure
"""


@pytest.fixture(scope="session")
def kentropy():
    def kentropy(folder, *arguments, status=0):
        command = [sys.executable, "-m", "kentropy", *map(str, arguments)]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return kentropy


@pytest.fixture(scope="session")
def project(tmp_path_factory, kentropy):
    """Its data and a method lie outside it, under absolute paths. One file cannot be read. Read only."""
    root = tmp_path_factory.mktemp("Secret place")
    home, elsewhere = root / "home", root / "else where"
    files = {
        elsewhere / "people.csv": "who,pay\n" + "".join(f"{WORD}{i},{NUMBER}{i:02}.25\n" for i in range(12)),
        elsewhere / "mine.py": METHODS,
        elsewhere / "unit.py": "STEP = 2\n",
        root / "broken.csv": f"{WORD},b\n1,2\n3,4\n",
        home / "studies/points/study.yaml": "steps: {points: {samples: true}}\nfigures: {points: {}}\n",
        home / "studies/points/tables.py": STUDY,
        home / "studies/points/figure.py": FIGURE,
        home / "studies/points/points.rst": "My points. They are the rows.\n",
    }
    config = {
        "report": {"title": "Pay <b>study</b>"},
        "studies": ["grid", "points"],
        "datasets": [
            {"name": "people", "file": str(elsewhere / "people.csv"), "columns": ["pay"]},
            {"name": "broken", "file": "../broken.csv", "columns": ["pay"]},
            {"name": "open", "generator": "uniform", "size": 9, "dimension": 1},
        ],
        "grid": {
            "methods": ["random", f"{elsewhere}/mine.py:spaced"],
            "scales": [1],
            "sizes": [2, 4],
            "seeds": [0],
        },
    }
    for path, text in (files | {home / "config.yaml": yaml.safe_dump(config)}).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert "Data set broken was left out" in kentropy(home, "run", "--cores", "2", status=1)
    return home


@pytest.fixture
def forge(tmp_path):
    """Writes an archive of a run that never was. Its manifest has the `listed` files as inputs."""

    def forge(config=(), listed=(), others=()):
        config = {"datasets": [{"name": "a", "generator": "uniform", "size": 5}], **dict(config)}
        inputs = [
            {"path": name, "sha256": hashlib.sha256(text.encode()).hexdigest()}
            for name, text in dict(listed).items()
        ]
        manifest = {
            "format": 1,
            "config": config,
            "inputs": inputs,
            "files": {},
            "outdated": {},
            "not_made": ["x"],
        }
        members = {"results/manifest.json": json.dumps(manifest), "config.yaml": yaml.safe_dump(config)}
        members |= {f"project/{name}": text for name, text in dict(listed).items()} | dict(others)
        with zipfile.ZipFile(tmp_path / "forged.zip", "w") as zipped:
            for name, text in members.items():
                zipped.writestr(name, text)
        return tmp_path / "forged.zip"

    return forge
