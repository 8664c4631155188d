"""Selections from files and memory maps, beside those from the same rows in memory."""

import tracemalloc

import numba
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist

import kentropy as ke

pytestmark = pytest.mark.usefixtures("in_pieces")


def errors(points, selection):
    """In the means, squares and distribution functions of the columns, relative to as many random rows'."""
    quantiles = np.quantile(points, np.arange(1, 40) / 40, axis=0)
    values = np.hstack([points, points**2, *(points <= level for level in quantiles)])
    misses = (selection.weights @ values[selection.indices] - values.mean(axis=0)) / values.std(axis=0)
    return np.sqrt(np.mean(misses**2) * len(selection.indices))


def test_a_summary_is_as_good_as_in_memory(shard, points):
    folder = shard(points, ".npy")
    pieces, memory = (
        np.mean([errors(points, ke.coreset(X, 30, seed=s)) for s in range(8)]) for X in (folder, points)
    )
    assert pieces < 1.1 * memory < 0.5


def test_diverse_rows_are_as_far_apart_and_a_lone_far_row_is_found(shard, points):
    points = points.copy()
    points[5000] += 40
    found = ke.diverse(shard(points, ".npy"), 20)
    assert 5000 in found.indices and not found.exhaustive
    assert found.closest_pair == pytest.approx(pdist(points[found.indices]).min())
    assert found.closest_pair > 0.97 * ke.diverse(points, 20).closest_pair


def test_scores_are_those_of_all_the_rows(shard, points):
    kernel = ke.Laplace(8.0)
    found = ke.coreset(shard(points, ".npy"), 12, kernel=kernel)
    exact = ke.Selection.of(points, found.indices, found.weights, kernel)
    for score in "entropy", "cross_entropy", "coverage_radius", "divergence":
        assert getattr(found, score) == pytest.approx(getattr(exact, score), rel=1e-8)
    value, error = found.divergence_estimate()
    assert abs(value - exact.divergence) < 4 * error < 0.3 * exact.divergence
    distances = cdist(points, points[found.indices])
    assert found.assign().pick.tolist() == found.indices[distances.argmin(axis=1)].tolist()
    assert len(found.rest) == len(points) - 12


def test_any_subset_is_scored(shard, points):
    folder, rows = shard(points, ".npy"), [11_000, 3, 3, 6000]
    given, exact = (ke.Selection.of(X, rows, [1, 2, 3, 4], ke.Laplace(3.0)) for X in (folder, points))
    assert given.cross_entropy == pytest.approx(exact.cross_entropy) and given.entropy == exact.entropy
    value, error = ke.entropy_estimate(folder, kernel=ke.Laplace(3.0))
    assert abs(value - ke.entropy(folder, kernel=ke.Laplace(3.0))) < 4 * error < 0.01
    assert ke.entropy_estimate(points[:50]) == (ke.entropy(points[:50]), 0.0)


@pytest.mark.parametrize("large", [False, True])
def test_each_pick_has_its_file_and_row(shard, frame, in_pieces, large):
    folder = shard(frame, ".parquet")
    large or in_pieces()
    found = ke.diverse(folder, 6)
    assert {7777, 9000} & set(found.indices)
    assert [pd.read_parquet(file)["count"][row] for file, row in found.origins] == found.indices.tolist()
    assert ke.entropy(frame.iloc[found.indices], kernel=found.kernel) == pytest.approx(found.entropy)
    narrow = ke.diverse(ke.Files(sorted(map(str, folder.glob("*.parquet"))), columns=["a"]), 2)
    assert sorted(pd.read_parquet(file)["a"][row] for file, row in narrow.origins) == [
        frame.a.min(),
        frame.a.max(),
    ]


def test_small_files_give_the_rows_that_the_frame_gives(shard, frame, in_pieces):
    in_pieces()
    frame = frame[::6].drop(columns="count").assign(mass=lambda frame: frame.b.round())
    found = ke.coreset(shard(frame, ".csv"), 10, groups="site", sample_weight="mass")
    expected = ke.coreset(frame.drop(columns="mass"), 10, groups=frame.site, sample_weight=frame.mass)
    assert found.indices.tolist() == expected.indices.tolist()


@pytest.mark.parametrize("job", [ke.diverse, ke.coreset])
def test_kept_rows_and_quotas(shard, frame, job):
    quotas = {"North": 2, "south": 5, "island": 1}
    found = job(shard(frame, ".parquet"), 8, groups="site", quotas=quotas, keep=[10, 11_999])
    assert frame.site[found.indices].value_counts().to_dict() == {"north": 2, "south": 5, "island": 1}
    assert {10, 11_999} <= set(found.indices)


def test_quality_unlike_weights_and_purposes(shard, points):
    folder, random = shard(points, ".npy"), np.random.default_rng(3)
    quality = random.random(len(points))
    values = [
        (chosen := ke.diverse(X, 10, quality=quality, kernel=ke.Laplace(2.0))).entropy
        + quality[chosen.indices].mean()
        for X in (folder, points)
    ]
    assert values[0] > values[1] - 0.01
    owned = points[::60] + 0.01
    gaps = [cdist(points[ke.diverse(X, 10, unlike=owned).indices], owned).min() for X in (folder, points)]
    assert gaps[0] > 0.97 * gaps[1]
    weights = (points[:, 2] > 0) * random.exponential(size=len(points))
    weighted = ke.coreset(folder, 30, sample_weight=weights)
    assert weights[weighted.indices].all()
    np.testing.assert_allclose(
        weighted.weights @ points[weighted.indices], np.average(points, 0, weights), atol=0.03
    )
    assert ke.coreset(folder, 50, equal_weights=True).weights.tolist() == [1 / 50] * 50
    costs = [ke.coreset(X, 10, purpose="prototypes").assign().distance.mean() for X in (folder, points)]
    assert costs[0] < 1.03 * costs[1]


