"""Quoted numbers and chosen tables, against values worked out by hand and by SciPy."""

import re
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from kentropy.audit.folder import Folder
from kentropy.audit.latex import latex_parts, plain_text
from kentropy.audit.ledger import Ledger
from kentropy.audit.paper import check_paper
from kentropy.audit.typeset import check_typeset
from kentropy.pipeline.config import load_schema, resolve_config
from kentropy.pipeline.paper.quantities import rounded
from kentropy.pipeline.paper.steps import paper_steps
from kentropy.runtime.errors import InputError
from kentropy.store.latex_text import latex_text
from kentropy.store.provenance import write_record
from kentropy.store.tables import write_table

SCHEMA, RUNS = load_schema(), "results/tables/runs.csv"
ERRORS = {"kde_in_sample": [1, 2, 6], "mine_50%": [0.5, 1, 1.5], "random": [4, 5, 6]}


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [
        {"method": method, "n": n, "draw": draw, "seed": seed, "error": error / n + (seed - 0.5) / 10}
        | {"note": "a & b", "lost": None if (method, draw) == ("random", 1) else 1.5, "low": -1, "high": 9}
        for method, errors in ERRORS.items()
        for n in (1, 2)
        for draw, error in enumerate(errors)
        for seed in (0, 1)
    ]
    write_table(pd.DataFrame(rows), RUNS)


def typeset(section):
    """Runs the jobs as their rules would, and audits what they wrote."""
    for step in paper_steps(resolve_config({"paper": yaml.safe_load(section)}, SCHEMA), [RUNS]):
        task = step.task()
        resolve_name(task["call"])(step.results_read, step.outputs(), **task["parameters"])
        write_record(f"results/provenance/{step.rule}.json", task, step.results_read, step.outputs())
    assert findings() == []
    return Path(step.outputs()[0]).read_text(encoding="utf-8")


def findings():
    check_paper(Folder("results"), ledger := Ledger())
    assert ledger.failures or ledger.agreed
    return [str(failure) for failure in ledger.failures]


def table(spec):
    (lines,) = latex_parts(typeset(f"tables: {{it: {{from: runs, {spec}}}}}"))
    return [cells for cells in lines.values() if "multicolumn" not in cells[0]]


def with_interval(values, decimals):
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    return f"{(low + high) / 2:.{decimals}f} ± {(high - low) / 2:.{decimals}f}"


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("'runs.csv?method=random&n=2&draw=1&seed=1#error'", "2.55"),
        ("{value: 'runs.csv?method=random&n=1#error', summary: mean, digits: 4}", "5.000"),
        ("{value: 'runs.csv?method=random&n=1#error', summary: interval}", with_interval([4, 5, 6], 2)),
        ("{value: 'runs.csv?method=mine_50%25#error', summary: min}", "0.2"),
        ("{value: 'runs.csv#error>=5', summary: sum}", "5"),
        ("{value: 'runs.csv#note', summary: count}", "36"),
        ("runs.csv#note", "a & b"),
        ("config:worked_example.figure_scale", "0.3"),
        ("config:datasets.digits.size", "800"),
        ("{value: 'config:grid.sizes', summary: max}", "32"),
    ],
)
def test_a_number_has_its_value(entry, expected):
    body = re.match(r"\\newcommand\{\\it\}\{(.*)\} % ", typeset(f"numbers:\n  it: {entry}"))[1]
    assert plain_text(body) == expected


def test_lists_and_percentages():
    text = typeset(
        "numbers: {a: 'config:grid.methods', b: {value: 'runs.csv#error>=5', summary: mean, percent: true}}"
    )
    assert r"{diverse, coreset and random}" in text and r"{\ensuremath{13.9}\%}" in text


def test_seeds_are_averaged_within_draws_and_the_best_of_a_row_is_bold():
    spec = "where: {method: [random, mine_50%]}, rows: [n], columns: method, values: [error], best: lowest"
    assert table(f"{spec}, decimals: 3") == [
        ["N", "Random", "Mine 50%"],
        ["1", with_interval([4, 5, 6], 3), f"*{with_interval([0.5, 1, 1.5], 3)}*"],
        ["2", with_interval([2, 2.5, 3], 3), f"*{with_interval([0.25, 0.5, 0.75], 3)}*"],
    ]


