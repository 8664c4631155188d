import json

import numpy as np
import pandas as pd
import pytest

from kentropy.datasets.build import build_sample
from kentropy.figures.style import house_style, save_figure
from kentropy.pipeline.cells import solve_cells
from kentropy.pipeline.config import load_schema, resolve_config
from kentropy.pipeline.tabulate import join_parts, save_part, save_tables
from kentropy.store.selections import Cell
from kentropy.studies.grid import tables as grid
from kentropy.studies.grid.figure import draw_divergence, draw_effective_count
from kentropy.studies.worked_example import tables as worked_example


def test_the_worked_example_has_the_essays_values(tmp_path):
    section = resolve_config({}, load_schema())["worked_example"]
    tables = worked_example.run(**section)
    save_tables(tables, [tmp_path / f"{name}.csv" for name in tables])
    table = pd.read_csv(tmp_path / "worked_example.csv")
    assert list(table.diverse_set) == ["{-1.5, -0.4, 0.65, 1.75}"] * 2 + ["{-1.5, -0.6, 0.85, 1.75}"]
    assert set(table.coreset) == {"{-1.2, -0.6, 0.65, 1.65}"}
    assert list(table.entropy) == pytest.approx([1.385185151, 1.345793055, 0.692849142], abs=5e-10)
    assert list(table.effective_count) == pytest.approx([3.9956, 3.8412, 1.9994], abs=5e-5)
    assert list(table.divergence) == pytest.approx([0.5814536383, 0.2650507646, 0.0296504933], abs=5e-11)
    weights = [
        [0.325036, 0.324596, 0.249971, 0.100397],
        [0.324205, 0.325021, 0.248110, 0.102663],
        [0.319120, 0.324350, 0.246914, 0.109615],
    ]
    np.testing.assert_allclose(table.filter(like="weight_"), weights, rtol=0, atol=5e-7)


@pytest.fixture(scope="module")
def sample():
    return build_sample({"name": "cloud", "generator": "mixture", "size": 30})


@pytest.mark.parametrize("method", ["diverse", "coreset", "random"])
@pytest.mark.parametrize(("unit", "scale"), [("relative", 0.5), ("absolute", 2.0)])
def test_stored_scores_follow_from_the_definitions(sample, method, unit, scale):
    (cell,) = json.loads(json.dumps(list(solve_cells(sample, [Cell(unit, scale, 4, method, 0)]))))
    assert cell["scale"] == (scale if unit == "absolute" else scale * sample.default_scale)
    K = np.exp(-np.linalg.norm(sample.points[:, None] - sample.points, axis=2) / cell["scale"])
    p, q = np.full(30, 1 / 30), np.bincount(cell["indices"], cell["weights"], 30)
    cross_entropy = 1 - p @ np.log(K @ q) - q @ (K @ p / (K @ q))
    assert cell["entropy"] == pytest.approx(-q @ np.log(K @ q), rel=1e-9)
    assert cell["divergence"] == pytest.approx(cross_entropy + p @ np.log(K @ p), rel=1e-9)


def test_a_cell_does_not_depend_on_its_batch(sample):
    cells = [Cell("relative", 1.0, n, method, 3) for n in (3, 9) for method in ("coreset", "random")]
    assert list(solve_cells(sample, cells)) == [next(solve_cells(sample, [cell])) for cell in cells]


def test_n_above_m_is_refused_with_the_reason(sample):
    assert "31" in next(solve_cells(sample, [Cell("relative", 1.0, 31, "diverse", 0)]))["refused"]


def test_chosen_rows_are_counted_in_the_source():
    drawn = build_sample({"name": "iris", "bundled": "iris", "size": 20})
    cells = pd.DataFrame(solve_cells(drawn, [Cell("relative", 1.0, 3, "diverse", 0)]))
    assert list(grid.run([drawn], cells)["grid_rows"].row) == list(drawn.arrays["rows"][cells.indices[0]])


def test_a_grid_without_data_gives_empty_tables():
    assert all(table.empty for table in grid.run([], pd.DataFrame()).values())


@pytest.mark.parametrize("draw", [draw_effective_count, draw_divergence])
def test_a_figure_of_one_cell_is_drawn_to_the_same_bytes_twice(draw, tmp_path):
    cell = {"dataset": r"$\bad$", "method": "random", "scale_unit": "absolute", "grid_scale": 1.0, "n": 1}
    summary = pd.DataFrame([cell | {"effective_count": 1.0, "divergence": -0.1}])
    summary = summary.assign(family=summary.dataset, draw=0, scale_meaning="length")
    for name in "ab":
        with house_style():
            save_figure(draw(summary), [tmp_path / f"{name}.{suffix}" for suffix in ("pdf", "svg")])
    for suffix in ("pdf", "svg"):
        assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()


def test_parts_are_joined_in_order_past_empty_ones(tmp_path):
    parts = [pd.DataFrame({"n": [2]}), pd.DataFrame(), pd.DataFrame({"n": [1]})]
    for position, part in enumerate(parts):
        save_part({"t": part}, tmp_path / str(position))
    assert join_parts(sorted(tmp_path.iterdir()))["t"].n.tolist() == [2, 1]


def test_an_undeclared_table_is_an_error():
    with pytest.raises(ValueError, match="not the declared"):
        save_tables({"a": pd.DataFrame()}, ["b.csv"])
