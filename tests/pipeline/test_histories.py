"""Whatever befalls a project, its next run gives the bytes of a clean one, and solves no cell a second time.

`KENTROPY_HISTORIES=20` tries that many seeds in place of one.
"""

import contextlib
import os
import random
import shutil
import signal
import subprocess

import pytest

TARGET, ROUNDS = ("tabulate_grid", "--cores", "1"), 3
USERS_FILES = ("config.yaml", "line.csv", "mine.py", "helper.py")
METHOD = """
import os, pathlib, signal
import helper

def pick(X, n, *, kernel, seed):
    fuse = pathlib.Path("fuse")
    if fuse.exists():
        fuse.write_text(left := fuse.read_text()[1:])
        if not left:
            os.killpg(0, signal.SIGKILL)
    with open("calls", "a") as calls:
        print(X.sum(), helper.STEP, START, n, kernel.scale, seed, file=calls)
    return range(START, START + n * helper.STEP, helper.STEP)

START = {start}
"""
GRID_KEYS = ("scales", "sizes", "batch_seconds")
CHOICES = {
    "data": [0, 1, None],
    "step": [1, 2],
    "start": [0, 1],
    "name": ["line", "other"],
    "scales": [[1], [0.5, 1]],
    "sizes": [[2, 3], [3, 4]],
    "batch_seconds": [60, 0.04],
}
REMOVABLE = [
    "scratch",
    ".snakemake",
    "results",
    "results/samples",
    "results/selections",
    "results/provenance",
]


class Project:
    """`kept` has, for each place that keeps cells, the calls of the method whose results it must hold."""

    def __init__(self, folder, chance):
        self.folder, self.chance = folder, chance
        self.state = {key: values[0] for key, values in CHOICES.items()}
        self.before_edit = None
        self.kept = {"scratch": set(), "results/selections": set()}

    def edit(self):
        """Any two edits, or else undoing the last ones and changing the grid, so that old cells return."""
        keys = self.chance.sample(list(CHOICES), 2)
        if self.before_edit:
            self.state, self.before_edit, keys = self.before_edit, None, [self.chance.choice(GRID_KEYS)]
        else:
            self.before_edit = dict(self.state)
        for key in keys:
            self.state[key] = self.chance.choice([each for each in CHOICES[key] if each != self.state[key]])
        self.write()

    def write(self):
        """Dates are old, so that only content can tell what changed."""
        state, path = self.state, self.folder.path
        (path / "line.csv").write_text(
            "x\n" + "".join(f"{row**2 + (state['data'] or 0)}\n" for row in range(9))
        )
        (path / "helper.py").write_text(f"STEP = {state['step']}\n")
        (path / "mine.py").write_text(METHOD.format(start=state["start"]))
        grid = {key: state[key] for key in GRID_KEYS}
        self.folder.configure(
            [{"name": state["name"], "file": "line.csv"}], grid | {"methods": ["mine.py:pick"]}
        )
        for name in USERS_FILES:
            os.utime(path / name, (1e9, 1e9))
        if state["data"] is None:
            (path / "line.csv").unlink()

    def remove(self):
        name = self.chance.choice(REMOVABLE)
        shutil.rmtree(self.folder.path / name, ignore_errors=True)
        for place, calls in self.kept.items():
            if place.startswith(name):
                calls.clear()

    def kill(self):
        """Between two cells, or at any moment, which may cost the cell that is being solved."""
        fuse, between_cells = self.folder.path / "fuse", self.chance.random() < 0.5
        if between_cells:
            fuse.write_text("x" * self.chance.randint(1, 4))
        seconds = None if between_cells else self.chance.uniform(0.5, 5)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
        with subprocess.Popen(self.folder.command(*TARGET), cwd=self.folder.path, **quiet) as run:
            with contextlib.suppress(subprocess.TimeoutExpired):
                run.wait(seconds)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)
        fuse.unlink(missing_ok=True)
        calls = take_calls(self.folder)
        self.count(calls if between_cells else calls[:-1])

    def count(self, calls):
        for call in calls:
            assert not any(call in kept for kept in self.kept.values()), f"solved twice: {call}"
            self.kept["scratch"].add(call)


def take_calls(folder):
    (path := folder.path / "calls").touch()
    calls = path.read_text().splitlines()
    path.unlink()
    return calls


@pytest.mark.parametrize("seed", range(int(os.environ.get("KENTROPY_HISTORIES", 1))))
def test_any_history_ends_as_a_clean_run_does(seed, new_folder, install):
    project = Project(new_folder(), random.Random(seed))
    folder = project.folder
    project.write()
    install()
    for turn in range(ROUNDS):
        if turn:
            for event in (project.edit, *project.chance.sample([project.remove, project.remove, install], 2)):
                event()
        if project.chance.random() < 0.8:
            project.kill()
        folder.run(*TARGET)
        project.count(take_calls(folder))

        clean = new_folder()
        for name in USERS_FILES:
            (clean.path / name).unlink(missing_ok=True)
            if (folder.path / name).exists():
                shutil.copy(folder.path / name, clean.path)
        clean.run(*TARGET)
        assert folder.results() == clean.results(), project.state
        cells = set(take_calls(clean))
        assert bool(cells) == (project.state["data"] is not None)
        project.kept["results/selections"] = cells
