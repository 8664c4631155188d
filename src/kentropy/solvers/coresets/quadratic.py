"""A quadratic model of D_K: near q = p it is close to the squared MMD under K(x, y) / √(τ_p(x) τ_p(y))."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.runtime.arrays import Floats, Indices
from kentropy.scoring.scales import median_distance
from kentropy.solvers.problems import CoresetProblem

_LANDMARKS = 128
# Σw = 1 is a penalty this stiff, so that an empty support is a valid start.
_STIFFNESS = 30.0
# Keeps a smooth kernel's systems within the reach of float32.
RIDGE = 1e-4
# The model takes every row's typicality to be at least this many N-ths.
FLOOR = 0.2


class Optimum(NamedTuple):
    """The model's best weights on a support. The last variable is the multiplier of Σw = 1."""

    inverse: Floats
    weights: Floats
    value: float

    def positive_weights(self) -> Floats:
        weights = np.fmax(self.weights[:-1], 1e-3 / len(self.weights))
        return weights / weights.sum()


@dataclass(frozen=True)
class Model:
    """wᵀAw - 2bᵀw over some candidates. A is K times each one's `emphasis`, and of order 1; b is `target`."""

    space: Space
    kernel: Kernel
    groups: Indices
    emphasis: Floats
    target: Floats

    @classmethod
    def near_data(
        cls, problem: CoresetProblem, kernel: Kernel, rows: Indices, random: np.random.Generator
    ) -> Self:
        everything, masses = problem.space, problem.masses
        landmarks, counts = np.unique(random.choice(len(masses), _LANDMARKS, p=masses), return_counts=True)
        typical = everything.sums(everything.take(landmarks), counts / _LANDMARKS, kernel) + FLOOR / problem.n
        emphasis = np.sqrt(np.sum(masses * typical) / typical)
        if len(rows) == len(everything):
            space, sums = everything, everything.self_sums(masses * emphasis, kernel)
        else:
            space = everything.take(rows)
            sums = space.sums(everything, masses * emphasis, kernel)
        return cls(
            space, kernel, problem.groups[rows], emphasis[rows].astype(np.float32), emphasis[rows] * sums
        )

    def gram(self, rows: Indices, columns: Indices | slice) -> Floats:
        """A block of A in float32, without the ridge."""
        block = self.kernel.block(self.space.take(rows), self.space.take(columns)).astype(
            np.float32, copy=False
        )
        block *= self.emphasis[rows, None]
        block *= self.emphasis[columns]
        return block

    def sums(self, rows: Indices) -> Floats:
        """Each candidate's A, summed over `rows`."""
        if len(rows) == 0:
            return np.zeros(len(self.space))
        return self.emphasis * self.space.sums(self.space.take(rows), self.emphasis[rows], self.kernel)

    def solve(self, support: Indices) -> Optimum:
        system = np.ones((len(support) + 1,) * 2)
        if len(support):
            system[:-1, :-1] = self.gram(support, support) + np.diag(RIDGE * self.emphasis[support] ** 2)
        system[-1, -1] = -1 / _STIFFNESS
        inverse, right = np.linalg.inv(system), np.append(self.target[support], 1.0)
        weights = inverse @ right
        return Optimum(inverse, weights, -float(weights @ right))

    def regress(
        self, block: Floats, columns: Indices | slice, optimum: Optimum
    ) -> tuple[Floats, Floats, Floats]:
        """For candidates whose A to the support is `block`: their regression on it, novelty and residual."""
        bordered = np.vstack([block, np.ones(block.shape[1], block.dtype)])
        regression = optimum.inverse.astype(block.dtype) @ bordered
        novelty = (1 + RIDGE) * self.emphasis[columns] ** 2 - np.einsum("ij,ij->j", regression, bordered)
        return regression, novelty, self.target[columns] - optimum.weights.astype(block.dtype) @ bordered


def model_kernel(problem: CoresetProblem) -> Kernel:
    """The kernel at the nearest scale where atoms overlap, and yet float32 tells them apart."""
    space, kernel = problem.space, problem.kernel
    typical = median_distance(space.take(slice(0, None, max(1, len(space) // 64))))
    widest = 16.0 if kernel.power == 1 else 0.5
    return kernel.with_scale(min(max(kernel.length, typical / 8), typical * widest))
