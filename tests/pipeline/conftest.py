import re
import shutil
import subprocess
import sys

import pytest
import yaml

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
        """The rules that a run would start."""
        return set(re.findall(r"^(?!total)(\w+) +\d+$", self.run(*targets, "--dry-run", **options), re.M))

    def results(self):
        files = (path for path in (self.path / "results").rglob("*") if path.is_file())
        return {path.relative_to(self.path).as_posix(): path.read_bytes() for path in files}


def new_folder(path):
    folder = Folder(path)
    (path / "line.csv").write_text("x\n" + "".join(f"{row * row / 10}\n" for row in range(12)))
    folder.configure()
    return folder


@pytest.fixture
def fresh(tmp_path):
    return new_folder(tmp_path)


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """An undisturbed run as far as the grid's tables. Read only."""
    folder = new_folder(tmp_path_factory.mktemp("reference"))
    folder.run("tabulate_grid")
    return folder


@pytest.fixture
def finished(reference, tmp_path):
    return Folder(shutil.copytree(reference.path, tmp_path / "copy"))
