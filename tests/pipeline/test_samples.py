from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import kentropy as ke
from kentropy.audit.folder import Folder
from kentropy.audit.ledger import Ledger
from kentropy.audit.samples import check_samples
from kentropy.datasets.build import build_sample
from kentropy.datasets.samples import load_sample, load_samples, save_sample
from kentropy.pipeline.batches import Cell
from kentropy.pipeline.cells import solve_cells
from kentropy.tables.objects import load
from kentropy.tables.table import Options

LINE = np.array([0.0, 1, 3, 7, 8, 20])
GAPS = abs(LINE[:, None] - LINE)
FILES = {
    ("table.csv", None): "id,x,kind\n" + "".join(f"r{x},{x},{'ab'[int(x) % 2]}\n" for x in LINE),
    ("table.csv", "gaussian"): "x,y\n" + "".join(f"{x},{x % 3}\n" for x in LINE),
    ("vectors.csv", "cosine"): "x,y\n" + "".join(f"{x + 0.5},{x % 3 - 1}\n" for x in LINE),
    ("texts.txt", "tfidf"): "red fox\nred hen\nblue whale\nblue fox runs\nold hen\nwhale song\n",
    ("molecules.smi", None): "CCO\nnot(smiles\nc1ccccc1\nCC(=O)O\nCCN\nc1ccccc1O\nCCCCCC\n",
    ("graphs.g6", None): "Bw\nBg\nCh\nCl\nC~\nCs\n",
    ("gaps.csv", "distances"): "\n".join(",".join(map(str, row)) for row in GAPS),
    ("alike.csv", "precomputed"): "\n".join(",".join(map(str, row)) for row in np.exp(-GAPS / 4)),
    ("line.csv", "mine.py:alike"): "x\n" + "".join(f"{x}\n" for x in LINE),
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("def alike(x, y):\n    return 1 / (1 + abs(x - y))\n")


def stored(**recipe):
    recipe = {key: value for key, value in recipe.items() if value is not None}
    save_sample(build_sample({"name": "data", **recipe}), "sample.npz")
    return load_sample("sample.npz")


@pytest.mark.parametrize(
    "recipe",
    [
        {"generator": "texts"},
        {"generator": "mixture", "kernel": "summary"},
        {"generator": "mixture", "kernel": "mahalanobis"},
    ],
)
def test_part_of_a_sample_keeps_the_distances_of_the_whole(recipe):
    sample = stored(size=40, **recipe)
    expected = np.exp(-sample.arrays["distances"][:5, :5] / sample.default_scale)
    np.testing.assert_allclose(sample.kernel(sample.objects[:5]), expected, rtol=1e-12)


@pytest.mark.parametrize(("name", "kernel"), FILES)
def test_every_kind_of_object_gives_the_librarys_selection(name, kernel):
    Path(name).write_text(FILES[name, kernel])
    sample, dataset = stored(file=name, kernel=kernel), load(name, kernel)
    (cell,) = solve_cells(sample, [Cell("relative", 1.0, 3, "coreset", 0)])
    kernel = ke.Selection.of(dataset.objects, [0], kernel=dataset.kernel).kernel
    expected = ke.coreset(dataset.objects, 3, kernel=kernel)
    assert list(sample.arrays["rows"][cell["indices"]]) == list(dataset.rows[expected.indices])
    assert cell["divergence"] == pytest.approx(expected.divergence, rel=1e-9)
    if sample.points is None:
        K = np.exp(-sample.arrays["distances"][np.ix_(cell["indices"], cell["indices"])] / cell["scale"])
        assert cell["entropy"] == pytest.approx(-np.log(K @ cell["weights"]) @ cell["weights"], rel=1e-9)


@pytest.mark.parametrize(
    "source",
    [{"bundled": "iris"}, {"bundled": "iris", "kernel": "cosine"}, {"file": "t.txt", "kernel": "tfidf"}],
)
def test_held_out_rows_are_apart_from_the_sample(source):
    Path("t.txt").write_text(FILES["texts.txt", "tfidf"])
    sample = stored(**source, size=4, held_out=2)
    assert len({*sample.arrays["rows"], *sample.arrays["held_out_rows"]}) == 6
    assert sample.kernel(sample.objects, sample.held_out).shape == (4, 2)


def test_a_sample_has_the_same_bytes_each_time_and_follows_its_seed():
    contents = []
    for seed in (0, 0, 1):
        stored(generator="mixture", size=9, dimension=3, seed=seed)
        contents.append(Path("sample.npz").read_bytes())
    assert contents[0] == contents[1] != contents[2]


@pytest.mark.parametrize(
    ("generator", "law"),
    [("gaussian", stats.norm()), ("uniform", stats.uniform()), ("heavy_tails", stats.t(3))],
)
def test_generators_follow_their_laws(generator, law):
    assert stats.kstest(stored(generator=generator, size=2000).points[:, 1], law.cdf).pvalue > 0.01


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ({"file": "gone.csv"}, "gone.csv"),
        ({"file": "t.csv", "columns": ["z"]}, "'z'"),
        ({"file": "t.csv", "size": 9}, "cannot draw 9 rows from the 2"),
        ({"generator": "uniform", "kernel": "tfidf"}, "does not compare rows of numbers"),
    ],
)
def test_bad_data_is_recorded_and_left_out(recipe, cause):
    Path("t.csv").write_text("x,y\n1,5\n2.5,3\n")
    assert cause in stored(**recipe).description["error"]
    assert load_samples(["sample.npz"]) == []


