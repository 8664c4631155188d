import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist, pdist
from scipy.stats import norm, ttest_rel, wasserstein_distance
from sklearn.kernel_ridge import KernelRidge

from kentropy import Laplace, Precomputed, divergence, entropy
from kentropy.baselines.dpp import sampling as dpp_sampling
from kentropy.baselines.kde import coreset as kde
from kentropy.datasets.build import build_sample
from kentropy.figures.style import house_style
from kentropy.measures import energy_distance, mmd
from kentropy.studies.claims.claim import all_claims
from kentropy.studies.claims.verdicts import judge
from kentropy.studies.comparison import figure as comparison_figures
from kentropy.studies.comparison import runs, summary
from kentropy.studies.comparison.scoring import Data, Scorer
from kentropy.studies.dpp_behaviour import figure as dpp_figure
from kentropy.studies.dpp_behaviour import tables as dpp_behaviour
from kentropy.studies.ordinary_scores import figure as ordinary_figure
from kentropy.studies.ordinary_scores import tables as ordinary_scores
from kentropy.studies.smoothing import figure as smoothing_figure
from kentropy.studies.smoothing import tables as smoothing

SAMPLE = build_sample({"name": "a$b$", "generator": "mixture", "size": 30, "dimension": 1})
ROWS, WEIGHTS = np.array([2, 5, 11, 20, 23]), np.array([0.1, 0.3, 0.2, 0.4, 0.0])


def run_dpp():
    return dpp_behaviour.run(points=50, n=5, scale=0.15, draws=50, repeats=2, seed=0)


@pytest.fixture(scope="module")
def tables():
    return ordinary_scores.run(0.3, 5, 0) | smoothing.run([1.0]) | run_dpp()


def failing(tables):
    verdicts = judge([claim for claim in all_claims() if claim.cells.table in tables], tables)
    return " | ".join(verdicts.claim[verdicts.verdict == "fails"])


def test_the_claims_hold(tables):
    assert failing(tables) == ""


def test_a_wrong_density_or_sampler_fails_its_claims(tables, monkeypatch):
    right = kde.log_bumps
    monkeypatch.setattr(kde, "log_bumps", lambda squares, *rest: right(2 * squares, *rest))
    monkeypatch.setattr(
        dpp_sampling, "sample_projection", lambda v, rng: rng.permutation(v.shape[1])[: len(v)]
    )
    failed = failing(tables | smoothing.run([1.0]) | run_dpp())
    assert "overlap" in failed and "h = 0.2 is" in failed and "spectral sampler" in failed
    assert "tr P" not in failed


@pytest.mark.parametrize("figure", [ordinary_figure, smoothing_figure, dpp_figure])
def test_every_panel_has_something_in_it(tables, figure):
    with house_style():
        drawn = figure.draw(
            **{name: tables[name] for name in figure.draw.__annotations__ if name != "return"}
        )
    assert all(axes.has_data() for axes in drawn.axes)
    assert "".join(axes.get_title("left")[1] for axes in drawn.axes) == "abcdefghi"[: len(drawn.axes)]


def test_scores_match_independent_ones():
    points, held_out, kernel = SAMPLE.points, SAMPLE.held_out, Laplace(0.7)
    atoms, options = points[ROWS], {"kernel": kernel, "y_weights": WEIGHTS}

    def log_likelihood(targets, width):
        return np.log(norm.pdf(targets, atoms.T, width) @ WEIGHTS).mean()

    width = minimize_scalar(lambda h: -log_likelihood(np.delete(points, ROWS, 0), h), bounds=(0.3, 20)).x
    classes = np.unique(SAMPLE.labels[ROWS])
    classifier = KernelRidge(0.1, kernel="laplacian", gamma=1 / SAMPLE.default_scale)
    classifier.fit(atoms, SAMPLE.labels[ROWS, None] == classes, sample_weight=5 * WEIGHTS)
    data = Data(points, SAMPLE.kernel, held_out, points, SAMPLE.labels, SAMPLE.held_out_labels)
    scores = Scorer(data).score(ROWS, WEIGHTS, 0.7)
    assert scores.pop("held_out_log_likelihood") == pytest.approx(log_likelihood(held_out, width), abs=5e-3)
    assert scores == pytest.approx(
        {
            "entropy": entropy(atoms, kernel=kernel),
            "divergence": divergence(points, atoms, **options),
            "held_out_divergence": divergence(held_out, atoms, **options),
            "mmd": mmd(points, atoms, **options),
            "energy_distance": energy_distance(points, atoms, **options),
            "wasserstein": wasserstein_distance(points[:, 0], atoms[:, 0], v_weights=WEIGHTS),
            "closest_pair": pdist(atoms).min(),
            "coverage_radius": cdist(points, atoms).min(axis=1).max(),
            "accuracy": np.mean(
                classes[classifier.predict(held_out).argmax(axis=1)] == SAMPLE.held_out_labels
            ),
        }
    )


