"""The jobs of a data set in shards give what the commands give, however the shards are shared out."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from shard_steps import GRID, run_steps

import kentropy as ke
from kentropy.cli.main import main
from kentropy.datasets.recipes import index_datasets
from kentropy.datasets.shard_files import shard_files
from kentropy.pipeline.sharded import hashes
from kentropy.pipeline.sharded.sweep import ShardedSweep
from kentropy.runtime.stamps import stamp
from kentropy.shards import listing
from kentropy.store.outside import without_absolute_paths


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "home/shards").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "home")


def write_shards(*sizes, first=0):
    """No two are alike."""
    parts = [np.random.default_rng(at).normal(at, 1, (size, 2)) for at, size in enumerate(sizes, first)]
    for at, part in enumerate(parts, first):
        np.save(f"shards/part-{at}.npy", part)
    return np.vstack(parts)


def stored():
    return {path.name: path.read_bytes() for path in Path("results/sharded").iterdir()}


def test_the_rows_and_weights_are_those_of_the_commands(monkeypatch, capsys):
    write_shards(60_000, 1, 45_000, 35_000)
    cells = run_steps({"seeds": [3], "sizes": [7]}, kernel="gaussian").cells
    monkeypatch.setattr(listing, "MOST_CELLS", 1000)
    assert [cell["method"] for cell in cells] == ["coreset", "diverse"]
    for cell in cells:
        capsys.readouterr()
        options = [
            "-n",
            "7",
            "--kernel",
            "gaussian",
            "--scale",
            repr(cell["scale"]),
            "--seed",
            "3",
            "--quiet",
        ]
        assert main([cell["method"], "shards", *options]) == 0
        written = csv.DictReader(capsys.readouterr().out.splitlines())
        chosen = dict(zip(cell["indices"], cell["weights"], strict=True))
        assert {int(row["row"]): float(row["weight"]) for row in written} == chosen


def test_the_scores_are_those_of_the_rows_in_memory():
    X = write_shards(120, 0, 80)
    methods = ["diverse", "coreset", {"label": "Even", "use": "coreset", "options": {"equal_weights": True}}]
    cells = run_steps({"methods": methods, "scales": [0.5, 2.0]}).cells
    assert len(cells) == 6
    for cell in cells:
        whole = ke.Selection.of(X, cell["indices"], cell["weights"], ke.Laplace(cell["scale"]))
        assert [cell[key] for key in ("entropy", "cross_entropy", "divergence_estimate")] == pytest.approx(
            [whole.entropy, whole.cross_entropy, whole.divergence], rel=1e-9
        )
        assert (np.ptp(cell["weights"]) == 0) == (cell["method"] != "coreset")


def test_cells_that_cannot_be_solved_are_refused_alone():
    write_shards(4, 4)
    methods = ["diverse", {"label": "Exact", "use": "diverse", "options": {"method": "exact"}}]
    cells = run_steps({"methods": methods, "sizes": [3, 9]}).cells
    assert [(cell["method"], cell["n"]) for cell in cells if "refused" not in cell] == [("diverse", 3)]


def test_grouping_and_history_leave_no_trace(capsys):
    write_shards(90, 70, 50)
    run_steps({"sizes": [4]})
    capsys.readouterr()
    run_steps({"sizes": [4, 6]})
    assert "making its survey" not in capsys.readouterr().out
    np.save("shards/part-1.npy", np.load("shards/part-1.npy") * 2)
    write_shards(30, first=3)
    run_steps({"sizes": [4, 6]})
    surveyed = [
        line.split(":")[0] for line in capsys.readouterr().out.splitlines() if "making its survey" in line
    ]
    assert surveyed == ["shards/part-1.npy", "shards/part-3.npy"]
    after_changes = stored()
    shutil.rmtree("scratch")
    run_steps({"sizes": [4, 6], "batch_seconds": 1e-9})
    assert stored() == after_changes


def test_a_kept_hash_is_not_used_for_a_file_rewritten_with_its_old_date(monkeypatch):
    monkeypatch.setattr(hashes, "_SETTLED_NANOSECONDS", -1e12)
    write_shards(50)
    path = Path("shards/part-0.npy")
    shutil.copy2(path, "old.npy")
    before = hashes.shard_sha256("big", path, stamp(path))
    assert hashes.hash_path("big", path, stamp(path)).read_text() == before
    np.save(path, -np.load(path))
    shutil.copystat("old.npy", path)
    assert hashes.shard_sha256("big", path, stamp(path)) != before


def test_small_shards_share_jobs_whose_needs_do_not_grow_with_the_data():
    def planned(count):
        for at in range(count):
            with Path(f"shards/{at}.csv").open("wb") as stream:
                stream.truncate(1 << 20)
        sweep = ShardedSweep({"name": "big", "files": "shards"}, GRID)
        job = {"group": next(iter(sweep.groups)), "cells": sweep.cells_hash}
        return (
            [tuple(map(int, group.split("-"))) for group in sweep.groups],
            sweep.memory_mb(),
            sweep.minutes(job),
        )

    (_, *few_need), (groups, *many_need) = planned(400), planned(2000)
    assert few_need == many_need and len(groups) < 10
    assert [at for first, last in groups for at in range(first, last + 1)] == [*range(2000)]


def test_files_are_a_folder_a_pattern_or_a_list(tmp_path):
    for name in (
        "shards/10.csv",
        "shards/9.csv",
        "results/tables/own.csv",
        "../far/a/1.csv",
        "../far/b/1.csv",
    ):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()

    def names(files):
        return [path.as_posix() for path in shard_files(without_absolute_paths({"files": files}))]

    assert names("shards/") == names("**/*.csv") == ["shards/9.csv", "shards/10.csv"]
    assert names(["shards/10.csv", "shards/9*"]) == ["shards/10.csv", "shards/9.csv"]
    assert [name[-7:] for name in names(f"{tmp_path}/far/*/1.csv")] == ["a/1.csv", "b/1.csv"]
    for files, cause in {"gone/*.csv": "no file or folder matches gone", ".": "holds the results"}.items():
        with pytest.raises(ke.InputError, match=cause):
            names(files)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [({"size": 5}, "'size' does not apply"), ({"kernel": "tfidf"}, "tfidf"), ({"file": "a"}, "exactly one")],
)
def test_a_config_that_cannot_apply_is_refused(keys, cause):
    with pytest.raises(ke.InputError, match=cause):
        index_datasets([{"name": "big", "files": "shards"} | keys])
