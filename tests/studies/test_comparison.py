import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist, pdist
from scipy.stats import false_discovery_control, gmean, norm, ttest_rel, wasserstein_distance
from sklearn.kernel_ridge import KernelRidge

import kentropy as ke
from kentropy.audit.run import audit
from kentropy.datasets import recipes
from kentropy.datasets.build import build_sample
from kentropy.datasets.samples import save_sample
from kentropy.figures.style import house_style
from kentropy.measures import energy_distance, mmd, quantisation_error
from kentropy.methods import expand_methods
from kentropy.scoring.probes import Probes
from kentropy.store.tables import read_tables, write_table
from kentropy.studies.comparison import figure, runs, summary
from kentropy.studies.comparison.inference import Pairs, tuned
from kentropy.studies.comparison.measures import MEASURES
from kentropy.studies.comparison.scoring import Scorer, Split

ROWS, WEIGHTS = np.array([2, 5, 11, 20, 23]), np.array([0.1, 0.3, 0.2, 0.4, 0.0])
MINE = """
import kentropy as ke
def never(X, n, *, kernel, seed):
    raise ke.InputError("not today")
def first(X, n, *, kernel, seed):
    return range(n)
def error(sample, selection):
    return abs(selection.weights @ sample.points[selection.indices, 0] - sample.held_out[:, 0].mean())
def wordy(sample, selection):
    return "small"
"""


@pytest.fixture(autouse=True)
def in_a_users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)


def samples_of(**entry):
    return [build_sample(recipe) for recipe in recipes.expand({"name": "it"} | entry)]


def compare(samples, methods, sizes=(3,), seeds=(0,), max_rows=100, **options):
    """The grid holds one method, whose stored rows are the first N."""
    grid = pd.DataFrame(
        {
            "dataset": sample.name,
            "method": "stored",
            "grid_scale": scale,
            "scale": scale * sample.default_scale,
        }
        | {"n": n, "seed": seed, "solver_seed": seed + 9 * at, "indices": [*range(n)], "weights": [1 / n] * n}
        for at, sample in enumerate(samples)
        for scale in (0.25, 4)
        for n in sizes
        for seed in seeds
    )
    return runs.run(samples, grid, expand_methods(methods), max_rows, 100, **options)


def summarised(table):
    write_table(table, "results/tables/comparison.csv")
    return summary.run(read_tables(["results/tables/comparison.csv"]))


def made_up(values, measure="mmd", **columns):
    """`values` has each method's score in each draw."""
    place = {
        "family": "f",
        "axes": "",
        "n": 2,
        "seed": 0,
        "weights": "own",
        "grid_scale": np.nan,
        "masses": "",
    }
    return pd.DataFrame(
        place
        | {
            "dataset": draw,
            "draw": draw,
            "method": method,
            "indices": "0 1",
            "reference": np.nan,
            measure: value,
        }
        | columns
        for method, series in values.items()
        for draw, value in enumerate(series)
    )


def test_scores_match_independent_ones():
    (sample,) = samples_of(generator="mixture", size=30, dimension=1)
    points, held_out, kernel = sample.points, sample.held_out, ke.Laplace(0.7)
    atoms, options = points[ROWS], {"kernel": kernel, "y_weights": WEIGHTS}

    def log_likelihood(targets, width):
        return np.log(norm.pdf(targets, atoms.T, width) @ WEIGHTS).mean()

    width = minimize_scalar(lambda h: -log_likelihood(np.delete(points, ROWS, 0), h), bounds=(0.3, 20)).x
    classes = np.unique(sample.labels[ROWS])
    classifier = KernelRidge(0.1, kernel="laplacian", gamma=1 / 0.7)
    classifier.fit(atoms, sample.labels[ROWS, None] == classes, sample_weight=5 * WEIGHTS)
    probed = Probes(np.vstack([points, held_out]), np.repeat([0, 1], 30)).values(slice(None)).values()
    probed = [f[f[:, 30:].std(axis=1) > 1e-6] for f in probed]
    misses = [(f[:, ROWS] @ WEIGHTS - f[:, 30:].mean(axis=1)) / f[:, 30:].std(axis=1) for f in probed]
    scorer = Scorer(
        Split(points, held_out, (points, held_out), (sample.labels, sample.held_out_labels)), kernel
    )
    scores = {name: getattr(scorer, name)(ROWS, WEIGHTS) for name in MEASURES}
    assert -np.log(scores.pop("perplexity")) == pytest.approx(log_likelihood(held_out, width), abs=5e-3)
    assert scores == pytest.approx(
        {
            "effective_count": np.exp(ke.entropy(atoms, kernel=kernel)),
            "held_out_divergence": ke.divergence(held_out, atoms, **options),
            "mmd": mmd(held_out, atoms, **options),
            "energy_distance": energy_distance(held_out, atoms, **options),
            "quantisation": quantisation_error(held_out, atoms),
            "probe_error": gmean([np.sqrt(np.mean(miss**2)) for miss in misses]),
            "wasserstein": wasserstein_distance(held_out[:, 0], atoms[:, 0], v_weights=WEIGHTS),
            "closest_pair": pdist(atoms).min(),
            "coverage_radius": cdist(held_out, atoms).min(axis=1).max(),
            "accuracy": np.mean(
                classes[classifier.predict(held_out).argmax(axis=1)] == sample.held_out_labels
            ),
        }
    )


