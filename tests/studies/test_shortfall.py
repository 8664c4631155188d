from itertools import combinations

import numpy as np
import pytest

from kentropy.datasets.build import build_sample
from kentropy.studies.shortfall.figure import draw
from kentropy.studies.shortfall.tables import run

JOBS = {"diverse": {"rows": 50, "sizes": [3, 12]}, "coreset": {"rows": 8, "sizes": [2]}}


def test_shortfalls_are_measured_from_the_true_optimum():
    sample = build_sample({"name": "cloud", "generator": "mixture", "size": 12})
    tables = run([sample], [0.5], [0, 1], **JOBS)
    runs, summary = tables["shortfall"], tables["shortfall_summary"]
    K = np.exp(-np.linalg.norm(sample.points[:, None] - sample.points, axis=2) / (0.5 * sample.default_scale))
    best = min(np.log(K[np.ix_(rows, rows)].sum(axis=1)).mean() for rows in combinations(range(12), 3))
    assert runs[runs.job == "diverse"].exact_score.tolist() == pytest.approx([best] * 4)
    assert runs.exhaustive.all()
    assert runs.relative_shortfall.min() > -1e-8
    assert summary.runs.tolist() == [2] * 4
    one_miss = summary.assign(matched=[2, 1, 2, 2])
    assert [axes.get_title() for axes in draw(one_miss).axes] == ["Fast search, diverse sets", ""]
    assert "2 diverse sets, 2 coresets" in draw(one_miss).get_supxlabel().replace("\n", " ")
    assert not draw(summary.assign(matched=2)).axes


def test_the_search_on_the_line_is_measured_from_a_proved_optimum():
    tables = run([], [0.25, 1.0], [0], line={"cases": [{"rows": 200, "n": 10}], "draws": 2})
    runs = tables["shortfall"]
    assert len(runs) == 8 and runs.exhaustive.all()
    assert -2e-7 < runs.relative_shortfall.min() <= runs.relative_shortfall.max() < 0.05
    assert len(draw(tables["shortfall_summary"].assign(matched=0)).axes) == 3


def test_no_data_sets_give_empty_tables():
    assert all(table.empty for table in run([], [1.0], [0], **JOBS).values())
