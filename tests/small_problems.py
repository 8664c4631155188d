"""Small, awkward selection problems for comparing the exact solvers with brute force."""

from itertools import combinations

import numpy as np

import kentropy as ke

SCALES = [1e-9, 1e-3, 0.02, 0.1, 0.3, 1.0, 3.0, 30.0, 1e6, 1e12]


def points(random, size, dimension):
    """Distinct rows: scattered, on a grid full of ties, or clustered with an outlier."""
    shape = random.integers(3)
    if shape == 0:
        return random.normal(size=(size, dimension))
    if shape == 1:
        side = size + 2 if dimension == 1 else 2 + int(size ** (1 / dimension))
        cells = random.choice(side**dimension, size, replace=False)
        return np.column_stack(np.unravel_index(cells, (side,) * dimension)).astype(float)
    rows = 3.0 * random.integers(3, size=(size, dimension)) + 0.05 * random.normal(size=(size, dimension))
    rows[random.integers(size)] += 50
    return rows


def similarity_matrix(random, size):
    """Symmetric, with many zeros and ties, and seldom positive definite."""
    values = random.choice([0, 0, 0.1, 0.5, 0.9], (size, size))
    upper = np.triu(values if random.integers(2) else random.random((size, size)) ** 3, 1)
    return upper + upper.T + np.eye(size)


def space_and_kernel(random, size, kind, scales=SCALES):
    if kind == "matrix":
        kernel = ke.Precomputed(similarity_matrix(random, size))
        return kernel.space(np.arange(size)), kernel
    family = ke.Gaussian if kind == "gaussian" else ke.Laplace
    kernel = family(random.choice(scales))
    return kernel.space(points(random, size, 1 if kind == "line" else random.integers(2, 4))), kernel


def constraints(random, size, n, group_count):
    """`keep`, `groups` and `quotas`, and a random subset that meets them."""
    rows = np.sort(random.choice(size, n, replace=False))
    keep = np.sort(random.choice(rows, random.integers(n + 1) if random.random() < 0.4 else 0, replace=False))
    groups = random.integers(group_count, size=size)
    return keep, groups, np.bincount(groups[rows], minlength=group_count), rows


def unconstrained(size, n):
    return np.empty(0, np.intp), np.zeros(size, np.intp), np.array([n])


def allowed_subsets(problem):
    groups, wanted = (
        problem.groups.tolist(),
        np.repeat(np.arange(len(problem.quotas)), problem.quotas).tolist(),
    )
    keep = set(problem.keep.tolist())
    for rows in combinations(range(len(problem.space)), problem.n):
        if keep.issubset(rows) and sorted(groups[row] for row in rows) == wanted:
            yield rows


def worked_example():
    return np.concatenate([np.arange(-15, -2) / 10, np.arange(45, 90, 10) / 100, [1.65, 1.75]])