def test_measures_that_the_data_cannot_support_are_blank():
    scorer = Scorer(Split(np.arange(3), np.arange(3, 5)), ke.Precomputed(np.eye(5)))
    scores = {name: getattr(scorer, name)(np.array([1]), np.ones(1)) for name in MEASURES}
    assert {name for name, value in scores.items() if np.isfinite(value)} == {"effective_count", "mmd"}


def test_each_method_runs_at_its_default_and_only_those_that_heed_it_at_each_scale():
    samples = samples_of(generator="mixture", size=30, draws=2)
    methods = ["coreset", "random", "mine.py:first", "mine.py:never", {"label": "stored", "use": "herding"}]
    table = compare(samples, methods, sizes=(3, 30))
    assert set(table.n) == {3} and table.accuracy.isna().all()
    assert set(table.refused[table.method == "mine.py:never"]) == {"not today"}
    first = table[table.draw == 0].fillna({"grid_scale": 0}).set_index(["method", "weights", "grid_scale"])
    assert first.indices["coreset", "own", 0] == " ".join(map(str, ke.coreset(samples[0].points, 3).indices))
    assert first.indices["stored", "own", 4] == "0 1 2"
    picks = samples[0].points[np.array(first.indices["random", "cells", 0].split(), int)]
    shares = np.bincount(cdist(samples[0].points, picks).argmin(axis=1)) / 30
    assert np.array(first.masses["random", "cells", 0].split(), float) == pytest.approx(shares)
    intervals = summarised(table)["comparison_intervals"].query("measure == 'mmd'")
    assert intervals.method.value_counts().to_dict() == {
        "coreset": 3,
        "stored": 3,
        "random": 2,
        "mine.py:first": 1,
    }


def test_a_users_measure_and_reference():
    samples = samples_of(generator="gaussian", size=20, dimension=[1, 2], draws=3)
    methods = ["random", {"label": "Quick", "use": "coreset", "options": {"method": "fast"}}]
    table = compare(samples, methods, reference="Quick", measures=[f"{Path.cwd()}/mine.py:error", "mmd"])
    row, sample = table.iloc[0], samples[0]
    chosen = sample.points[np.array(row.indices.split(), int)]
    assert row["mine.py:error"] == pytest.approx(abs(chosen.mean() - sample.held_out.mean()))
    ranking = summarised(table)["comparison_ranking"]
    assert set(ranking.measure) == {"mine.py:error", "mmd"} and set(ranking.reference) == {"Quick"}
    assert ranking.groupby("dimension").size().to_dict() == {1: 12, 2: 12}
    assert set(MEASURES) < set(compare(samples[:1], ["random"], measures=["mine.py:error"]))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reference": "Quick"}, "the methods are random"),
        ({"measures": ["MMD"]}, "unknown measure 'MMD'"),
        ({"measures": ["mine.py:wordy"]}, "must return one number, not 'small'"),
    ],
)
def test_bad_settings_are_named(options, cause):
    with pytest.raises(ke.InputError, match=cause):
        compare(samples_of(generator="gaussian", size=9), ["random"], **options)


def test_paired_tests_are_scipys_and_are_corrected_over_all_pairs():
    ours = np.array([1.0, 2.0, 3.0, 4.0])
    values = {
        "coreset": ours,
        "better": ours - [0.1, 0.11, 0.09, 0.1],
        "noisy": ours + np.array([1.0, -0.9, 0.5, -0.2]),
    }
    found = summary.run({"comparison": made_up(values)})
    ranking = found["comparison_ranking"].query("setting == 'default'").set_index("method")
    assert ranking["rank"].to_dict() == {"better": 1, "coreset": 2, "noisy": 3}
    assert ranking.verdict.tolist() == ["contender", "worse", "contender"]
    assert ranking.outcome.dropna().to_dict() == {"better": "loss", "noisy": "undecided"}
    tests = [
        ttest_rel(values[a], values[b])
        for a, b in (("noisy", "coreset"), ("better", "coreset"), ("noisy", "better"))
    ]
    noisy, leads = ranking.loc["noisy"], values["noisy"] - ours
    assert [noisy.lead_low, noisy.lead_high] == pytest.approx(tests[0].confidence_interval())
    assert [noisy.p_value, noisy.effect_size] == pytest.approx(
        [tests[0].pvalue, leads.mean() / leads.std(ddof=1)]
    )
    adjusted = false_discovery_control([test.pvalue for test in tests])
    assert [noisy.p_adjusted, ranking.p_adjusted["better"], noisy.p_against_best] == pytest.approx(adjusted)
    assert set(found["comparison_losses"].lost_to) == {"better (1)"}
    higher = summary.run({"comparison": made_up(values, "accuracy")})["comparison_ranking"]
    assert higher.method[:3].tolist() == ["noisy", "coreset", "better"]


