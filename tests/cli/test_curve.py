from pathlib import Path

import pytest


@pytest.mark.parametrize(("job", "score"), [("coreset", "divergence"), ("diverse", "effective_count")])
def test_each_point_is_what_the_job_gives_at_that_size(command, job, score):
    curve = command(f"curve data.csv --job {job} -n 6 --json").json["curve"]
    assert [point["n"] for point in curve] == [1, 2, 4, 6]
    for point in curve:
        alone = command(f"{job} data.csv -n {point['n']} --method search --json").json
        assert point[score] == pytest.approx(alone[score], rel=1e-9)


def test_the_curve_reaches_zero_at_every_row_and_is_drawn(command):
    records = command("curve data.csv --sizes 60,5 --plot curve.svg").records
    assert float(records[0]["divergence"]) > 0 == float(records[1]["divergence"])
    assert "Rows picked" in Path("curve.svg").read_text()
    assert "not 61" in command("curve data.csv --sizes 61").err
