"""A damaged or mismatched shard is named, and before the second pass."""

import numpy as np
import pandas as pd
import pytest

import kentropy as ke
from kentropy.shards import listing
from kentropy.shards.listing import list_files


@pytest.fixture(params=["whole", "in pieces"], autouse=True)
def either_way(request, in_pieces, monkeypatch):
    monkeypatch.setattr("kentropy.api.pooling.Pooling.run", lambda _: pytest.fail("the long work started"))
    if request.param == "whole":
        in_pieces()


@pytest.mark.parametrize("suffix", [".parquet", ".npy", ".csv", ".csv.gz"])
@pytest.mark.parametrize("share", [0, 0.6])
def test_a_shard_that_was_cut_short(shard, points, frame, suffix, share):
    folder = shard(points if suffix == ".npy" else frame, suffix)
    content = (path := folder / f"part-12{suffix}").read_bytes()
    end = int(share * len(content))
    path.write_bytes(content[: content.find(b"\n", end) + 12 if end else 0])
    with pytest.raises(ke.InputError, match=f"cannot read .*part-12{suffix}"):
        ke.coreset(folder, 5)


@pytest.mark.parametrize("suffix", [".parquet", ".csv"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda part: part.drop(columns="b"), "part-11.* has no column 'b'"),
        (lambda part: part.assign(e=1.5), "no column 'e', which .*part-11"),
        (lambda part: part.assign(b="high"), "'b' holds measurements in .* but text in .*part-11"),
        (lambda part: part.assign(b=part.b.mask(part.index == 500, np.inf)), "'b', row 500 of .*part-11"),
        (lambda part: part.assign(b=part.b.astype(str).mask(part.index == 500, "x")), "row 500 of .*part-11"),
    ],
)
def test_a_shard_that_is_unlike_the_rest(shard, frame, suffix, change, message):
    folder = shard(frame, suffix)
    part = change(frame[6000:6600].reset_index(drop=True))
    (part.to_csv if suffix == ".csv" else part.to_parquet)(folder / f"part-11{suffix}", index=False)
    with pytest.raises(ke.InputError, match=message):
        ke.diverse(folder, 5)


def test_arrays_and_embeddings_of_another_width(shard, points):
    np.save((folder := shard(points, ".npy")) / "part-11.npy", points[:50, :3])
    with pytest.raises(ke.InputError, match=r"part-11\.npy has no column 'x3'"):
        ke.diverse(folder, 5)
    folder = shard(pd.DataFrame({"vector": list(points)}), ".parquet", "vectors")
    pd.DataFrame({"vector": list(points[:50, :3])}).to_parquet(folder / "part-11.parquet")
    with pytest.raises(ke.InputError, match=r"lists of 3 numbers in .*part-11"):
        ke.diverse(folder, 5, kernel="cosine")


def test_a_code_for_missing_values_is_seen_in_the_whole(shard, frame):
    with pytest.raises(ke.InputError, match="-9999 in column 'b'"):
        ke.diverse(shard(frame.assign(b=frame.b.mask(frame.index == 4000, -9999)), ".parquet"), 5)


def test_listing(shard, points, tmp_path):
    folder = shard(points, ".npy")
    (folder / ".part-1.npy").touch()
    assert [path.stem for path in list_files([folder])] == [f"part-{number}" for number in range(7, 13)]
    for names, message in [
        ([folder, folder / "part-7.npy"], "given twice"),
        ([folder, tmp_path / "absent.npy"], r"absent\.npy: no such file"),
    ]:
        with pytest.raises(ke.InputError, match=message):
            ke.diverse(names, 3)
    with pytest.raises(ke.InputError, match=r"one (entry|number) for each"):
        ke.coreset(folder, 3, sample_weight=np.ones(12_001))
    (folder / "labels.csv").touch()
    with pytest.raises(ke.InputError, match="two formats"):
        ke.diverse(folder, 3)


def test_a_job_that_needs_every_row_is_refused_beyond_memory(shard, points, monkeypatch):
    monkeypatch.setattr(listing, "_LEAST_BYTES_A_CELL", 10**9)
    with pytest.raises(ke.InputError, match="needs all 12,000 or so rows in memory"):
        ke.diverse(shard(points, ".npy"), min_distance=1.0)
