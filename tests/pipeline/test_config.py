import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from kentropy.datasets.generators import GENERATORS
from kentropy.datasets.recipes import index_datasets
from kentropy.pipeline.config import describe_defaults, load_schema, resolve_config
from kentropy.store.layout import workflow_home

HOME = workflow_home()
SCHEMA = load_schema()


def resolved(text):
    config = resolve_config(yaml.safe_load(text), SCHEMA)
    index_datasets(config["datasets"])
    return config


def test_the_shipped_config_repeats_the_defaults():
    assert resolved((HOME / "config.yaml").read_text()) == resolved("{}")


@pytest.mark.parametrize("name", ["tiny", "paper"])
def test_the_other_configs_are_valid_and_replace_the_data_sets(name):
    text = (HOME / f"configs/{name}.yaml").read_text()
    names = [entry["name"] for entry in resolved(text)["datasets"]]
    assert names == [entry["name"] for entry in yaml.safe_load(text)["datasets"]]


def test_the_printed_defaults_are_the_defaults():
    assert resolved("\n".join(describe_defaults(SCHEMA))) == resolved("{}") == resolved("grid:")


def test_resolving_twice_changes_nothing():
    assert resolve_config(resolved("{}"), SCHEMA) == resolved("{}")


def test_the_schema_names_every_generator():
    named = SCHEMA["properties"]["datasets"]["items"]["properties"]["generator"]["else"]["enum"]
    assert set(named) == {"worked_example", *GENERATORS}


@pytest.mark.parametrize(
    ("axis", "values"),
    [
        ("scales: [1e-3, 2]", [0.001, 2.0]),
        ("scales: {from: 0.1, to: 0.5, count: 5}", [0.1, 0.2, 0.3, 0.4, 0.5]),
        ("scales: {from: 1e-2, to: 1e2, count: 5, spacing: log}", [0.01, 0.1, 1, 10, 100]),
        ("scales: {from: 3, to: 9, count: 1}", [3]),
        ("sizes: {from: 1, to: 4, count: 9, spacing: log}", [1, 2, 3, 4]),
        ("sizes: [1e3]", [1000]),
    ],
)
def test_axes(axis, values):
    assert resolved(f"grid: {{{axis}}}")["grid"][axis.split(":")[0]] == values


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.floats(1e-9, 1e9), st.floats(1.5, 1e6), st.integers(2, 50), st.sampled_from(["linear", "log"]))
def test_a_range_rises_from_end_to_end(first, ratio, count, spacing):
    span = {"from": first, "to": first * ratio, "count": count, "spacing": spacing}
    values = resolve_config(span, SCHEMA["properties"]["grid"]["properties"]["scales"])
    assert len(values) == count and values == sorted(values)
    assert [values[0], values[-1]] == pytest.approx([first, first * ratio], rel=1e-11)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gird: {}", "unknown key 'gird'. Did you mean 'grid'"),
        ("grid: {sclaes: [1]}", "config.grid: unknown key 'sclaes'. Did you mean 'scales'"),
        ("grid: {scales: [1, -2]}", r"config.grid.scales\[1\]: -2"),
        ("grid: {scales: 0.3}", r"config.grid.scales: give a list, as in \[0.3\]"),
        ("grid: {scales: [.nan]}", "not a finite number"),
        ("grid: {sizes: [2.5]}", "2.5 is not of type 'integer'"),
        ("grid: {scales: {from: 0, to: 1, count: 3, spacing: log}}", "positive ends"),
        ("grid: {scales: {from: 1, to: 2}}", "'count' is a required"),
        ("grid: {scales: {from: 1, to: 2, count: 1e9}}", "greater than the maximum"),
        ("datasets: [{name: a, bundled: wine, colums: [x]}]", r"datasets\[0\]: unknown key 'colums'"),
        ("datasets: [{name: ../a, bundled: wine}]", "does not match"),
        ("datasets: [{name: a, file: a.csv, kernel: lapalce}]", "unknown kernel 'lapalce'"),
        ("datasets: [{name: a}]", "exactly one of"),
        ("datasets: [{name: a, bundled: wine, dimension: 3}]", "'dimension' does not apply"),
        ("datasets: [{name: a, bundled: wine}, {name: A, bundled: iris}]", "earlier data set has this name"),
        ("datasets: [{name: a, generator: uniform, size: 1e7, dimension: 1e3}]", "numbers are more than"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(ValueError, match=message):
        resolved(text)
