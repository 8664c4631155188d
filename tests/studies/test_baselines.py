import pytest

from kentropy.baselines.dpp import sampling as dpp_sampling
from kentropy.baselines.kde import coreset as kde
from kentropy.figures.style import house_style
from kentropy.studies.claims.claim import all_claims
from kentropy.studies.claims.verdicts import judge
from kentropy.studies.dpp_behaviour import figure as dpp_figure
from kentropy.studies.dpp_behaviour import tables as dpp_behaviour
from kentropy.studies.ordinary_scores import figure as ordinary_figure
from kentropy.studies.ordinary_scores import tables as ordinary_scores
from kentropy.studies.smoothing import figure as smoothing_figure
from kentropy.studies.smoothing import tables as smoothing


def run_dpp():
    return dpp_behaviour.run(points=50, n=5, scale=0.15, draws=50, repeats=2, seed=0)


@pytest.fixture(scope="module")
def tables():
    return ordinary_scores.run(0.3, 5, 0) | smoothing.run([1.0]) | run_dpp()


def failing(tables):
    verdicts = judge([claim for claim in all_claims() if claim.cells.table in tables], tables)
    return " | ".join(verdicts.claim[verdicts.verdict == "fails"])


def test_the_claims_hold(tables):
    assert failing(tables) == ""


def test_a_wrong_density_or_sampler_fails_its_claims(tables, monkeypatch):
    right = kde.log_bumps
    monkeypatch.setattr(kde, "log_bumps", lambda squares, *rest: right(2 * squares, *rest))
    monkeypatch.setattr(
        dpp_sampling, "sample_projection", lambda v, rng: rng.permutation(v.shape[1])[: len(v)]
    )
    failed = failing(tables | smoothing.run([1.0]) | run_dpp())
    assert "overlap" in failed and "h = 0.2 is" in failed and "spectral sampler" in failed
    assert "tr P" not in failed


@pytest.mark.parametrize("figure", [ordinary_figure, smoothing_figure, dpp_figure])
def test_every_panel_has_something_in_it(tables, figure):
    with house_style():
        drawn = figure.draw(
            **{name: tables[name] for name in figure.draw.__annotations__ if name != "return"}
        )
    assert all(axes.has_data() for axes in drawn.axes)
    assert "".join(axes.get_title("left")[1] for axes in drawn.axes) == "abcdefghi"[: len(drawn.axes)]
