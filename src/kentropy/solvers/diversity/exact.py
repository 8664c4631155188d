"""Proves a diverse subset optimal, or bounds how far from optimal it can be."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.scoring.typicality import line_positions
from kentropy.solvers.diversity.deadlines import has_time_for, until_deadline
from kentropy.solvers.diversity.exact_tree import SubsetTree
from kentropy.solvers.diversity.exact_units import Units
from kentropy.solvers.diversity.line_tree import LineTree
from kentropy.solvers.effort import Effort
from kentropy.solvers.problems import DiversityProblem, Solution
from kentropy.solvers.proofs.allowance import Allowance, log_subsets
from kentropy.solvers.proofs.driver import branch_and_bound
from kentropy.solvers.proofs.ties import ROUNDING

# Limits on what is attempted: when asked for a proof, and when choosing automatically.
_MOST_ROWS, _MOST_AUTOMATIC_ROWS = 4096, 1024
_MOST_SLOTS, _MOST_AUTOMATIC_SLOTS = 256, 32
_MOST_AUTOMATIC_LINE_ROWS = 100_000
_MOST_AUTOMATIC_SUBSETS = 1e20
# Below this a value may have lost terms to underflow.
_UNDERFLOW = 1e-250


def prove(
    problem: DiversityProblem, search: Callable[[], Solution], *, automatic: bool, effort: Effort
) -> Solution:
    """The optimal subset, or the best one found when the work or time allowed runs out."""
    allowance = Allowance(
        automatic, None if effort.deadline == math.inf else effort.deadline - time.monotonic()
    )
    if len(problem.keep) == problem.n:
        return Solution(np.sort(problem.keep), exhaustive=True, gap=0.0)
    positions, general = _line_positions(problem, automatic), _general_method_fits(problem, allowance)
    if positions is None and not general:
        allowance.decline(problem, _MOST_ROWS)
        return search() if automatic else _with_plain_gap(problem, search(), effort)
    seed = search()
    general = general and has_time_for(len(problem.space) ** 2 * (problem.space.pair_cost() + 5), effort)
    if positions is not None and not has_time_for(100 * len(positions), effort):
        positions = None
    if positions is None and not general:
        return seed if automatic else _with_plain_gap(problem, seed, effort)
    rows = np.ascontiguousarray(seed.rows, np.intp)
    problem = _without_overflow(problem, rows)
    if positions is not None and not _kept_rows_dominate(problem, rows):
        solution = _improve(problem, rows, positions, allowance)
        if not solution.exhaustive or not _kept_rows_dominate(problem, solution.rows):
            return solution
    if general:
        return _improve(problem, rows, None, allowance)
    allowance.decline(problem, _MOST_ROWS)
    return _with_plain_gap(problem, seed, effort)


def check_reach(problem: DiversityProblem, effort: Effort) -> None:
    """Refuse a proof of too many rows before any time goes into its start."""
    is_large = len(problem.space) > _MOST_ROWS and _line_positions(problem, automatic=False) is None
    if is_large and effort.deadline == math.inf:
        Allowance(False, None).decline(problem, _MOST_ROWS)


def _line_positions(problem: DiversityProblem, automatic: bool) -> Floats | None:
    """The rows' positions, if the method for the line applies."""
    if len(problem.quotas) > 1 or np.ptp(problem.quality):
        return None
    if not 1 < problem.n <= (_MOST_AUTOMATIC_SLOTS if automatic else _MOST_SLOTS):
        return None
    too_long = automatic and len(problem.space) > _MOST_AUTOMATIC_LINE_ROWS
    positions = None if too_long else line_positions(problem.space, problem.kernel)
    # Only the general method treats copies as one choice.
    has_choice_of_copies = positions is not None and len(np.unique(positions)) < problem.n
    return None if has_choice_of_copies else positions


def _general_method_fits(problem: DiversityProblem, allowance: Allowance) -> bool:
    size = len(problem.space)
    if not allowance.automatic:
        return size <= _MOST_ROWS
    affordable = (
        size <= _MOST_AUTOMATIC_ROWS and size**2 * problem.space.pair_cost() < allowance.most_work / 4
    )
    return affordable and log_subsets(problem) <= math.log(_MOST_AUTOMATIC_SUBSETS)


def _without_overflow(problem: DiversityProblem, rows: Indices) -> DiversityProblem:
    """Scales this far below the distances all rank subsets alike, and smaller ones overflow -log K."""
    distances = problem.space.take(rows).distances(problem.space.take(rows))
    least = 1e-50 * distances[np.isfinite(distances) & (distances > 0)].min(initial=math.inf)
    if problem.kernel.length < least < math.inf:
        return replace(problem, kernel=problem.kernel.with_scale(least))
    return problem


def _kept_rows_dominate(problem: DiversityProblem, rows: Indices) -> bool:
    """Whether the kept rows' own score, which the line method cannot leave out, would swamp the choice."""
    if len(problem.keep) < 2:
        return False
    exponents = problem.kernel.exponents(problem.space.take(rows).distances(problem.space.take(rows)))
    np.fill_diagonal(exponents, np.inf)
    return exponents[~np.isin(rows, problem.keep)].min() > exponents.min() + math.log(1e3)


def _improve(
    problem: DiversityProblem, rows: Indices, positions: Floats | None, allowance: Allowance
) -> Solution:
    size = len(problem.space)
    units = Units.around(problem, rows)
    while True:
        tree: SubsetTree | LineTree
        if positions is None:
            tree = SubsetTree(problem, units.pairs(np.arange(size)), units.costs())
            allowance.spent += size**2 * (problem.space.pair_cost() + 5)
        else:
            tree = LineTree(units, positions)
            allowance.spent += 100 * size
        outcome = branch_and_bound(problem, tree, tree.value(rows), rows, allowance)
        rows = outcome.rows
        if not outcome.exhaustive:
            return Solution(rows, gap=units.in_nats(outcome.value - max(outcome.bound, units.least_value())))
        # A subset far better than the seed is beyond what the seed's units resolve.
        finer = Units.around(problem, rows)
        underflowed = abs(outcome.value) < _UNDERFLOW and finer.shift > units.shift
        if not underflowed and (finer.wide or not units.wide):
            return Solution(rows, exhaustive=True, gap=0.0)
        units = finer


def _with_plain_gap(problem: DiversityProblem, solution: Solution, effort: Effort) -> Solution:
    """No subset has a negative redundancy, or more than the n best qualities. The sum needs time."""
    n, quality = problem.n, problem.quality
    with until_deadline(n * n / 2 * problem.space.pair_cost(), effort):
        counts = problem.space.take(solution.rows).self_sums(np.ones(n), problem.kernel)
        shortfall = np.partition(quality, -n)[-n:].mean() - quality[solution.rows].mean()
        return replace(solution, gap=float(np.log(counts).mean() + shortfall) + ROUNDING)
    return solution
