"""Whole runs on a data set in shards: their tables, reruns, faults and archives."""

import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

from kentropy.audit.run import audit
from kentropy.store.provenance import file_sha256

STREAMED = "C_K over every row of the shards"
LABEL = "Zqxj"
RUN = ("sweep", "--cores", "1")


def kentropy(folder, *arguments):
    command = [sys.executable, "-m", "kentropy", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def solved(new_folder):
    """Read only."""
    folder = new_folder()
    (folder.path / "shards").mkdir()
    for at in (1, 2, 10):
        chance = np.random.default_rng(at)
        cells = {"x": chance.normal(at, 1, 60 + at), "kind": chance.choice([LABEL, "b", "c"], 60 + at)}
        pd.DataFrame(cells).to_parquet(folder.path / f"shards/part-{at}.parquet")
    grid = {"methods": ["coreset", "random"], "scales": [1], "sizes": [4], "seeds": [0]}
    folder.configure([{"name": "big", "files": "shards/", "kernel": "summary"}], grid)
    folder.said = folder.run(*RUN)
    return folder


@pytest.fixture
def copy(solved, tmp_path):
    return type(solved)(shutil.copytree(solved.path, tmp_path / "copy"))


def test_the_tables_name_each_shard_and_each_picks_file_and_row(solved, monkeypatch):
    monkeypatch.chdir(solved.path)
    shards, picks = (pd.read_csv(f"results/tables/{name}.csv") for name in ("shards", "sharded_rows"))
    assert shards.file.tolist() == [f"part-{at}.parquet" for at in (1, 2, 10)]
    assert shards.rows.tolist() == [61, 62, 70]
    assert shards.sha256.tolist() == [file_sha256(f"shards/{name}") for name in shards.file]
    parts = {name: pd.read_parquet(f"shards/{name}").x for name in shards.file}
    own = [parts[name][row] for name, row in zip(picks.file, picks.file_row, strict=True)]
    assert own == pd.concat(parts.values()).iloc[picks.row].tolist() and len(own) == 4
    assert len(np.load("results/sharded/big.npz")["vectors"]) == 4
    assert "passed over by random" in solved.said and "big (193 rows in 3 shards)" in solved.said
    ledger = audit("results")
    assert not ledger.failures and ledger.agreed[STREAMED] == 1 and ledger.agreed["table cells"] > 50


def test_the_paths_that_another_folders_results_name_are_not_followed(solved):
    ledger = audit(solved.path / "results")
    assert not ledger.failures and not ledger.agreed["hashes of shards"]
    assert audit(solved.path / "results", data=solved.path / "shards").agreed[STREAMED] == 1


def test_shards_count_by_content_and_a_damaged_one_leaves_no_old_result(copy):
    assert copy.pending("sweep") == set()
    shard = copy.path / "shards/part-2.parquet"
    whole = shard.read_bytes()
    shard.write_bytes(whole[:-4] + b"oops")
    assert "Data set big was left out: cannot read shards/part-2.parquet" in copy.run(*RUN, status=1)
    assert pd.read_csv(copy.path / "results/tables/sharded_rows.csv").empty
    assert not audit(copy.path / "results").failures
    assert "open_shards" in copy.pending("sweep")


def test_a_new_shard_outdates_the_results(copy):
    shutil.copy(copy.path / "shards/part-1.parquet", copy.path / "shards/part-11.parquet")
    copy.run("request_manifest")
    assert set(copy.results()) == {"results/manifest.json"}


def test_an_archive_with_the_shards_is_audited_in_full(solved, tmp_path):
    kentropy(solved.path, "archive", "-o", tmp_path / "run.zip")
    ledger = audit(tmp_path / "run.zip")
    assert not ledger.failures and ledger.agreed[STREAMED] == 1


def test_an_archive_without_the_shards_holds_no_row_and_is_reproduced_from_them(solved, tmp_path):
    kentropy(solved.path, "archive", "--without-data", "-o", archive := tmp_path / "public.zip")
    with zipfile.ZipFile(archive) as zipped:
        everything = b"".join(map(zipped.read, zipped.namelist())).lower()
        assert list(np.load(zipped.open("results/sharded/big.npz"))) == ["description", "rows"]
        assert "results/tables/sharded_rows.csv" in zipped.namelist()
    spellings = [LABEL.lower().encode(encoding) for encoding in ("utf-8", "utf-32-le")]
    assert spellings[1] in solved.results()["results/sharded/big.npz"]
    assert not any(spelling in everything for spelling in spellings)
    ledger = audit(archive, data=solved.path)
    assert not ledger.failures and ledger.agreed["hashes of shards"] == 3
    said = kentropy(tmp_path, "reproduce", archive, "-d", "again", "--data", solved.path, "--cores", "1")
    assert STREAMED in said and "Passed" in said
    assert (tmp_path / "again/shards/part-1.parquet").is_symlink()
