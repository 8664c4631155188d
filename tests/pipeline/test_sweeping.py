"""Lists, draws and labelled methods, without Snakemake."""

import json
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import kentropy as ke
from kentropy.audit.folder import Folder
from kentropy.audit.ledger import Ledger
from kentropy.audit.samples import check_samples
from kentropy.datasets.build import build_sample
from kentropy.datasets.recipes import index_datasets
from kentropy.datasets.samples import load_sample, save_sample
from kentropy.figures.style import house_style
from kentropy.methods import OPTIONS, expand_methods, get_method, method_hash
from kentropy.pipeline.config import load_schema, resolve_config
from kentropy.pipeline.plan import Plan
from kentropy.pipeline.solve import measure_entropies, solve_batch
from kentropy.pipeline.sweep import Sweep
from kentropy.store.selections import read_selections
from kentropy.studies.grid import tables
from kentropy.studies.grid.figure import draw_divergence
from kentropy.tables.options import Options

RELEASED = Path(__file__).parents[1] / "audit/format_1"
GRID = "grid: {methods: [random], scales: [1, 2], sizes: [2], seeds: [0]}"
MINE = """
import numpy as np

def ring(size, *, dimension, seed, radius=1):
    rows = np.random.default_rng(seed).normal(size=(size, dimension))
    return radius * rows / np.linalg.norm(rows, axis=1, keepdims=True), np.where(rows[:, 0] > 0, "a", "b")

def short(size, *, dimension, seed):
    return np.zeros((size - 1, dimension))

def every(X, n, *, kernel, seed, step=1):
    return range(0, n * step, step)

def cauchy(x, y):
    return 1 / (1 + np.sum((x - y) ** 2))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)


def configured(text):
    return resolve_config(yaml.safe_load(text), load_schema())


def samples_of(entry):
    entries = index_datasets(configured(f"datasets: [{{name: it, {entry}}}]")["datasets"])
    return [build_sample(each) for each in entries.values()]


def solve(text):
    """Every sample and cell of a config, through the bodies of the jobs."""
    config, samples, cells = configured(text), [], []
    for entry in index_datasets(config["datasets"]).values():
        sweep = Sweep(entry, config["grid"])
        save_sample(build_sample(**sweep.sample_task), "it.npz")
        samples.append(load_sample("it.npz"))
        for name, task in sweep.entropy_tasks.items():
            measure_entropies("it.npz", task, name, lambda: None)
        for name, task in sweep.batch_tasks.items():
            solve_batch("it.npz", sweep.entropies_for(sweep.batches[name]), task, name, lambda: None)
            cells += read_selections(name)[1]
    return samples, cells


def test_lists_give_a_sample_for_each_combination():
    samples = samples_of("generator: uniform, size: [5, 9], dimension: {from: 1, to: 3, count: 2}, draws: 2")
    found = [(*sample.points.shape, sample.axes["draw"]) for sample in samples]
    assert found == [(size, width, draw) for size in (5, 9) for width in (1, 3) for draw in (0, 1)]
    assert samples[-1].axes == {"size": 9, "dimension": 3, "draw": 1} and samples[-1].family == "it"


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.text() | st.integers() | st.floats(0, 9), min_size=1, max_size=5, unique_by=repr))
def test_any_values_give_distinct_names_that_a_file_can_have(values):
    names = index_datasets([{"name": "it", "generator": "a.py:b", "options": {"x": values}}])
    assert len({name.lower() for name in names}) == len(values)
    assert all(name.isascii() and "/" not in name and len(name) < 140 for name in names)


def test_draws_share_a_mixtures_centres_and_no_row():
    samples = samples_of("generator: mixture, size: 4000, draws: 3")
    centres = [pd.DataFrame(sample.points).groupby(sample.labels).mean() for sample in samples]
    np.testing.assert_allclose(centres[1:], [centres[0]] * 2, atol=0.25)
    assert len(np.unique([sample.points[:, 0] for sample in samples])) == 12_000
    np.testing.assert_array_equal(samples[0].points, samples_of("generator: mixture, size: 4000")[0].points)


def test_draws_of_a_file_are_different_subsets_with_rows_held_out():
    Path("t.csv").write_text("x\n" + "".join(f"{row**1.5}\n" for row in range(20)))
    samples = samples_of("file: t.csv, draws: 3")
    assert len({tuple(sample.arrays["rows"]) for sample in samples}) == 3
    assert all(
        sorted([*each.arrays["rows"], *each.arrays["held_out_rows"]]) == [*range(20)] for each in samples
    )
    assert (
        "every draw would hold all" in samples_of("file: t.csv, draws: 2, size: 20")[1].description["error"]
    )


def test_a_file_takes_every_reading_option():
    keys = load_schema()["properties"]["datasets"]["items"]["properties"]
    assert {field.name for field in fields(Options)} <= keys.keys()
    Path("t.txt").write_bytes("é\ty\tz\n1,5\t2\t7\n2,5\t4\t1\n8\t3\t5\n".encode("cp1252"))
    told = "file: t.txt, separator: tab, decimal: ',', encoding: cp1252, ignore: [z], standardise: false"
    (sample,) = samples_of(f"{told}, column_weights: {{é: 2}}")
    np.testing.assert_allclose(sample.points - sample.points[0], [[0, 0], [2, 2], [13, 1]])
    assert "dates must be" in samples_of(f"{told}, dates: dayfirst")[0].description["error"]


def test_column_weights_reach_the_summary_kernel_and_its_audit():
    np.savetxt(
        "t.csv", np.random.default_rng(0).normal(size=(30, 2)), delimiter=",", header="a,b", comments=""
    )
    (sample,) = samples_of("file: t.csv, kernel: summary, column_weights: {a: 5}")
    space = sample.kernel.space(sample.objects)
    np.testing.assert_allclose(space.distances(space), sample.arrays["distances"], atol=1e-12)
    save_sample(sample, "results/samples/it.npz")
    check_samples(Folder("results"), None, ledger := Ledger())
    assert not ledger.failures and ledger.agreed["distance matrices"] == 1


def test_a_users_generator_gets_its_options_and_a_seed_for_each_draw():
    samples = samples_of("generator: 'mine.py:ring', size: 9, draws: 2, options: {radius: [1e-1, 3]}")
    radii = [np.linalg.norm([*each.points, *each.held_out], axis=1) for each in samples]
    np.testing.assert_allclose(radii, np.repeat([0.1, 3], 36).reshape(4, 18))
    assert len(np.unique([[*each.points, *each.held_out] for each in samples[:2]])) == 72
    assert set(samples[0].labels) == {"a", "b"}
    assert "asked for 500 rows" in samples_of("generator: 'mine.py:short'")[0].description["error"]
    assert "'r'" in samples_of("generator: 'mine.py:ring', options: {r: 1}")[0].description["error"]


def test_a_value_that_becomes_a_list_solves_only_the_new_cells(capsys):
    data = "datasets: [{name: it, generator: mixture, size: %s}]\n"
    method = GRID.replace("[random]", "[{label: %s, use: 'mine.py:every', options: {step: %s}}]")
    before = solve(data % 9 + method % ("A", 2))[1]
    capsys.readouterr()
    after = solve(data % "[9, 12], draws: 2" + method % ("B", [2, 3]))[1]
    work = [line.partition(": ")[2] for line in capsys.readouterr().out.splitlines() if "cells" in line]
    assert work == ["solving 2 cells, reusing 2", *["solving 4 cells, reusing 0"] * 3]
    assert [(cell["method"], cell["indices"]) for cell in after[:2]] == [
        ("B (step=2)", [0, 2]),
        ("B (step=3)", [0, 3]),
    ]
    assert after[0]["divergence"] == before[0]["divergence"] and after[0]["dataset"] == "it_size-9_draw-0"
    assert len({cell["solver_seed"] for cell in after}) == 2


@pytest.mark.parametrize("key", OPTIONS["coreset"])
def test_a_methods_options_reach_it(key):
    rows = np.random.default_rng(1).normal(size=(14, 2))
    specs = expand_methods([{"use": "coreset", "options": {key: list(OPTIONS["coreset"][key])}}]).values()
    assert len(set(map(method_hash, specs))) == len(specs) > 1
    for spec in specs:
        found = get_method(spec)(rows, 3, kernel=ke.Laplace(0.7), seed=0)
        expected = ke.coreset(
            rows, 3, kernel=ke.Laplace(None if key == "purpose" else 0.7), **spec["options"]
        )
        np.testing.assert_allclose([found.indices, found.weights], [expected.indices, expected.weights])
        assert found.kernel.scale == 0.7


def test_axes_are_columns_and_a_figure_shows_every_method_and_what_a_scale_means():
    samples, cells = solve(
        "datasets: [{name: a, generator: uniform, size: [8, 9], kernel: [matern, 'mine.py:cauchy']},"
        " {name: b, generator: 'mine.py:ring', size: 7, draws: 2, options: {radius: [2]}}]\n"
        + GRID.replace("[random]", "[random, {label: Mine, use: 'mine.py:every', options: {step: [1, 2]}}]")
    )
    summary = tables.run(samples, pd.DataFrame(cells))["grid_summary"]
    settings = summary[["family", "size", "kernel", "radius", "draw", "scale_meaning"]].drop_duplicates()
    assert settings.to_numpy().tolist()[3:5] == [
        ["a", 9, "mine.py:cauchy", None, 0, "power"],
        ["b", 7, "laplace", 2, 0, "length"],
    ]
    assert set(zip(summary.method_family, summary.step, strict=True)) == {
        ("Mine", 1),
        ("Mine", 2),
        ("random", None),
    }
    with house_style():
        figure, by_size = draw_divergence(summary), draw_divergence(summary, along="size", blocks="n")
    assert [len(axes.lines) for axes in figure.axes] == [6] * 5
    assert ["K^{1/" in axes.get_xlabel() for axes in figure.axes] == [False, True, False, True, False]
    assert [label.get_text() for label in by_size.axes[0].get_xticklabels()] == ["8", "9"]
    assert sum("K^{1/" in axes.get_title("left") for axes in by_size.axes) == 2
    with pytest.raises(ke.InputError, match="two of size, kernel, radius"):
        draw_divergence(summary, along="sise")


def test_studies_chooses_the_steps_and_brings_in_what_they_read():
    alone = Plan(configured("studies: [worked_example]"))
    assert not any("samples/" in path or "selections/" in path for path in alone.result_files())
    for name in load_schema()["properties"]["studies"]["items"]["enum"]:
        data = "\ndatasets: [{name: big, files: shards/}]" * (name == "sharded")
        plan = Plan(configured(f"studies: [{name}]{data}"))
        made = {table for step in plan.studies for table in step.tables}
        assert made >= {table for step in plan.studies for table in step.reads}
        assert name in [folder.name for folder in plan.folders] and len(plan.folders) < 6


def test_a_released_config_keeps_its_meaning():
    Path("words.txt").write_bytes((RELEASED / "words.txt").read_bytes())
    samples, cells = solve((RELEASED / "config.yaml").read_text())
    place = ("dataset", "method", "grid_scale", "n", "seed", "solver_seed")
    found = {tuple(cell[key] for key in place): cell for cell in cells}
    for sample in samples:
        for name, array in load_sample(RELEASED / f"results/samples/{sample.name}.npz").arrays.items():
            np.testing.assert_allclose(sample.arrays[name], array, atol=1e-12)
        for line in (RELEASED / f"results/selections/{sample.name}.jsonl").read_text().splitlines()[1:]:
            then = json.loads(line)
            now = found.pop(tuple(then[key] for key in place))
            score = "entropy" if then["method"] == "diverse" else "divergence"
            assert [now["scale"], now[score]] == pytest.approx([then["scale"], then[score]], rel=1e-6)
    assert not found


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("studies: [gird]", "'gird' is not one of"),
        ("datasets: [{name: a, generator: mixtur}]", "'mixtur' is not one of"),
        ("datasets: [{name: a, generator: uniform, size: [5, 0]}]", r"size\[1\]: 0"),
        ("datasets: [{name: a, generator: uniform, kernel: [laplace, matern:2]}]", "unknown kernel"),
        ("datasets: [{name: a, generator: uniform, sheet: x}]", "'sheet' does not apply"),
        ("datasets: [{name: a, generator: 'mine.py:ring', radius: 2}]", "go under `options`"),
        ("datasets: [{name: a, generator: 'mine.py:ring', options: {radius: []}}]", "radius has no values"),
        ("datasets: [{name: a, generator: uniform, draws: 9999, size: [1, 2]}]", "the limit is 10,000"),
        ("grid: {methods: [{label: A}]}", "a method is a name or"),
        ("grid: {methods: [{use: coreset, options: {method: quick}}]}", "one of auto, exact"),
        ("grid: {methods: [{use: coreset, options: {time_limit: 1}}]}", "no option 'time_limit'"),
        ("grid: {methods: [coreset, {label: coreset, use: random}]}", "two different methods"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(ke.InputError, match=message):
        solve(text)
