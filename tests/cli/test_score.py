from pathlib import Path

import numpy as np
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
