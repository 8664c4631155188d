"""Several files as one data set, read whole and in pieces."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pieces import in_pieces as in_pieces
from scipy.spatial.distance import cdist

import kentropy as ke


@pytest.fixture(params=["whole", "in pieces"])
def frame(request, command, in_pieces):
    """Saved as `all.csv`, and in three parts in each of `csv/` and `parquet/`."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(6000, 2)).round(4), columns=["x", "y"]).sort_values("x")
    frame = frame.assign(file=[f"scan{row}.tif" for row in range(6000)], mass=random.integers(1, 4, 6000))
    frame = frame.assign(side=np.where(frame.x > 1, "East", "West")).reset_index(drop=True)
    frame.to_csv("all.csv", index=False)
    for kind in "csv", "parquet":
        Path(kind).mkdir()
        for part in range(3):
            getattr(frame[2000 * part : 2000 * (part + 1)], f"to_{kind}")(
                f"{kind}/{part}.{kind}", index=False
            )
    if request.param == "whole":
        in_pieces()
    return frame


@pytest.mark.parametrize("job", ["diverse", "coreset"])
def test_the_output_names_each_file_and_row(command, frame, job):
    picked = command(f"{job} csv/2.csv csv/0.csv -n 8 --plot picks.png")
    assert list(picked.records[0])[:7] == ["row", "weight", "file", "file_row", "x", "y", "input_file"]
    for record in picked.records:
        part, row = int(Path(record["file"]).stem), int(record["file_row"])
        assert record["input_file"] == f"scan{2000 * part + row}.tif"
        assert int(record["row"]) == row + 2000 * (part == 0)
    assert "4,000 rows in 2 files" in picked.err and Path("picks.png").exists()
    assert "file_row" not in command(f"{job} all.csv -n 8").records[0]


@pytest.mark.parametrize("job", ["diverse", "coreset"])
def test_a_folder_gives_what_python_gives(command, frame, job):
    facts, expected = command(f"{job} parquet -n 9 --json").json, getattr(ke, job)("parquet", 9)
    assert facts["rows"] == expected.indices.tolist() and facts["weights"] == expected.weights.tolist()
    assert facts["files"][1] == {"file": "parquet/1.parquet", "rows": 2000} and facts["data_rows"] == 6000


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_the_rest_and_the_assignment(command, frame, kind):
    line = f"coreset {kind} -n 7 --columns x,y --no-standardise --scale 1"
    assert command(f"{line} -o p.{kind} --rest r.{kind} --assign a.{kind}").status == 0
    picks, rest, assigned = (getattr(pd, f"read_{kind}")(f"{name}.{kind}") for name in "pra")
    both = pd.concat([picks, rest]).sort_values("row").rename(columns={"file": "shard", "input_file": "file"})
    pd.testing.assert_frame_equal(both[frame.columns].reset_index(drop=True), frame)
    distances = cdist(frame[["x", "y"]], picks[["x", "y"]])
    assert assigned.pick.tolist() == picks.row[distances.argmin(axis=1)].tolist()
    np.testing.assert_allclose(assigned.distance, distances.min(axis=1), atol=1e-12)


def test_keep_groups_quality_and_unlike(command, frame):
    first = command("diverse csv -n 3 -o first.csv")
    frame[["x", "y", "mass", "side"]][:5].to_csv("owned.csv", index=False)
    line = "diverse csv -n 8 --keep first.csv --groups side --quotas equal --quality mass --unlike owned.csv"
    rows = command(line).rows
    assert first.status == 0 and set(pd.read_csv("first.csv").row) < set(rows)
    assert (frame.side[rows] == "East").sum() == 4
    frame[["file"]][4000:4002].to_csv("named.csv", index=False)
    assert {4000, 4001} < set(command("coreset csv -n 5 --keep named.csv --sample-weight mass").rows)


def test_scores_are_those_of_the_one_file(command, frame, in_pieces):
    frame.assign(y=frame.y.mask(frame.index % 9 == 0))[:2000].to_csv("csv/0.csv", index=False)
    pd.concat(map(pd.read_csv, sorted(Path("csv").iterdir()))).to_csv("all.csv", index=False)
    assert command("coreset csv -n 10 -o picks.csv").status == 0
    assert command("score csv --subset picks.csv --draws 2").status == 0
    # A blank is estimated from other donors in each case.
    pd.read_csv("picks.csv").dropna()[["row", "weight"]].to_csv("rows.csv", index=False)
    alone, subset = (
        command("score csv --json").json,
        command("score csv --subset rows.csv --draws 3 --json").json,
    )
    in_pieces()
    exact = command("score all.csv --subset rows.csv --draws 3 --json").json
    assert alone["entropy"] == pytest.approx(command("score all.csv --json").json["entropy"], rel=0.04)
    for name, measure in exact["measures"].items():
        assert subset["measures"][name]["subset"] == pytest.approx(measure["subset"], rel=0.1), name


def test_options_that_need_every_row_still_work(command, frame):
    assert len(command("diverse csv --min-distance 3").rows) > 3
    assert len(command("coreset csv -n 3 --method random").rows) == 3


def test_no_result_lands_in_the_folder_or_on_a_shard(command, frame):
    assert "would be read as part of csv" in command("diverse csv -n 3 -o csv/picks.csv").err
    assert "would overwrite the input" in command("diverse csv -n 3 -o csv/1.csv").err


def test_a_file_name_is_never_a_formula(command, frame):
    Path("csv/0.csv").rename("=1+1.csv")
    assert {record["file"] for record in command("diverse =1+1.csv csv -n 6").records} >= {"'=1+1.csv"}
