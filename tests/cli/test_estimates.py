"""What the commands say of selections too large to score exactly in a moment."""

from pathlib import Path

import numpy as np
import pytest

from kentropy.cli import comparing, scoring, selection_report
from kentropy.scoring import distribution, estimates


@pytest.fixture
def everything_is_slow(monkeypatch):
    def slow():
        for module in (distribution, selection_report):
            monkeypatch.setattr(module, "pairs_are_affordable", lambda *_: False)
        monkeypatch.setattr(estimates, "cross_entropy_is_affordable", lambda *_: False)
        monkeypatch.setattr(comparing, "MOST_ATOMS", 5)

    return slow


@pytest.mark.parametrize(
    ("job", "names"),
    [
        ("diverse", ["entropy", "effective_count"]),
        ("coreset", ["entropy", "effective_count", "cross_entropy", "divergence"]),
    ],
)
def test_every_estimated_key_has_its_standard_error(command, everything_is_slow, job, names):
    line = f"{job} data.csv -n 12 --method fast --scale 1 --json"
    exact = command(line).json
    everything_is_slow()
    rough = command(line).json
    for name in names:
        assert exact[f"{name}_standard_error"] == 0
        assert 0 < abs(rough[name] - exact[name]) < 4 * rough[f"{name}_standard_error"]
    assert rough.get("closest_pair") == exact.get("closest_pair")


def test_a_closest_pair_from_a_sample_is_called_a_bound(command, everything_is_slow):
    everything_is_slow()
    assert "closest pair: at most" in command("diverse data.csv -n 12 --method fast").err


def test_a_subset_too_large_to_fit_is_still_scored(command, everything_is_slow):
    Path("rows.txt").write_text("\n".join(map(str, range(12))))
    line = "score data.csv --subset rows.txt --draws 3 --json"
    exact = command(line).json["measures"]
    everything_is_slow()
    rough = command(line).json["measures"]
    assert set(exact) - set(rough) == {"divergence_fitted_weights"}
    for name, found in rough.items():
        assert abs(found["subset"] - exact[name]["subset"]) <= 4 * found["standard_error"]


def test_a_table_without_blanks_is_encoded_once(command, monkeypatch):
    np.savetxt("full.csv", np.random.default_rng(0).normal(size=(40, 3)), delimiter=",")
    picked = command("coreset full.csv -n 5 -o picks.csv --json").json
    monkeypatch.delattr(scoring, "features")
    scored = command("score full.csv --subset picks.csv --json").json
    assert scored["measures"]["divergence"]["subset"] == pytest.approx(picked["divergence"])
