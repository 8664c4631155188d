"""The audit of a data set in shards, with and without them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from shard_steps import run_steps

from kentropy.audit import shard_files, sharded
from kentropy.audit.folder import Folder
from kentropy.audit.ledger import Ledger
from kentropy.audit.sharded import check_sharded
from kentropy.store.provenance import file_sha256

ALONE, STREAMED = "H_K of picks from shards", "C_K over every row of the shards"
SELECTIONS, PICKS = Path("results/sharded/big.jsonl"), Path("results/sharded/big.npz")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "shards").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(shard_files, "_BLOCK_CELLS", 150)


def write_shards(form, change=lambda table: table):
    for at in range(3):
        chance = np.random.default_rng(at)
        numbers = chance.normal(at, 1, (70, 3)).astype(np.float32)
        table = pd.DataFrame(
            {"x": numbers[:, 0], "y": 40 * numbers[:, 1], "kind": chance.choice([*"ABc"], 70)}
        )
        path, table = f"shards/{at}.{form.split('-')[-1]}", change(table)
        if form.endswith("npy"):
            bits = chance.random((70, 64)) < 0.2
            np.save(path, {"npy": numbers, "bits-npy": bits, "packed-npy": np.packbits(bits, axis=1)}[form])
        elif form == "lists-parquet":
            pd.DataFrame({"embedding": list(numbers)}).to_parquet(path)
        elif form == "parquet":
            table.to_parquet(path)
        else:
            table.to_csv(path, index=False, sep="\t" if form == "tsv" else ",")


def audited(home=Path(), data=None):
    ledger = Ledger()
    check_sharded(Folder("results"), None, 1.0, ledger, home, data)
    return ledger


def said(findings):
    return "\n".join(map(str, findings))


def edit(change):
    lines = [json.loads(line) for line in SELECTIONS.read_bytes().splitlines()]
    change(*lines)
    SELECTIONS.write_text("".join(json.dumps(line) + "\n" for line in lines))


@pytest.mark.parametrize(
    ("form", "entry"),
    [
        ("npy", {"kernel": "summary"}),
        ("npy", {"kernel": "gaussian", "standardise": True}),
        ("npy", {"kernel": "cosine"}),
        ("bits-npy", {"kernel": "tanimoto"}),
        ("parquet", {"kernel": "mahalanobis"}),
        ("parquet", {"kernel": "summary", "column_weights": {"x": 3.0}}),
        ("lists-parquet", {"kernel": "cosine"}),
        ("csv", {}),
        ("csv.gz", {"kernel": "manhattan", "columns": ["y"]}),
        ("tsv", {"kernel": "matern"}),
    ],
)
def test_every_score_is_recomputed_from_plain_shards(form, entry):
    write_shards(form)
    run_steps(**entry)
    ledger = audited()
    assert not ledger.failures
    assert (ledger.agreed[ALONE], ledger.agreed[STREAMED]) == (2, 2), said(ledger.not_checked())
    assert ledger.agreed["hashes of shards"] == ledger.agreed["shards with their rows and picks"] == 3


@pytest.mark.parametrize(
    ("form", "entry", "change"),
    [
        ("packed-npy", {"kernel": "tanimoto:packed"}, lambda table: table),
        ("csv", {}, lambda table: table.assign(x=table.x.mask(table.index == 4))),
        ("csv", {}, lambda table: table.assign(y=[f"${value:,.2f}" for value in 100 * table.y.abs()])),
    ],
)
def test_other_shards_are_hashed_and_the_rest_is_listed(form, entry, change):
    write_shards(form, change)
    run_steps(**entry)
    ledger = audited()
    assert not ledger.failures and "and C_K" in said(ledger.not_checked())
    assert [ledger.agreed[kind] for kind in (ALONE, "hashes of shards", STREAMED)] == [2, 3, 0]


def test_shards_that_are_elsewhere_are_listed_until_their_folder_is_given(monkeypatch):
    write_shards("npy")
    run_steps()
    Path("shards").rename("moved")
    ledger = audited()
    assert not ledger.failures and "0.npy and 2 more: its hash" in said(ledger.not_checked())
    assert (ledger.agreed[ALONE], ledger.agreed[STREAMED]) == (2, 0)
    assert audited(None, Path("moved")).agreed[STREAMED] == 2
    monkeypatch.setattr(sharded, "_STREAM_WORK", 1000)
    assert "C_K: too large" in said(audited(None, Path("moved")).not_checked())
    np.save("moved/1.npy", np.load("moved/1.npy") + 1)
    assert "1.npy: has changed" in said(audited(None, Path("moved")).failures)


def _move_a_row(header, *cells):
    header["shards"][0]["rows"] += 1
    header["shards"][1]["rows"] -= 1


@pytest.mark.parametrize(
    ("change", "finding", "needs_shards"),
    [
        (lambda _, cell, __: cell.update(entropy=cell["entropy"] * 1.00001), "entropy is", False),
        (lambda _, cell, __: cell["weights"].reverse(), "entropy is", False),
        (lambda _, cell, __: cell["weights"].__setitem__(0, 0.9), "off the simplex", False),
        (lambda header, *_: header["shards"].pop(), "its shards have 140 rows", False),
        (
            lambda _, cell, __: cell.update(cross_entropy=cell["cross_entropy"] * 1.00001),
            "cross_entropy is",
            True,
        ),
        (_move_a_row, "it has 70 rows, but the run recorded 71", True),
    ],
)
def test_a_changed_number_is_found(change, finding, needs_shards):
    write_shards("npy")
    run_steps()
    edit(change)
    assert finding in said(audited().failures)
    assert (finding in said(audited(None).failures)) != needs_shards


def test_picks_that_are_not_the_shards_rows_are_found():
    write_shards("parquet")
    run_steps()
    with np.load(PICKS) as stored:
        arrays = dict(stored)
    # Moving them all alike leaves H_K as it was.
    np.savez(PICKS, **arrays | {"vectors": arrays["vectors"] + 1e-4})
    edit(lambda header, *_: header.update(picks_sha256=file_sha256(PICKS)))
    assert not audited(None).failures
    assert "is not the stored pick" in said(audited().failures)
