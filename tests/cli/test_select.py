import os
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import zscore

import kentropy as ke
from kentropy.scoring import distribution as scores

WORKED_EXAMPLE = [*(np.arange(-15, -2) / 10), 0.45, 0.55, 0.65, 0.75, 0.85, 1.65, 1.75]
SHARED = Path(__file__).parents[3] / "shared" / "data"


def test_the_worked_example_comes_out_as_published(command):
    Path("line.csv").write_text("x\n" + "\n".join(f"{x:.2f}" for x in WORKED_EXAMPLE))
    diverse = command("diverse line.csv -n 4 --scale 0.3")
    assert [record["x"] for record in diverse.records] == ["-1.50", "-0.40", "0.65", "1.75"]
    assert "H_K: 1.34579" in diverse.err and "  exhaustive" in diverse.err
    coreset = command("coreset line.csv -n 4 --scale 0.3 --method exact --json").json
    assert [record["x"] for record in coreset["selection"]] == ["-1.20", "-0.60", "0.65", "1.65"]
    assert coreset["weights"] == pytest.approx([0.324205, 0.325021, 0.248110, 0.102663], abs=1e-6)
    assert coreset["divergence"] == pytest.approx(0.2650507646, abs=1e-9)
    assert coreset["exhaustive"] and not coreset["divergence_is_estimate"]


@pytest.mark.parametrize("job", ["diverse", "coreset"])
def test_a_table_is_standardised_and_an_array_is_not(command, points, job):
    def expected(matrix):
        return getattr(ke, job)(matrix, 8, method="search", seed=3).indices.tolist()

    line = "-n 8 --method search --seed 3"
    assert command(f"{job} data.csv {line} --columns x,y").rows == expected(zscore(points))
    assert command(f"{job} data.csv {line} --ignore side,count --no-standardise").rows == expected(points)
    assert command(f"{job} data.npy {line}").rows == expected(points)


def test_the_summary_says_how_each_column_was_used_unless_quiet(command):
    result = command("diverse data.csv -n 3")
    assert result.out.startswith("row,weight,name,x,y,side,count\n")
    for line in ("number, standardised: x, y, count", "category: side", "not measured (ID): name"):
        assert line in result.err
    quiet = command("diverse data.csv -n 3 -q")
    assert (quiet.out, quiet.err) == (result.out, "")


@pytest.mark.parametrize("job", ["diverse", "coreset"])
def test_an_earlier_output_is_extended(command, job):
    first = command(f"{job} data.csv -n 4 --method random -o first.xlsx --json").json["rows"]
    extended = command(f"{job} data.csv -n 9 --keep first.xlsx --method search").rows
    assert len(extended) == 9 and set(first) < set(extended)


@pytest.mark.parametrize(
    ("quotas", "counts"), [("proportional", (4, 2)), ("equal", (3, 3)), ("South, far=5,north=1", (1, 5))]
)
def test_quotas_are_met(command, quotas, counts):
    sides = Counter(
        row["side"] for row in command("diverse data.csv -n 6 --groups side --quotas", quotas).records
    )
    assert (sides["North"], sides["South, far"]) == counts


def test_weight_and_quality_columns_play_their_role_and_are_not_measured(command, points):
    counts, line = np.arange(60) % 5, "data.csv -n 6 --method search --ignore side"
    weighted = ke.coreset(zscore(points), 6, method="search", sample_weight=counts)
    assert command(f"coreset {line} --sample-weight count").rows == weighted.indices.tolist()
    favoured = ke.diverse(zscore(points), 6, method="search", quality=counts)
    assert command(f"diverse {line} --quality count").rows == favoured.indices.tolist()


def test_a_users_own_method_is_run_and_cannot_print_into_the_result(command):
    Path("mine.py").write_text("def last(X, n, *, kernel, seed):\n    print('hi')\n    return [58, 59]\n")
    result = command("coreset data.csv -n 2 --method mine.py:last")
    assert result.rows == [58, 59] and "hi\n" in result.err


def test_a_negative_divergence_is_reported_and_explained(command):
    np.save("star.npy", np.vstack([np.zeros(10), np.eye(10), -np.eye(10)]))
    result = command("coreset star.npy -n 1 --kernel gaussian --scale 1 --json")
    assert result.json["divergence"] == pytest.approx(-0.0482204563, abs=1e-9)
    assert "D_K: -0.0482205" in result.err and "not concave" in result.err


