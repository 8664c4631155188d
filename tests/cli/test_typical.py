import io
import json

import numpy as np
import pandas as pd
import pytest

import kentropy as ke
from kentropy.cli.main import main


@pytest.fixture
def typical(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder that has a reference file, and new rows whose first three are odd."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    height = random.normal(170, 10, 700).round(1)
    weight = (height - 100 + random.normal(0, 2, 700)).round(1)
    people = pd.DataFrame({"id": range(700), "height": height, "weight": weight})
    people["side"] = random.choice(["left", "right"], 700)
    people.loc[0, ["height", "weight"]] = 185, 55
    people.loc[1, "height"] = 1750
    people.loc[2, "side"] = "both"
    people[:200].to_csv("new.csv", index=False)
    people[200:].to_csv("trusted.csv", index=False)

    def run(line, status=0):
        assert main(["typical", *line.split()]) == status
        return capsys.readouterr()

    return run


def table(printed):
    return pd.read_csv(io.StringIO(printed.out))


@pytest.mark.parametrize(
    "line", ["new.csv", "new.csv --reference trusted.csv", "new.csv --reference trusted.csv --model flow"]
)
def test_the_odd_rows_come_first_with_their_cells(typical, line):
    flagged = table(typical(line))
    assert set(flagged.row[:3]) == {0, 1, 2}
    assert set(flagged.verdict[:3]) == {"too unlikely"}
    assert list(flagged.id) == list(flagged.row)
    assert 8 <= len(flagged) <= 35


def test_log_densities_are_tested_against_the_references_percentiles(typical):
    np.save("held_out.npy", -np.arange(1.0, 100))
    np.save("scores.npy", [-4.0, -5, -95, -96])
    printed = typical("scores.npy --reference held_out.npy --log-density --dimension 10 --all")
    assert list(table(printed).verdict) == ["too likely", "typical", "typical", "too unlikely"]
    assert list(table(printed).p_value) == pytest.approx([0.1, 0.12, 0.12, 0.1])
    assert "0.5 to 9.5 nats" in printed.err
    assert "broad" in printed.err


def test_json_plot_and_a_clashing_column_name(typical, tmp_path):
    pd.DataFrame({"name": ["a", "b", "c"] * 13, "rate": np.arange(39.0)}).to_csv("scores.csv", index=False)
    facts = json.loads(typical("scores.csv --log-density rate --json --plot band.png").out)
    assert (facts["lower"], facts["upper"]) == (-37, -1)
    assert "concentrated" not in facts
    assert [(row["rate"], row["rate.1"]) for row in facts["rows"]] == [(0, "0.0"), (-38, "38.0")]
    assert (tmp_path / "band.png").read_bytes().startswith(b"\x89PNG")


def test_nothing_atypical_gives_just_the_header(typical):
    pd.DataFrame({"logp": [-3.5] * 30}).to_csv("scores.csv", index=False)
    assert (
        typical("scores.csv --log-density --plot band.png").out
        == "row,verdict,atypicality,p_value,rate,logp\n"
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("new.csv --coverage 95", "between 0 and 1"),
        ("new.csv --coverage 0.999", "needs 1999 rows, not 200"),
        ("new.csv --log-density", "say which column"),
        ("new.csv --log-density side", "side"),
        ("new.csv --dimension 3", "goes with --log-density"),
        ("new.csv --reference trusted.csv -o trusted.csv", "would overwrite"),
        ("new.csv --reference trusted.csv -o new.csv", "would overwrite"),
        ("other.csv --reference trusted.csv", "does not match the reference: there is no column 'weight'"),
    ],
)
def test_bad_input_is_named(typical, tmp_path, line, message):
    (tmp_path / "other.csv").write_text("height\n170\n")
    assert message in typical(line, status=2).err


@pytest.mark.parametrize(("usual", "same", "changed"), [(5, 5.0, 5.5), ("ok", "OK", "fault")])
def test_a_change_in_a_column_that_was_constant_is_atypical(typical, usual, same, changed):
    pd.read_csv("trusted.csv").assign(state=usual).to_csv("trusted.csv", index=False)
    states = [None] * 10 + [same] * 170 + [changed] * 20
    pd.read_csv("new.csv").assign(state=states).to_csv("new.csv", index=False)
    flagged = table(typical("new.csv --reference trusted.csv"))
    assert set(flagged.row[np.isinf(flagged.rate)]) == {2, *range(180, 200)}


def test_a_frame_is_judged_as_the_command_judges_its_file(typical):
    trusted, new = pd.read_csv("trusted.csv"), pd.read_csv("new.csv")
    trusted.loc[5, "height"] = new.loc[7, "weight"] = np.nan
    trusted.to_csv("trusted.csv", index=False)
    new.to_csv("new.csv", index=False)
    printed = table(typical("new.csv --reference trusted.csv --all"))
    fitted = ke.TypicalSet.fit(trusted)
    np.testing.assert_allclose(fitted.rates(new), printed.rate)
    assert fitted.verdicts(new.to_numpy()).tolist() == printed.verdict.tolist()
