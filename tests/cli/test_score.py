from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist


def plain_scores(points, rows, weights, scale):
    similarity, p = np.exp(-cdist(points, points) / scale), np.full(len(points), 1 / len(points))
    of_p, of_q = similarity @ p, similarity[:, rows] @ weights
    return -p @ np.log(of_p), 1 + p @ np.log(of_p / of_q) - weights @ (of_p / of_q)[rows]


def test_a_whole_file_is_scored(command, points):
    entropy, _ = plain_scores(points, [0], np.ones(1), 500)
    values = [float(record["value"]) for record in command("score data.npy --scale 500").records]
    assert values == pytest.approx([entropy, np.exp(entropy)], rel=1e-9)


def test_any_subset_is_scored_with_its_own_weights(command, points):
    Path("mine.csv").write_text("row,weight\n7,2\n3,1\n40,1\n")
    measures = command("score data.npy --scale 500 --subset mine.csv --json").json["measures"]
    rows = [7, 3, 40]
    _, divergence = plain_scores(points, rows, np.array([0.5, 0.25, 0.25]), 500)
    assert measures["divergence"]["subset"] == pytest.approx(divergence, rel=1e-9)
    assert measures["divergence_fitted_weights"]["subset"] < divergence
    assert measures["entropy"]["subset"] == pytest.approx(plain_scores(points[rows], [0], np.ones(1), 500)[0])
    assert measures["closest_pair"]["subset"] == pytest.approx(pdist(points[rows]).min())


@pytest.mark.parametrize(
    ("job", "measure"), [("diverse", "closest_pair"), ("coreset", "divergence_fitted_weights")]
)
def test_a_selection_beats_random_ones_at_its_own_job(command, job, measure):
    command(f"{job} data.csv -n 8 --method search -o picks.csv")
    records = {record["measure"]: record for record in command("score data.csv --subset picks.csv").records}
    assert float(records[measure]["share_of_random_beaten"]) == 1


def test_files_that_are_scored_together_share_an_encoding_and_a_scale(command):
    random = np.random.default_rng(0)
    tight = random.normal(size=(50, 2)) / 100
    spread = np.repeat([[0, 0], [9, 0], [0, 9]], 20, axis=0) + random.normal(size=(60, 2)) / 100
    pd.DataFrame(tight, columns=["x", "y"]).rename_axis("case").to_csv("tight.csv")
    pd.DataFrame(spread, columns=["x", "y"]).rename_axis("case")[["y", "x"]].to_csv("spread.csv")
    facts = command("score tight.csv spread.csv --json").json
    deviations = np.vstack([tight, spread]).std(axis=0)
    for found, points in zip(facts["files"], (tight, spread), strict=True):
        entropy, _ = plain_scores(points / deviations, [0], np.ones(1), facts["scale"])
        assert (found["rows"], found["entropy"]) == (len(points), pytest.approx(entropy))
    assert facts["files"][0]["effective_count"] < 1.1 < 2 < facts["files"][1]["effective_count"]
    assert "relative to this file's own spread" in command("score tight.csv").err


@pytest.mark.parametrize(
    ("suffix", "options", "alike", "varied"),
    [
        ("txt", "--kernel tfidf", "red fox\nred fox\n", "red fox\nblue sky\nold oak\n"),
        ("smi", "", "CCO\nOCC\n", "CCO a\nc1ccccc1 b\nNC(N)=O c\n"),
        ("g6", "", "Ch\nCh\n", "Ch\nCs\nC~\n"),
    ],
)
def test_files_of_other_objects_are_scored_together(command, suffix, options, alike, varied):
    Path(f"a.{suffix}").write_text(alike)
    Path(f"b.{suffix}").write_text(varied)
    first, second = command(f"score a.{suffix} b.{suffix} {options} --json").json["files"]
    assert first["effective_count"] == pytest.approx(1) and 1.5 < second["effective_count"] < 3


def test_files_that_cannot_be_scored_together_are_refused(command):
    Path("other.csv").write_text("x,z\n1.5,2\n3,1\n")
    assert "data.csv has no column 'z'" in command("score data.csv other.csv").err
    assert "other.csv has no column 'name'" in command("score other.csv data.csv --ignore z").err
    assert len(command("score data.csv other.csv --columns x").records) == 2
    assert "would overwrite" in command("score data.csv other.csv --columns x -o other.csv").err


def test_many_rows_are_weighted_nearly_as_by_newtons_method(command, monkeypatch):
    np.save("many.npy", np.random.default_rng(0).normal(size=(3000, 3)))
    Path("rows.txt").write_text("\n".join(map(str, range(600))))
    line = "score many.npy --subset rows.txt --draws 2 --json"
    exact = command(line).json["measures"]["divergence_fitted_weights"]["subset"]
    for module in "cli.comparing", "solvers.coresets.tuning":
        monkeypatch.setattr(f"kentropy.{module}.MOST_FITTED_AT_ONCE", 550)
    assert exact <= command(line).json["measures"]["divergence_fitted_weights"]["subset"] < 1.1 * exact
