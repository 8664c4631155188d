"""The two phases of the spectral sampler: choose eigenvectors, then draw items from their span."""

import numpy as np

from kentropy.runtime.arrays import Floats, Indices


def log_polynomials(log_values: Floats, degree: int) -> Floats:
    """Entry (k, m) is the log of the k-th elementary symmetric polynomial of the first m values."""
    table = np.full((degree + 1, len(log_values) + 1), -np.inf)
    table[0] = 0.0
    for k in range(1, degree + 1):
        np.logaddexp.accumulate(log_values + table[k - 1, :-1], out=table[k, 1:])
    return table


def choose_eigenvectors(table: Floats, k: int, rng: np.random.Generator) -> Indices:
    """k eigenvectors, with probability proportional to the product of their eigenvalues."""
    chosen = np.empty(k, dtype=np.intp)
    stop = table.shape[1] - 1
    # A row of the table is, up to a constant, the log distribution function of the last one chosen.
    for degree, drop in zip(range(k, 0, -1), rng.exponential(size=k), strict=True):
        stop = int(table[degree].searchsorted(table[degree, stop] - drop)) - 1
        chosen[degree - 1] = stop
    return chosen


def eigenvector_marginals(log_values: Floats, k: int) -> Floats:
    """The probability that `choose_eigenvectors` includes each one."""
    before = log_polynomials(log_values, k)
    after = log_polynomials(log_values[::-1], k)[:, ::-1]
    return np.exp(log_values + before[:k, :-1] + after[:k, 1:][::-1] - before[k, -1]).sum(axis=0)


def sample_projection(vectors: Floats, rng: np.random.Generator) -> Indices:
    """One item for each orthonormal row of `vectors`, in O(M·k + k³·log k).

    An item is drawn in proportion to its squared distance from the span of those before it. That never
    exceeds its squared length, so propose by length and accept by the ratio: no step visits all M items.
    """
    k = len(vectors)
    chosen = np.empty(k, dtype=np.intp)
    lengths = np.einsum("ij,ij->j", vectors, vectors)
    cumulative = lengths.cumsum()
    basis = np.empty((k, k))
    count = 0
    while count < k:
        batch = 24 * k // (k - count + 8) + 8
        items = cumulative.searchsorted(rng.random(batch) * cumulative[-1], side="right")
        thresholds = rng.random(batch) * lengths[items]
        residuals = vectors[:, items].T
        residuals -= (residuals @ basis[:count].T) @ basis[:count]
        remaining = np.einsum("ij,ij->i", residuals, residuals)
        start = count
        for place in np.flatnonzero(remaining > thresholds):
            residual = residuals[place]
            residual = residual - (basis[start:count] @ residual) @ basis[start:count]
            if residual @ residual > thresholds[place]:
                residual -= (basis[:count] @ residual) @ basis[:count]
                basis[count] = residual / np.sqrt(residual @ residual)
                chosen[count] = items[place]
                count += 1
                if count == k:
                    break
    return chosen
