from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ks_2samp

import kentropy as ke


def test_coreset_and_score_agree_on_what_a_subset_is_worth(command):
    Path("gaps.csv").write_text(Path("data.csv").read_text().replace(",3\n", ",\n"))
    picked = command("coreset gaps.csv -n 10 -o picks.csv --json")
    scored = command("score gaps.csv --subset picks.csv --json")
    for key in "worth_in_random_rows", "worst_column", "worst_column_gap":
        assert scored.json[key] == pytest.approx(picked.json[key])
    assert scored.json["measures"]["divergence"]["subset"] == pytest.approx(picked.json["divergence"])
    assert 20 < picked.json["worth_in_random_rows"] < 60
    assert all("random rows" in result.err and "worst column" in result.err for result in (picked, scored))


def test_the_worst_column_is_the_one_that_a_subset_distorts(command, points):
    rows = np.argsort(points[:, 1])[:20]
    Path("low.txt").write_text("\n".join(map(str, rows)))
    facts = command("score data.csv --subset low.txt --json").json
    assert facts["worst_column"] == "y" and facts["worth_in_random_rows"] < 15
    assert facts["worst_column_gap"] == pytest.approx(ks_2samp(points[:, 1], points[rows, 1]).statistic)


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ("", {}),
        ("--purpose prototypes", {"purpose": "prototypes"}),
        ("--equal-weights", {"equal_weights": True}),
        ("--scale 700", {"kernel": ke.Laplace(700)}),
        ("--kernel summary --scale 3", {"kernel": ke.Summary(3)}),
    ],
)
def test_the_command_gives_pythons_rows(command, points, options, arguments):
    expected = ke.coreset(points, 9, **arguments).indices.tolist()
    assert command(f"coreset data.npy -n 9 {options}").rows == expected


@pytest.mark.parametrize("line", ["coreset data.csv -n 9", "score data.csv --subset rows.txt"])
def test_each_columns_distribution_is_drawn(command, line):
    Path("rows.txt").write_text("1\n5\n9\n")
    assert command(f"{line} --plot columns.svg --plot-columns").status == 0
    assert all(f"<!-- {text} -->" in Path("columns.svg").read_text() for text in ("x", "y", "side", "north"))
    assert "--plot-columns needs --plot" in command(f"{line} --plot-columns").err


def test_objects_without_columns_are_probed_by_their_distances(command):
    Path("texts.txt").write_text("\n".join(f"w{row % 3} v{row % 5} u{row}" for row in range(30)))
    facts = command("coreset texts.txt --kernel tfidf -n 30 --json").json
    assert facts["worth_in_random_rows"] == pytest.approx(30) and "worst_column" not in facts
    assert "needs a table" in command("coreset texts.txt --kernel tfidf -n 3 --plot p.png --plot-columns").err


def test_a_baseline_has_no_purpose(command):
    assert "--purpose works with" in command("coreset data.csv -n 3 --method random --purpose summary").err
