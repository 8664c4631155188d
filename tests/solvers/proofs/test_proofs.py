"""What users see of the exact solvers: refusals, time limits, Ctrl-C, progress and repeatability."""

import numba
import numpy as np
import pytest

import kentropy as ke
from kentropy import progress
from kentropy.solvers.coresets.exact_supports import SupportTree
from kentropy.solvers.diversity.exact_tree import SubsetTree
from kentropy.solvers.proofs import allowance
from kentropy.solvers.proofs.ties import Standings, comes_before

JOBS = [ke.diverse, ke.coreset]


def normal(size, dimension):
    return np.random.default_rng(0).normal(size=(size, dimension))


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize(("size", "n"), [(300, 30), (6000, 8)])
def test_hopeless_problems(job, size, n):
    X, kernel = normal(size, 4), ke.Laplace(1.0)
    with pytest.raises(ValueError, match=r"out of reach.*'search'.*time limit"):
        job(X, n, kernel=kernel, method="exact")
    limited = job(X, n, kernel=kernel, method="exact", time_limit=0.1)
    assert not limited.exhaustive
    assert limited.gap is None if job is ke.coreset else 0 < limited.gap < np.inf
    assert not job(X, n, kernel=kernel).exhaustive


@pytest.mark.parametrize(("job", "tree"), [(ke.diverse, SubsetTree), (ke.coreset, SupportTree)])
def test_ctrl_c_stops_a_proof_between_visits(job, tree, monkeypatch):
    explore, works = tree.explore, []

    def interrupted(self, *arguments):
        if len(works) >= 40:
            raise KeyboardInterrupt
        visit = explore(self, *arguments)
        works.append(visit.work)
        return visit

    monkeypatch.setattr(tree, "explore", interrupted)
    with pytest.raises(KeyboardInterrupt):
        job(normal(300, 4), 30, kernel=ke.Laplace(1.0), method="exact", time_limit=1000)
    assert max(works) < 2e8


def test_a_proof_shows_its_progress(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_DELAY_SECONDS", 0)
    with progress.show_progress():
        ke.diverse(normal(40, 2), 5, method="exact")
    assert "Proving" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("job", "shape", "n"),
    [
        (ke.diverse, (90, 2), 10),
        (ke.diverse, (900, 1), 32),
        (ke.coreset, (24, 2), 4),
        (ke.coreset, (300, 1), 12),
    ],
)
def test_counted_work_and_answers_ignore_the_thread_count(job, shape, n, monkeypatch):
    seen, used_up = [], allowance.Allowance.used_up
    monkeypatch.setattr(allowance.Allowance, "used_up", lambda self: seen.append(self.spent) or used_up(self))
    runs, threads = [], numba.get_num_threads()
    try:
        for count in (1, threads):
            numba.set_num_threads(count)
            selection = job(normal(*shape), n, kernel=ke.Laplace(0.5))
            runs.append((selection.indices.tolist(), selection.weights.tolist(), selection.gap, seen.copy()))
            seen.clear()
    finally:
        numba.set_num_threads(threads)
    assert len(runs[0][-1]) > 2
    assert runs[0] == runs[1]


def test_copies_are_not_candidates():
    X = np.array([0.0, 0.0, 1.0, 5.0, 5.0, 2.0])
    assert ke.diverse(X, 4, kernel=ke.Laplace(1e6), method="exact").indices.tolist() == [0, 2, 3, 5]


def test_close_kept_rows_do_not_hide_the_rest_of_the_choice():
    X = np.array([0.0, 1e-4, 1.0, 1.1, 2.0, 4.0])
    selection = ke.diverse(X, 4, kernel=ke.Laplace(1e-3), method="exact", keep=[0, 1])
    assert sorted(selection.indices) == [0, 1, 4, 5]


def test_a_leader_that_drops_out_of_the_tie_forces_a_recount():
    standings = Standings(1 + 1.5e-10, np.array([0, 1]))
    standings.add(1 + 0.7e-10, np.array([4, 5]))
    assert standings.window().rows.tolist() == [0, 1]
    standings.add(1.0, np.array([6, 7]))
    assert standings.leader()[1].tolist() == [4, 5]
    assert standings.needs_recount()
    standings.window()
    assert not standings.needs_recount()


def test_row_order_is_that_of_sorted_lists():
    random = np.random.default_rng(0)
    for _ in range(500):
        rows, rival = random.integers(6, size=3), np.sort(random.choice(6, 3, replace=False))
        assert comes_before(rows, rival) == (sorted(rows) < rival.tolist())
