"""The best coreset of a tiny problem by brute force. It shares no code with the package.

Every support of every size is fitted by BFGS on log weights, from two
starts. Each value is the C_K of real weights, so the true optimum is at most the least of them.
"""

from itertools import combinations

import mpmath
import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax


def exact_cross_entropy(exponents, masses, rows, weights):
    """C_K to 60 digits, from the matrix of -log K."""
    with mpmath.workdps(60):
        K = [[mpmath.exp(-mpmath.mpf(float(entry))) for entry in row] for row in exponents]
        p, w = ([mpmath.mpf(float(one)) for one in values] for values in (masses, weights))
        p, w = [one / sum(p) for one in p], [one / sum(w) for one in w]
        under_q = [mpmath.fdot(w, [row[atom] for atom in rows]) for row in K]
        row_terms = sum(mass * mpmath.log(typical) for mass, typical in zip(p, under_q, strict=True) if mass)
        atoms = zip(rows, w, strict=True)
        return float(
            1 - row_terms - sum(one * mpmath.fdot(p, K[at]) / under_q[at] for at, one in atoms if one)
        )


def _score(logs, exponents, masses, rows):
    """C_K and its gradient in the log weights."""
    joint = logs - logsumexp(logs) - exponents[:, rows]
    under_q = logsumexp(joint, axis=1)
    shares = np.exp(joint - under_q[:, None])
    terms = np.exp(-exponents[rows]) @ masses * shares[rows].diagonal()
    gradient = softmax(logs) - masses @ shares - terms + terms @ shares[rows]
    return 1 - masses @ under_q - terms.sum(), gradient


def fitted(exponents, masses, rows):
    """The least C_K found on one support, and its weights."""
    rows, exponents = list(rows), np.minimum(exponents, 1e12)
    cells = np.bincount(exponents[:, rows].argmin(axis=1), masses, len(rows))
    starts = (np.log(cells + 1e-30), np.zeros(len(rows)))
    fits = [minimize(_score, start, (exponents, masses, rows), "BFGS", True, tol=1e-9) for start in starts]
    best = min(fits, key=lambda fit: fit.fun)
    return best.fun, softmax(best.x)


def supports(size, n, keep=(), groups=None, quotas=None):
    """Every set of rows that can carry all the weight of an allowed selection."""
    for count in range(1, n + 1):
        for rows in combinations(range(size), count):
            held = sorted({*rows, *keep})
            if len(held) <= n and (
                groups is None or (np.bincount(groups[held], None, len(quotas)) <= quotas).all()
            ):
                yield rows


def least_cross_entropy(exponents, masses, n, **constraints):
    """To 60 digits, at the best weights found."""
    masses = np.asarray(masses) / np.sum(masses)
    fits = [(*fitted(exponents, masses, rows), rows) for rows in supports(len(masses), n, **constraints)]
    leaders = sorted(fits, key=lambda fit: fit[0])[:3]
    return min(exact_cross_entropy(exponents, masses, rows, weights) for _, weights, rows in leaders)