def test_measures_that_the_data_cannot_support_are_blank():
    scores = Scorer(Data(np.arange(4), Precomputed(np.eye(4)))).score(np.array([1]), np.ones(1), 1.0)
    assert {name for name, value in scores.items() if not np.isnan(value)} == {
        "entropy",
        "divergence",
        "mmd",
        "coverage_radius",
    }


def grid(sizes=(3,), seeds=(0, 1)):
    place = {"dataset": SAMPLE.name, "method": "random", "grid_scale": 1.0, "scale": 2.0}
    return pd.DataFrame(
        place | {"n": n, "seed": seed, "solver_seed": seed, "indices": list(range(n)), "weights": [1 / n] * n}
        for n in sizes
        for seed in seeds
    )


def test_the_comparison_reuses_stored_rows_and_records_refusals(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import kentropy as ke\ndef never(X, n, *, kernel, seed):\n    raise ke.InputError('not today')\n"
    )
    mine = f"{tmp_path}/mine.py:never"
    table = runs.run([SAMPLE], grid(sizes=(3, 30)), dict.fromkeys(["random", "herding", mine], ""), 100, 100)
    assert set(table.n) == {3}
    assert table.refused[table.method == mine].tolist() == ["not today"] * 2
    scores = table.pivot(index="seed", columns=["method", "weights"], values="divergence")
    stored = divergence(SAMPLE.points, SAMPLE.points[:3], kernel=Laplace(2.0))
    assert scores["random", "own"].tolist() == pytest.approx([stored] * 2)
    assert (scores["herding", "refitted"] < scores["herding", "own"]).all()
    found = summary.run({"comparison": table})
    with house_style():
        headline = comparison_figures.draw(found["comparison_intervals"], found["comparison_summary"])
        curves = comparison_figures.draw_curves(found["comparison_intervals"])
    assert [label.get_text() for label in headline.axes[0].get_yticklabels()] == ["random", "herding"]
    assert curves.axes[0].get_title("left").startswith(r"a\$b\$")
    assert [axes.get_title("left")[:4] for axes in headline.axes] == ["(a) ", "(b) ", "(c) "]
    for row in table.dropna(subset="indices").itertuples():
        atoms, masses = SAMPLE.points[np.array(row.indices.split(), int)], np.array(row.masses.split(), float)
        listed = divergence(
            SAMPLE.points, atoms, kernel=Laplace(2.0), y_weights=masses if row.masses else None
        )
        assert row.divergence == pytest.approx(listed)


def test_a_large_sample_is_cut_and_solved_afresh():
    table = runs.run([SAMPLE], grid(seeds=[0]), {"random": ""}, 12, 100)
    assert set(table.rows) == {12} and table.accuracy.notna().all()
    intervals = summary.run({"comparison": table})["comparison_intervals"]
    assert intervals.low.isna().all() and not intervals.outcome.str.startswith("clear").any()


def test_a_large_sample_of_texts_is_cut_too(tmp_path):
    words = np.random.default_rng(0).choice([f"word{number}" for number in range(20)], (40, 5))
    (tmp_path / "texts.txt").write_text("\n".join(map(" ".join, words)))
    sample = build_sample({"name": SAMPLE.name, "file": str(tmp_path / "texts.txt"), "kernel": "tfidf"})
    table = runs.run([sample], grid(seeds=[0]), {"random": ""}, 12, 100)
    assert set(table.rows) == {12} and table.divergence.notna().all()


def test_no_cells_give_empty_tables():
    table = runs.run([SAMPLE], pd.DataFrame(), {}, 100, 100)
    assert all(each.empty for each in summary.run({"comparison": table}).values())


def test_paired_differences_and_the_count_of_losses():
    ours = np.array([1.0, 2.0, 3.0, 4.0])
    values = {
        "coreset": ours,
        "better": ours - [0.1, 0.11, 0.09, 0.1],
        "noisy": ours + np.array([1.0, -0.9, 0.5, -0.2]),
        "same": ours,
    }
    table = pd.DataFrame(
        {"dataset": "d", "grid_scale": 1, "n": 2, "seed": seed, "method": method, "weights": "own"}
        | {"divergence": value, "accuracy": value}
        for method, series in values.items()
        for seed, value in enumerate(series)
    ).reindex(columns=runs.COLUMNS)
    found = summary.run({"comparison": table})
    intervals = found["comparison_intervals"].set_index(["measure", "method"])
    assert intervals.outcome["divergence"].tolist()[1:] == ["clear loss", "win", "tie"]
    assert intervals.outcome["accuracy"].tolist()[1:] == ["clear win", "loss", "tie"]
    expected = ttest_rel(values["noisy"], ours).confidence_interval()
    assert intervals.loc[("divergence", "noisy"), ["lead_low", "lead_high"]].tolist() == pytest.approx(
        expected, 1e-5
    )
    assert found["comparison_losses"].lost_to.tolist() == ["better (1)", "noisy (1)"]
    assert found["comparison_summary"].losses.tolist() == [1, 0, 0, 0, 1, 0]