def test_draws_that_do_not_vary_and_seeds_give_no_interval_and_no_win():
    same = made_up({"coreset": [1.0] * 3, "other": [2.0] * 3})
    seeds = pd.concat([made_up({"coreset": [1.0], "other": [2 + seed / 99]}, seed=seed) for seed in range(5)])
    for table in (same, seeds.reset_index(drop=True)):
        found = summary.run({"comparison": table})
        assert found["comparison_ranking"][["low", "lead_low", "p_adjusted"]].isna().all(axis=None)
        assert not found["comparison_summary"].wins.any()


def test_equal_methods_are_seldom_told_apart_and_tuning_flatters_none():
    trials = np.random.default_rng(0).normal(10, 1, (400, 12, 5))
    assert np.mean([Pairs(losses).is_significant.any() for losses in trials]) <= 0.05
    assert np.mean([(Pairs(losses).p_value < 0.05).any() for losses in trials]) > 0.5
    assert np.mean([tuned(losses) for losses in trials]) == pytest.approx(10, abs=0.1)
    with_settings = np.random.default_rng(1).normal(10, 1, (400, 12, 7, 10))
    fields = [np.array([*map(tuned, entrants)]) for entrants in with_settings]
    assert np.mean([Pairs(losses).is_significant.any() for losses in fields]) <= 0.05


def test_a_setting_is_chosen_on_earlier_draws_alone():
    assert tuned(np.array([[1.0, 9, 5, 0], [2, 3, 4, 7]])).tolist() == [9, 4, 7]


def test_optional_molecules_are_left_out_without_rdkit(monkeypatch):
    monkeypatch.setattr(recipes, "find_spec", lambda name: None)
    assert not recipes.is_available({"bundled": "nci", "optional": True})
    assert recipes.is_available({"bundled": "nci"})


def test_no_cells_give_empty_tables():
    table = runs.run(samples_of(generator="gaussian"), pd.DataFrame(), {}, 100, 100)
    assert all(each.empty for each in summarised(table).values())


def test_better_is_to_the_right_and_curves_stand_at_their_sizes_inside_the_frame():
    values = {"coreset": [2.0, 2.2, 1.9], "higher": [3.0, 3.1, 30]}
    for measure, side in (("mmd", -1), ("accuracy", 1)):
        table = made_up(values, measure)
        with house_style():
            (axes,) = figure.draw(summary.run({"comparison": table})["comparison_summary"]).axes
        assert np.sign(axes.lines[2].get_xdata()).tolist() == [side]
    with house_style():
        (axes,) = figure.draw_curves(pd.concat([table, table.assign(n=8)], ignore_index=True)).axes
    assert all(list(line.get_xdata()) == [2, 8] for line in axes.lines)
    heights = np.concatenate([band.get_paths()[0].vertices[:, 1] for band in axes.collections])
    assert axes.get_ylim()[0] <= heights.min() and heights.max() <= axes.get_ylim()[1]


@pytest.mark.parametrize(
    ("entry", "max_rows", "unchecked"),
    [
        ({"generator": "mixture", "size": 14, "dimension": 1, "draws": 3}, 100, "probe_error, perplexity"),
        ({"bundled": "iris", "size": 30, "draws": 3}, 12, "probe_error, perplexity"),
        (
            {"generator": "gaussian", "size": 15, "held_out": 0, "kernel": "gaussian"},
            100,
            "probe_error, perplexity",
        ),
        ({"generator": "texts", "size": 20, "draws": 2}, 12, "accuracy, quantisation, coverage_radius"),
    ],
)
def test_the_audit_agrees_and_finds_each_edit(entry, max_rows, unchecked):
    def failures():
        return "\n".join(str(each) for each in audit("results").failures if "manifest" not in str(each))

    samples = samples_of(**entry)
    for sample in samples:
        save_sample(sample, f"results/samples/{sample.name}.npz")
    table = compare(samples, ["diverse", "coreset", "random", "dpp", "kde"], seeds=(0, 1), max_rows=max_rows)
    tables = summarised(table) | {"comparison": table}
    for name, each in tables.items():
        write_table(each, f"results/tables/{name}.csv")
    Path("results/provenance").mkdir()
    record = {"format": 1, "parameters": {"max_rows": max_rows}}
    Path("results/provenance/tabulate_comparison.json").write_text(json.dumps(record))
    assert failures() == ""
    (left,) = (each for each in audit("results").not_checked() if each.file.startswith("tables/"))
    assert left.message.endswith(unchecked)
    edits = {
        "_ranking": "rank",
        "_summary": "wins",
        "_losses": "lost",
        "_intervals": "mean",
        "": "closest_pair",
    }
    for suffix, column in edits.items():
        edited = tables[f"comparison{suffix}"]
        write_table(edited.assign(**{column: edited[column] + 1}), f"results/tables/comparison{suffix}.csv")
    found = failures()
    assert all(f"comparison{suffix}.csv, row 2: {column} is " in found for suffix, column in edits.items())
