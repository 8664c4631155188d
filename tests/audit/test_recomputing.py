"""The audit's own arithmetic against published values, and its checks on results made without Snakemake."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kentropy as ke
from kentropy.audit.essay import ESSAY
from kentropy.audit.folder import Folder
from kentropy.audit.ledger import Ledger
from kentropy.audit.optima import Prover
from kentropy.audit.run import audit
from kentropy.audit.scores import Choice, Data
from kentropy.audit.typeset import check_typeset
from kentropy.datasets.build import build_sample
from kentropy.datasets.samples import save_sample
from kentropy.methods import METHODS, expand_methods
from kentropy.pipeline.solve import solve_batch
from kentropy.pipeline.tabulate import selections_frame
from kentropy.store.tables import read_tables, write_table
from kentropy.studies.claims.verdicts import judge
from kentropy.studies.comparison import runs, summary
from kentropy.studies.references.essay import measure
from kentropy.studies.typical_theory import tables as typical_theory
from kentropy.studies.worked_example import claims as essay

EXAMPLES = Path(__file__).parents[2] / "examples/data"


def discrepancies(results):
    return [line for line in results.failures().splitlines() if not line.startswith("manifest.json")]


@pytest.mark.parametrize(
    ("scale", "divergence", "entropy"),
    [
        (1e-5, 13999.07699703, 2.995732273554),
        (0.3, 0.26509081048132, 1.6182844746846),
        (1e12, 2.8250000000025e-14, 1.0867499999997e-12),
    ],
)
def test_scores_agree_with_sixty_digit_arithmetic(scale, divergence, entropy):
    choice = Choice(ESSAY, [3, 9, 15, 18], [0.325, 0.325, 0.25, 0.1], scale)
    assert (choice.divergence, ESSAY.entropy(scale)) == pytest.approx((divergence, entropy), rel=1e-11, abs=0)


def test_brute_force_finds_the_essays_optima():
    assert np.log(4) - Prover(1).best(ESSAY, "diverse", 4, 0.3) == pytest.approx(1.345793055, abs=1e-9)
    assert Prover(1).best(ESSAY, "coreset", 4, 0.3) - ESSAY.entropy(0.3) == pytest.approx(
        0.2650507646, abs=1e-9
    )
    assert Prover(1).best(ESSAY, "coreset", 10, 0.3) is None


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 999), st.integers(1, 3), st.integers(-7, 7), st.sampled_from([ke.Laplace, ke.Gaussian]))
def test_the_two_implementations_agree(seed, dimension, magnitude, family):
    points, kernel = np.random.default_rng(seed).normal(size=(9, dimension)), family(10.0**magnitude)
    fitted = ke.fit_weights(points, [0, 4, 5], kernel=kernel)
    with np.errstate(all="ignore"):
        choice = Choice(Data(points, kernel.power), fitted.indices, fitted.weights, kernel.scale)
        for name in ("entropy", "redundancy", "cross_entropy"):
            assert getattr(choice, name) == pytest.approx(getattr(fitted, name), rel=1e-9, abs=1e-300)
        assert choice.kkt_residual < 1e-8


def solve(recipe, methods, sizes=(3,), seeds=(0,)):
    sample = build_sample({"name": "it", **recipe})
    save_sample(sample, "results/samples/it.npz")
    cells = [("relative", 1.0, n, method, seed) for n in sizes for method in methods for seed in seeds]
    task = {"source_hash": "", "method_hashes": {name: name for name in methods}, "cells": json.dumps(cells)}
    task["methods"] = expand_methods(methods)
    solve_batch("results/samples/it.npz", [], task, "results/selections/it.jsonl", lambda: None)
    return sample


@pytest.mark.parametrize(
    "recipe",
    [
        {"generator": "heavy_tails", "size": 12, "kernel": "gaussian"},
        {"generator": "uniform", "size": 12, "dimension": 4, "kernel": "cosine"},
        {"generator": "gaussian", "size": 12, "kernel": "mine.py:near"},
        {"bundled": "iris", "size": 12, "seed": 3},
        {"file": "copies.csv"},
        {"file": "blocks.csv", "kernel": "precomputed"},
        {"file": str(EXAMPLES / "reviews.txt"), "kernel": "tfidf", "size": 12},
        {"file": str(EXAMPLES / "molecules.smi"), "size": 12},
        {"file": str(EXAMPLES / "graphs.jsonl"), "kernel": "wl", "size": 12},
    ],
)
def test_every_kind_of_kernel(empty, recipe):
    Path("mine.py").write_text("def near(a, b):\n    return 1 / (1 + abs(a - b).sum())\n")
    Path("copies.csv").write_text("x\n" + "0\n0\n1\n1\n1\n3\n" * 2)
    np.savetxt("blocks.csv", np.kron(np.eye(4), 0.5 + 0.5 * np.eye(3)), delimiter=",")
    solve(recipe, ["diverse", "coreset", "random"], sizes=[3, 12, 13])
    Path("mine.py").write_text("raise SystemExit")
    assert discrepancies(empty) == []
    assert audit(empty.path).agreed["selections rescored"] >= 6
    empty.edit_cell("random", lambda cell: cell.update(entropy=cell["entropy"] + 1e-6), "it")
    assert len(discrepancies(empty)) == 1


@pytest.mark.parametrize(("grid", "max_rows"), [(list(METHODS), 100), (["random"], 10)])
def test_every_method_and_the_comparison(empty, grid, max_rows):
    sample = solve({"generator": "mixture", "size": 14, "dimension": 1}, grid, seeds=[0, 1])
    parameters = {"methods": expand_methods(METHODS), "max_rows": max_rows, "max_size": 10}
    write_table(
        runs.run([sample], selections_frame(["results/selections/it.jsonl"]), **parameters),
        "results/tables/comparison.csv",
    )
    for name, table in summary.run(read_tables(["results/tables/comparison.csv"])).items():
        write_table(table, f"results/tables/{name}.csv")
    Path("results/provenance").mkdir()
    Path("results/provenance/tabulate_comparison.json").write_text(
        json.dumps({"format": 1, "parameters": parameters})
    )
    assert discrepancies(empty) == []
    assert audit(empty.path).agreed["selections rescored"] == 2 * len(grid)
    (unchecked,) = (each for each in audit(empty.path).not_checked() if each.file == "tables/comparison.csv")
    assert unchecked.message.endswith("numbers, in probe_error, perplexity")
    rows = read_tables(["results/tables/comparison.csv"])["comparison"]
    empty.edit_table(
        "comparison", 2 + int((rows.weights == "cells").argmax()), "masses", lambda _: "0.45 0.3 0.25"
    )
    assert "its masses are not the shares of the sample" in empty.failures()
    for column in ("mmd", "wasserstein", "energy_distance", "held_out_divergence"):
        empty.edit_table("comparison", 2, column, lambda cell: float(cell) + 0.01)
        assert f"tables/comparison.csv, row 2: {column} is " in empty.failures()


def test_claims_follow_from_their_cells(empty):
    def write(values):
        write_table(values, "results/tables/reference_essay.csv")
        write_table(
            judge(list(essay.claims())[:16], {"reference_essay": values}), "results/tables/claims.csv"
        )

    values = measure().query("scale == 0.15")
    write(values)
    assert discrepancies(empty) == []
    write(values.assign(value=values.value.mask(values.quantity == "entropy", 1.4)))
    found = discrepancies(empty)
    assert found[0].startswith(
        "tables/reference_essay.csv, row 6: value is 1.4, but recomputing gives 1.38518"
    )
    assert found[1].startswith("tables/claims.csv, row 6: the claim fails")
    empty.edit_table("claims", 6, "verdict", lambda _: "holds")
    empty.edit_table("claims", 2, "measured", lambda _: 7)
    assert "row 6: verdict is holds, but recomputing gives fails" in empty.failures()
    assert "row 2: measured is 7, but recomputing gives -1.5" in empty.failures()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text("a1 \n\\`*[]<>|&$~_%#{}^ℓτεσ→∞≤≥×±‖−é-", max_size=12), st.floats())
def test_paper_tables_read_back_as_their_csv(tmp_path_factory, text, value):
    folder, ledger = tmp_path_factory.mktemp("typeset"), Ledger()
    for suffix in ("csv", "md", "tex"):
        write_table(pd.DataFrame({"a_b": [text], "x": [value], "c": [text]}), folder / f"tables/it.{suffix}")
    check_typeset(Folder(folder), ledger)
    assert not ledger.failures and ledger.agreed.total() == 2


@pytest.mark.parametrize(
    ("table", "row", "column"),
    [
        (
            "typical_coin_sets",
            {"n": 10, "entropy": 0.7219280949, "typical_mass": 0.301989888},
            "typical_mass",
        ),
        ("reference_scores", {"quantity": "overlapping_effective_count", "value": 1.5502248077}, "value"),
        ("reference_essay", {"scale": 0.75, "quantity": "tied_sets", "value": 2}, "value"),
    ],
)
def test_fixed_examples_have_their_published_values(empty, table, row, column):
    rest = typical_theory.run()[table].iloc[0].to_dict() if table == "typical_coin_sets" else {}
    write_table(pd.DataFrame([rest | row]), f"results/tables/{table}.csv")
    assert discrepancies(empty) == []
    empty.edit_table(table, 2, column, lambda cell: float(cell) * (1 + 1e-6))
    assert f"tables/{table}.csv, row 2: {column} is " in empty.failures()