def test_an_estimate_is_labelled_and_comes_with_its_error(command, monkeypatch):
    line = "coreset data.csv -n 8 --method fast --json"
    exact, entropy = command(line).json["divergence"], command("score data.csv --json").json["entropy"]
    monkeypatch.setattr(scores.Distribution, "entropy_is_affordable", lambda *_: False)
    result = command(line)
    assert "an estimate, standard error" in result.err and result.json["divergence_is_estimate"]
    assert 0 < abs(result.json["divergence"] - exact) < 4 * result.json["divergence_standard_error"]
    whole = command("score data.csv --json").json
    assert 0 < abs(whole["entropy"] - entropy) < 4 * whole["entropy_standard_error"]


def test_the_input_is_never_overwritten(command):
    before = Path("data.csv").read_bytes()
    Path("soft.csv").symlink_to("data.csv")
    Path("soft.png").symlink_to("data.csv")
    os.link("data.csv", "hard.csv")
    for option in ("-o data.csv", "-o soft.csv", "-o hard.csv", "-o new/../data.csv", "--plot soft.png"):
        result = command(f"diverse data.csv -n 2 {option}")
        assert result.status == 2 and "would overwrite the input" in result.err
    assert Path("data.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("diverse absent.csv -n 2", "absent.csv: no such file"),
        ("diverse data.csv -n 61", "from 1 to the 60 rows, not 61"),
        ("diverse data.csv -n 2 --scale 0", "'0' is not a positive number"),
        ("diverse data.csv -n 2 --columns z", "no column 'z'; the columns are 'name'"),
        ("diverse data.csv -n 2 --method best", "unknown method 'best': choose from auto"),
        ("diverse data.csv -n 2 --method random --groups side", "--groups works with"),
        ("diverse data.csv -n 2 --quotas equal", "needs --groups"),
        ("diverse data.csv -n 2 --groups side --quotas half", "not 'half'"),
        ("diverse data.csv -n 2 --quality name", "'P0' in column 'name', row 0, is not a number"),
        ("coreset data.csv -n 2 --sample-weight x", "column 'x' has the negative weight"),
        ("coreset data.csv -n 2 -o out.docx", "end its name with"),
        ("coreset data.csv -n 2 -o data.csv/out.csv", "not a folder"),
        ("coreset - -n 2 --keep -", "only one file"),
        ("score data.csv --plot a.png", "add --subset"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(command, line, message):
    result = command(line)
    assert (result.status, result.out) == (2, "") and message in result.err


def test_plots_show_the_users_labels_as_text(command):
    Path("odd.csv").write_text("$a_{ $,day\n1,2020-01-01\n5,2020-03-01\n2,2021-01-01\n9,2020-07-01\n")
    for arguments, label in [
        ("odd.csv", "$a_{ $"),
        ("odd.csv --columns day", "weight of a pick"),
        ("data.csv", "principal component 2"),
    ]:
        assert command(f"diverse {arguments} -n 2 --plot picks.svg").status == 0
        assert label in Path("picks.svg").read_text().replace("\\$", "$")


@pytest.mark.skipif(not SHARED.is_dir(), reason="the shared data is absent")
@pytest.mark.parametrize("name", ["nile", "penguins", "randhie", "thanksgiving"])
def test_real_files_need_no_flags(command, name):
    path = SHARED / f"{name}.csv"
    result = command("coreset -n 10", str(path))
    lines = path.read_text(encoding="utf-8").splitlines()[1:]
    assert [line.split(",", 2)[2] for line in result.out.splitlines()[1:]] == [
        lines[row] for row in result.rows
    ]
    assert sum(float(record["weight"]) for record in result.records) == pytest.approx(1)


def test_a_summary_keeps_the_share_of_rows_with_blanks(command):
    lines = [f"{x},{y}" for x in range(6) for y in range(0, 60, 10)]
    Path("gaps.csv").write_text("\n".join(["x,y", *(f"{x}," for x in range(6)), *lines]))
    result = command("coreset gaps.csv -n 12")
    blank = sum(float(record["weight"]) for record in result.records if not record["y"])
    assert blank == pytest.approx(1 / 7, abs=0.005) and "6 blank cell(s) measured as blanks" in result.err
