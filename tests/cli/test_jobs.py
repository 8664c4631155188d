"""--assign, --unlike, shares with --rest, --unit and --min-distance."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import kentropy as ke


def write(name, *lines):
    Path(name).write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize("job", ["diverse", "coreset --kernel laplace", "coreset --method k_medoids"])
def test_every_row_is_assigned_to_its_nearest_pick(command, points, job):
    rows = np.array(command(f"{job} data.npy -n 5 --assign cells.csv").rows)
    cells, distances = pd.read_csv("cells.csv"), cdist(points, points[rows])
    assert list(cells) == ["row", "pick", "distance"] and cells.row.tolist() == list(range(60))
    assert cells.pick.tolist() == rows[distances.argmin(axis=1)].tolist()
    np.testing.assert_allclose(cells.distance, distances.min(axis=1))


@pytest.mark.parametrize("job", ["diverse", "coreset --equal-weights"])
@pytest.mark.parametrize(("share", "count"), [("80%", 48), ("0.25", 15), ("100%", 60)])
def test_the_picks_and_the_rest_are_the_file(command, job, share, count):
    assert command(f"{job} data.csv -n {share} --groups side -o train.csv --rest test.csv").status == 0
    train, test = (pd.read_csv(name, dtype=str) for name in ("train.csv", "test.csv"))
    assert len(train) == count and (train.side == "North").sum() == count * 2 // 3
    both = pd.concat([train.drop(columns="weight"), test]).sort_values("row", key=pd.to_numeric)
    assert both.drop(columns="row").values.tolist() == pd.read_csv("data.csv", dtype=str).values.tolist()


@pytest.mark.parametrize("suffix", ["parquet", "xlsx", "jsonl"])
def test_the_rest_reads_back_and_may_be_empty(command, suffix):
    picked = command(f"diverse data.csv -n 57 --rest rest.{suffix} --assign cells.{suffix}").rows
    assert sorted(picked + command(f"diverse data.csv -n 3 --keep rest.{suffix}").rows) == list(range(60))
    assert command(f"diverse data.csv -n 100% --rest none.{suffix}").status == 0


def test_a_molecule_that_cannot_be_parsed_is_in_the_rest_and_has_no_pick(command):
    write("m.smi", "CCO a", "C1C b", "CCCO c", "c1ccccc1 d")
    assert command("diverse m.smi --min-distance 0.9 --rest rest.csv --assign cells.csv").rows == [0, 3]
    assert pd.read_csv("rest.csv").row.tolist() == [1, 2]
    assert pd.read_csv("cells.csv").pick.fillna(-1).tolist() == [0, -1, 0, 3]


def test_molecules_are_unlike_those_of_a_file_in_another_format(command):
    stock = {"CCCCO": "a", "c1ccccc1N": "b", "FC(F)(F)Br": "c", "O=S1CCCC1": "d"}
    write("stock.smi", *map(" ".join, stock.items()))
    write("stock.csv", "code,Structure,price", *(f"{code},{smiles},0.5" for smiles, code in stock.items()))
    write("mine.smi", "CCCCCO one", "Cc1ccccc1N two")
    write("mine.csv", "SMILES,shelf", "CCCCCO,1", "Cc1ccccc1N,2")
    for data in "stock.smi", "stock.csv --kernel tanimoto --columns Structure --quality price":
        for mine in "mine.smi", "mine.csv":
            assert command(f"diverse {data} -n 2 --unlike {mine}").rows == [2, 3]


def test_another_table_needs_only_the_measured_columns_and_is_in_the_datas_units(command):
    frame = pd.read_csv("data.csv")
    others = frame[["side", "y", "x"]].iloc[:4].assign(x=[9.5, 0.1, 0.2, -0.4])
    others.to_csv("others.csv", index=False)
    expected = ke.diverse(frame[["x", "y", "side"]], 4, unlike=others, quality=frame["count"] * 1.0)
    assert (
        command("diverse data.csv -n 4 --quality count --unlike others.csv").rows == expected.indices.tolist()
    )
    others[["x"]].to_csv("others.csv", index=False)
    assert (
        "--unlike others.csv: there is no column 'y'"
        in command("diverse data.csv -n 4 --unlike others.csv").err
    )


def test_other_texts_come_from_the_same_column_or_from_lines(command):
    texts = ["red apple pie", "fast blue car", "old oak tree"]
    write("t.csv", "title,score", *(f"{text},0.5" for text in texts))
    write(
        "o.csv", "title,note", "red apple tart,an old oak tree grew by the long winding road", "fast car,ok"
    )
    write("o.txt", "red apple tart", "fast car")
    for others in "o.csv", "o.txt":
        assert command(f"diverse t.csv -n 1 --kernel tfidf --quality score --unlike {others}").rows == [2]


@pytest.mark.parametrize(
    "data", ["data.npy", "data.csv --ignore count,side --kernel cosine", "d.npy --kernel distances"]
)
def test_an_earlier_output_can_be_what_to_be_unlike(command, points, data):
    np.save("d.npy", cdist(points, points))
    assert command(f"diverse {data} -n 3 -o first.csv").status == 0
    first = pd.read_csv("first.csv").row.tolist()
    more = command(f"diverse {data} -n 6 --keep first.csv --scale 50").rows
    assert command(f"diverse {data} -n 3 --unlike first.csv --scale 50").rows == sorted(
        set(more) - set(first)
    )


def test_relevant_questions_are_on_different_topics(command):
    topics = [" ".join(f"{topic}{word}" for word in "wxyz") for topic in "abcdefgh"]
    rows = [
        f"{text} {end},{0.9 - 0.03 * place}" for place, text in enumerate(topics) for end in ("", "now", "ok")
    ]
    write("q.csv", "question,relevance", *rows)
    found = command("diverse q.csv -n 5 --kernel tfidf --quality relevance").rows
    assert [row // 3 for row in found] == [0, 1, 2, 3, 4]


def test_whole_days_stand_for_working_days_and_days_off(command):
    busy = np.arange(28) % 7 < 5
    load = np.where(busy[:, None], [40, 90, 80, 50], [30, 40, 45, 35]) + np.random.default_rng(0).random(
        (28, 4)
    )
    times = pd.date_range("2031-03-03", periods=112, freq="6h")
    pd.DataFrame({"time": times, "day": times.date, "load": load.ravel()}).to_csv("h.csv", index=False)
    result = command("coreset h.csv -n 2 --unit day --assign cells.csv --json -o days.csv --plot d.png")
    picks = pd.read_csv("days.csv")
    assert picks.groupby("day").size().tolist() == [4, 4] and result.json["units"] == sorted(set(picks.day))
    assert sorted(picks.groupby("day").weight.sum()) == pytest.approx([2 / 7, 5 / 7], abs=0.05)
    assert (busy[pd.read_csv("cells.csv").pick // 4] == busy.repeat(4)).all()
    assert [use["name"] for use in result.json["columns"] if use["measured"]] == ["load"]
    frame = pd.DataFrame({"time": times, "load": load.ravel()})
    assert ke.coreset(frame, 2, units=times.date).weights == pytest.approx(picks.weight)
    more = command("diverse h.csv -n 25% --unit day --keep days.csv")
    assert len(more.rows) == 28 and set(picks.row) < set(more.rows) and "7 of 28 units" in more.err


def test_a_least_distance_is_reported_and_met(command, points):
    facts = json.loads(command("diverse data.npy --min-distance 300 --json").out)
    assert facts["closest_pair"] >= 300 > cdist(points, points[facts["rows"]]).min(axis=1).max()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("diverse data.csv", "either -n"),
        ("diverse data.csv -n 2 --min-distance 1", "either -n"),
        ("diverse data.csv -n 120%", "share such as 20%"),
        ("diverse data.csv -n nan", "share such as 20%"),
        ("diverse data.csv -n 3 --unit side", "the 2 units"),
        ("diverse data.csv -n 1 --unit count --groups side", "picked whole"),
        ("diverse data.csv -n 2 --unit side --method random", "--unit works with"),
        ("diverse data.csv -n 2 --rest data.csv", "would overwrite the input"),
        ("diverse data.npy -n 2 --unlike data.csv --assign data.csv", "would overwrite the input"),
        ("diverse data.csv -n 2 -o a.csv --rest ./a.csv", "two results"),
        ("diverse data.csv -n 2 --rest -", "needs a file"),
        ("diverse data.csv -n 2 --assign a.docx", "cannot write a.docx"),
        ("diverse data.csv -n 2 --assign a.smi", "cannot write a.smi"),
    ],
)
def test_a_bad_request_is_named(command, line, message):
    result = command(line)
    assert result.status == 2 and message in result.err
