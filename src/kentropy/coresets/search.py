"""Coresets by greedy selection and swaps."""

import numpy as np

from kentropy.coresets.quadratic import E, Plan, quadratic_support
from kentropy.coresets.weights import fit_atoms
from kentropy.problems import CoresetProblem, Solution
from kentropy.requests import Effort
from kentropy.scales import median_distance
from kentropy.scores import Distribution
from kentropy.threads import serial_blas


@serial_blas()
def search(problem: CoresetProblem, effort: Effort) -> Solution:
    n, kernel = problem.n, problem.kernel
    typical = median_distance(problem.space.take(slice(0, None, max(1, len(problem.space) // 128))))
    model_kernel = kernel.with_scale(float(np.clip(kernel.length, typical / 8, typical * (4 if kernel.power == 1 else 0.5))))
    if effort.fast:
        plan = Plan(16 * n, 8 * n, 1, 1, 0.0)
    else:
        plan = Plan(E("CAND",32768), max(256,E("POOL",8) * n), E("ROUNDS",6), E("SW",6), E("HEAT",0.02))
    rows = np.sort(quadratic_support(problem, model_kernel, plan, effort))
    data = Distribution.on(problem.space, problem.masses)
    return Solution(rows, fit_atoms(data, problem.space.take(rows), kernel).weights)