def test_a_file_that_changed_under_its_sample_is_not_used():
    Path("t.txt").write_text(FILES["texts.txt", "tfidf"])
    sample = stored(file="t.txt", kernel="tfidf")
    Path("t.txt").write_text("other words\n" * 6)
    with pytest.raises(ke.InputError, match=r"t\.txt changed"):
        list(solve_cells(sample, [Cell("relative", 1.0, 2, "diverse", 0)]))


def test_sentences_are_embedded_once_and_audited_from_their_vectors(monkeypatch):
    def letters(texts):
        return np.float32([[text.count(letter) for letter in "aeloxr"] for text in texts])

    lines = FILES["texts.txt", "tfidf"].splitlines()
    Path("texts.txt").write_text("\n".join(lines))
    monkeypatch.setattr(
        "kentropy.kernels.texts._model", lambda name: SimpleNamespace(max_seq_length=256, encode=letters)
    )
    recipe = {"name": "it", "file": "texts.txt", "kernel": "sentences", "held_out": 1}
    save_sample(build_sample(recipe), "results/samples/it.npz")
    monkeypatch.delattr("kentropy.kernels.texts._model")

    sample, vectors = load_sample("results/samples/it.npz"), letters(lines)
    np.testing.assert_array_equal(sample.held_out, vectors[sample.arrays["held_out_rows"]])
    expected = ke.coreset(vectors[sample.arrays["rows"]], 2, kernel=ke.Cosine(sample.default_scale))
    assert ke.coreset(sample.objects, 2, kernel=sample.kernel).divergence == expected.divergence
    ledger = Ledger()
    check_samples(Folder("results"), None, ledger)
    assert not ledger.failures and ledger.agreed["distance matrices"] == 1


def test_a_sweep_does_not_call_the_users_function_on_every_pair_again():
    source = "calls = []\ndef apart(x, y):\n    calls.append(1)\n    return abs(x - y) ** 0.5\n"
    values = np.random.default_rng(0).normal(size=150).round(2)
    Path("counting.py").write_text(source)
    Path("line.csv").write_text("x\n" + "\n".join(map(str, values)))
    sample = stored(file="line.csv", kernel="counting.py:apart")
    calls = sample.kernel.function.__globals__["calls"]
    before = len(calls)
    cells = list(solve_cells(sample, [Cell("absolute", scale, 4, "coreset", 0) for scale in (0.5, 1.0)]))
    assert len(calls) == before
    kernel = ke.Distances(abs(values[:, None] - values) ** 0.5, scale=1.0)
    expected = ke.divergence(range(150), cells[1]["indices"], kernel=kernel, y_weights=cells[1]["weights"])
    assert cells[1]["divergence"] == pytest.approx(expected, rel=1e-9)


def test_a_stored_summary_keeps_the_weights_of_its_columns():
    Path("table.csv").write_text(FILES["table.csv", "gaussian"])
    recipe = {"name": "it", "file": "table.csv", "kernel": "summary", "column_weights": {"y": 5}}
    save_sample(build_sample(recipe), "results/samples/it.npz")
    sample = load_sample("results/samples/it.npz")
    dataset = load(
        "table.csv", "summary", scale=sample.kernel.scale, options=Options(column_weights={"y": 5})
    )
    np.testing.assert_allclose(sample.kernel(sample.objects), dataset.kernel(dataset.objects))
    ledger = Ledger()
    check_samples(Folder("results"), None, ledger)
    assert not ledger.failures and ledger.agreed