@pytest.mark.parametrize("kernel", ["gaussian", "manhattan", "mahalanobis", "matern", "cosine"])
def test_every_kernel_on_rows(shard, points, kernel):
    folder = shard(points[::2], ".npy")
    found = ke.coreset(folder, 16, kernel=kernel, method="fast")
    chosen = ke.Selection.of(points[::2], found.indices, found.weights, found.kernel)
    assert (
        chosen.divergence
        < ke.Selection.of(points[::2], np.arange(16) * 375, kernel=found.kernel).divergence / 3
    )
    pairs = [ke.diverse(X, 8, kernel=kernel).closest_pair for X in (folder, points[::2])]
    assert pairs[0] > 0.9 * pairs[1]


def test_embeddings_in_a_column_of_lists(shard, points):
    frame = pd.DataFrame({"title": [f"text {row}" for row in range(len(points))], "vector": list(points)})
    found = ke.diverse(shard(frame, ".parquet"), 8, kernel="cosine")
    directions = points[found.indices] / np.linalg.norm(points[found.indices], axis=1, keepdims=True)
    assert found.closest_pair == pytest.approx(pdist(directions).min())


def test_molecules_that_cannot_be_parsed_keep_their_numbers(shard):
    pytest.importorskip("rdkit")
    smiles = ["C" * (1 + row % 9) + ["O", "N", "(", "Cl"][row % 4] for row in range(1500)]
    smiles[1000] = "c1ccc2ccccc2c1"
    folder = shard(pd.DataFrame({"smiles": smiles}), ".csv")
    found = ke.diverse(folder, 4, kernel="tanimoto")
    assert 1000 in found.indices and (found.indices % 4 != 2).all()
    assert (ke.coreset(folder, 4, kernel="tanimoto").assign().pick[2::4] == -1).all()


@pytest.mark.parametrize("job", [ke.diverse, ke.coreset])
def test_the_same_bytes_on_any_number_of_threads(shard, frame, job):
    folder, threads = shard(frame, ".parquet"), numba.get_num_threads()
    both = job(folder, 15)
    numba.set_num_threads(1)
    try:
        one = job(folder, 15)
    finally:
        numba.set_num_threads(threads)
    assert (one.indices.tobytes(), one.weights.tobytes()) == (both.indices.tobytes(), both.weights.tobytes())


@pytest.mark.parametrize("job", [ke.diverse, ke.coreset])
def test_memory_does_not_grow_with_the_rows(tmp_path, job, monkeypatch):
    monkeypatch.setattr("kentropy.shards.source.PIECE_CELLS", 40_000)
    peaks = []
    for rows in 100_000, 100_000, 1_000_000:
        np.save(path := tmp_path / f"{len(peaks)}.npy", np.random.default_rng(0).normal(size=(rows, 4)))
        tracemalloc.start()
        job(np.load(path, mmap_mode="r"), 10, method="fast")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1] + 1e6


def test_a_memory_map_is_checked_and_left_as_it_is(tmp_path, points):
    np.save(path := tmp_path / "points.npy", points)
    private = np.load(path, mmap_mode="c")
    private[77] = 99.0
    found = ke.diverse(private, 5)
    assert 77 in found.indices and private[77, 0] == 99
    private[9000, 1] = np.nan
    with pytest.raises(ke.InputError, match="changed"):
        found.coverage_radius  # noqa: B018
    with pytest.raises(ke.InputError, match=r"X\[9000, 1\] is nan"):
        ke.coreset(private, 5)


def test_few_distinct_rows(shard):
    points = np.zeros((5000, 2))
    points[4321], points[:1000] = 1.0, -1.0
    folder = shard(points, ".npy")
    assert sorted(ke.coreset(folder, 10).weights) == pytest.approx([1 / 5000, 0.2, 0.8 - 1 / 5000], rel=1e-6)
    assert len(set(ke.diverse(folder, 10).indices)) == 10


def test_paths_are_objects_to_a_kernel_of_ones_own():
    names = ["a.csv", "bb.csv", "cccccc.csv"]
    found = ke.diverse(names, 2, kernel=lambda a, b: np.exp(-abs(len(a) - len(b))))
    assert found.indices.tolist() == [0, 2]


def test_bits_are_selected_from_pieces_and_an_sd_file_whole(shard, tmp_path):
    random = np.random.default_rng(0)
    bits = (random.random((8, 256)) < 0.1)[random.integers(8, size=9000)] ^ (
        random.random((9000, 256)) < 0.01
    )
    found = ke.diverse(shard(bits, ".npy"), 8, kernel="tanimoto")
    assert pdist(bits[found.indices], "jaccard").min() == pytest.approx(found.closest_pair**2)
    assert found.closest_pair > 0.97 * ke.diverse(bits, 8, kernel="tanimoto").closest_pair
    chemistry = pytest.importorskip("rdkit.Chem")
    with chemistry.SDWriter(str(tmp_path / "three.sdf")) as writer:
        for smiles in "CCCO", "CCCCO", "c1ccccc1":
            writer.write(chemistry.MolFromSmiles(smiles))
    assert 2 in ke.diverse(tmp_path / "three.sdf", 2).indices