def test_ties_are_all_bold_and_a_failed_repeat_leaves_no_mean():
    values = "[{column: error, heading: E, digits: 1}, lost, note]"
    assert table(f"where: {{n: 1}}, rows: [method], values: {values}, interval: false, best: highest") == [
        ["Method", "E", "Lost", "Note"],
        ["KDE, in sample", "3", "*1.50*", "a & b"],
        ["Mine 50%", "1", "*1.50*", "a & b"],
        ["Random", "*5*", "–", "a & b"],
    ]


def test_a_stored_interval_gives_its_longer_side():
    where = "{n: 1, draw: 0, seed: 0, method: random}"
    rows = table(f"where: {where}, rows: [method], values: [{{column: error, low: low, high: high}}]")
    assert rows[1] == ["Random", "3.95 ± 5.05"]


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("numbers: {a1: runs.csv#note}", "numbers.a1: .* only letters"),
        ("numbers: {a: runs#note}", "not an address"),
        ("numbers: {a: run.csv#note}", "no table 'run'. They make: runs"),
        ("numbers: {a: runs.csv#eror}", "no column 'eror'"),
        ("numbers: {a: 'runs.csv?n=3#error'}", "no row has n = 3. Those left have: 1, 2"),
        ("numbers: {a: runs.csv#error}", "36 cells differ"),
        ("numbers: {a: {value: runs.csv#lost, summary: mean}}", "a blank cell"),
        ("numbers: {a: {value: runs.csv#note, summary: max}}", "holds text"),
        ("numbers: {a: 'config:grid.size'}", "has no 'size'"),
        ("numbers: {a: 'config:grid'}", "is not a number"),
        (
            "tables: {a: {from: runs, rows: [method], values: [error]}}",
            "tables.a: .* not repeats.* differ in n",
        ),
        ("tables: {a: {from: runs, rows: [n], values: [error], colums: method}}", "colums"),
        ("source: ../a.tex", "within the working folder"),
        ("source: a.tex", "there is no file a.tex"),
    ],
)
def test_mistakes_are_named(section, message):
    with pytest.raises(InputError, match=message):
        typeset(section)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("numbers.tex", "5.00", "5.01"),
        ("numbers.tex", "2.48", "2.47"),
        ("paper/it.tex", "5.00", "5.01"),
        ("paper/it.tex", "Random", "Other"),
        ("paper/it.tex", r"{\boldmath$1.00 \pm 1.24$}", r"$1.00 \pm 1.24$"),
    ],
)
def test_the_audit_finds_an_edit(file, old, new):
    typeset("numbers: {it: {value: 'runs.csv?method=random&n=1#error', summary: interval}}")
    table("where: {n: 1}, rows: [method], values: [error], best: lowest")
    path = Path("results", file)
    path.write_text(path.read_text().replace(old, new))
    assert len(findings()) == 1 and findings()[0].startswith(file)


def test_long_and_wide_tables_are_audited_in_every_part():
    wide = pd.DataFrame({"name": [f"r{at}" for at in range(50)]} | {f"c_{at}": at / 7 for at in range(30)})
    for suffix in ("csv", "tex"):
        write_table(wide, f"results/tables/wide.{suffix}")
    path = Path("results/tables/wide.tex")
    check_typeset(Folder("results"), ledger := Ledger())
    assert len(latex_parts(path.read_text())) > 1 and not ledger.failures
    path.write_text(path.read_text().replace("4.14286", "4.14287", 1))
    check_typeset(Folder("results"), ledger)
    assert [failure.message[:15] for failure in ledger.failures] == ["c_29 is 4.14287"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.floats(-1e12, 1e12).filter(lambda value: abs(value) > 1e-300), st.integers(1, 8))
def test_rounding_keeps_that_many_digits(value, digits):
    assert float(rounded(value, float("nan"), {"digits": digits})[0]) == float(f"{value:.{digits}g}")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(max_size=30) | st.text("a1 \\`*[]-$_%{}^λΛΣπ²⁻·√é", max_size=30), st.booleans())
def test_any_text_reads_back(text, breakable):
    assert plain_text(latex_text(text, breakable=breakable)) == text
