import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
import yaml

import kentropy
from kentropy.store.layout import workflow_home

GRID = {"methods": ["diverse", "coreset", "random"], "scales": [0.5, 1], "sizes": [2, 4], "seeds": [0, 1]}


class Folder:
    """A user's working folder, with one small CSV file and a config that names it."""

    def __init__(self, path):
        self.path = path

    def configure(self, datasets=({"name": "line", "file": "line.csv"},), grid=(), **sections):
        config = {"datasets": list(datasets), "grid": GRID | dict(grid), **sections}
        (self.path / "config.yaml").write_text(yaml.safe_dump(config))

    def command(self, *arguments):
        return [sys.executable, "-m", "kentropy", "run", *arguments]

    def run(self, *arguments, status=0, **options):
        """What the run printed."""
        done = subprocess.run(
            self.command(*arguments), cwd=self.path, capture_output=True, text=True, **options
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def pending(self, *targets, **options):
        """The rules that a run would start, apart from those that only ask for the manifest."""
        rules = re.findall(r"^(?!total)(\w+) +\d+$", self.run(*targets, "--dry-run", **options), re.M)
        return {rule for rule in rules if "request" not in rule}

    def results(self):
        files = (path for path in (self.path / "results").rglob("*") if path.is_file())
        return {path.relative_to(self.path).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(scope="session")
def new_folder(tmp_path_factory):
    def new_folder():
        folder = Folder(tmp_path_factory.mktemp("project"))
        (folder.path / "line.csv").write_text("x\n" + "".join(f"{row * row / 10}\n" for row in range(12)))
        folder.configure()
        return folder

    return new_folder


@pytest.fixture
def fresh(new_folder):
    return new_folder()


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    """Makes a new copy of the product, with new dates, which later runs use."""

    def install():
        home = tmp_path_factory.mktemp("install")
        copy = partial(shutil.copytree, copy_function=shutil.copy)
        copy(Path(kentropy.__file__).parent, home / "src/kentropy", ignore=shutil.ignore_patterns("*.pyc"))
        for name in ("workflow", "profiles"):
            copy(workflow_home() / name, home / name)
        for name in ("Snakefile", "environment.yml"):
            shutil.copy(workflow_home() / name, home)
        monkeypatch.setenv("PYTHONPATH", str(home / "src"))
        return home

    return install


@pytest.fixture(scope="session")
def reference(new_folder):
    """An undisturbed run as far as the grid's tables. Read only."""
    folder = new_folder()
    folder.run("tabulate_grid")
    return folder


@pytest.fixture
def finished(reference, tmp_path):
    return Folder(shutil.copytree(reference.path, tmp_path / "copy"))
