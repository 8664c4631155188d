"""The smoothed coreset: q_h = Σ_j w_j φ_h(x − z_j) on N of the rows, Gaussian φ_h, fitted by likelihood."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from kentropy.baselines.kde.exact import best_mixture, enumeration_work
from kentropy.baselines.kde.mixture import BandwidthRule, Mixture, Tally, explain, log_bumps, log_mix, refit
from kentropy.baselines.kde.search import search
from kentropy.baselines.kde.validation import cross_validate
from kentropy.kernels.base import BLOCK_ENTRIES
from kentropy.kernels.euclidean import EuclideanSpace
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.seeds import seeded
from kentropy.runtime.threads import serial_blas, spans
from kentropy.runtime.validation import as_real, check_count, check_weights, refuse_where

_AUTOMATIC_WORK = 500_000
_EXACT_WORK = 100_000_000


@dataclass(frozen=True)
class SmoothedCoreset:
    """A Gaussian mixture on the rows `indices`, whose coordinates are `atoms`.

    `log_likelihood` is the mean over the fitted rows. If every support was scored, `gap` is a proved bound on
    how much higher it could be, with the bandwidths as they were fixed, fitted or cross-validated.
    """

    indices: Indices
    atoms: Floats
    weights: Floats
    bandwidths: Floats
    log_likelihood: float = math.nan
    gap: float | None = None

    @property
    def exhaustive(self) -> bool:
        return self.gap is not None

    def log_density(self, Y: Any) -> Floats:
        """log q_h at each row of Y."""
        points, dimension = _points(Y, "Y"), self.atoms.shape[1]
        if points.shape[1] != dimension:
            raise InputError(f"Y has {points.shape[1]} columns, but the atoms have {dimension}")
        values = np.empty(len(points))
        for span in spans(len(points), BLOCK_ENTRIES // len(self.atoms)):
            bumps = log_bumps(cdist(self.atoms, points[span], "sqeuclidean"), self.bandwidths, dimension)
            values[span] = log_mix(bumps, self.weights)[0]
        return values


@serial_blas()
def kde_coreset(
    X: Any,
    n: int,
    *,
    bandwidth: Any = "cv",
    per_atom: bool = False,
    min_bandwidth: float = 0.0,
    method: str = "auto",
    folds: int = 5,
    sample_weight: Any = None,
    seed: int = 0,
) -> SmoothedCoreset:
    """Fit a mixture of Gaussian bumps on `n` distinct rows of X (all, if there are fewer), by likelihood.

    Args:
        bandwidth: a number, or one for each row of X, fixes it. "cv" takes the one under which held-out rows
            are likeliest, the atoms and weights being chosen without them. "fit" takes the one with the
            highest likelihood in sample.
        per_atom: give each atom its own bandwidth. With "cv" that is its own spread, shrunk toward a shared
            one by a cross-validated amount. With "fit" it is a local maximum of the likelihood.
        min_bandwidth: the least allowed. "fit" needs one with `per_atom`, or if every distinct row is kept,
            since the likelihood then has no maximum.
        method: "exact" scores every support, and with "fit" bounds the likelihood over all bandwidths. It
            takes no `per_atom`, and refuses if C(M, n) × n × M passes 10⁸. "auto" is exact while that is at
            most 500,000, which covers 4 of 20 rows. "search" swaps atoms; where n × M passes 65,536 it tries
            only some of them in each round, and stops sooner.
        folds: for cross-validation. They split the distinct rows, so that copies do not leak, and it stops
            once 2,000 rows have been held out.
        sample_weight: the mass of each row.
        seed: fixes the folds and the search.
    """
    points = _points(X, "X")
    n = check_count(n, len(points))
    masses = check_weights(sample_weight, len(points), "sample_weight")
    _check_options(min_bandwidth, method, folds)
    # Rows whose squared distance would underflow count as copies.
    resolved = np.where(np.abs(points) < 1e-130, 0.0, points)
    totals = np.bincount(EuclideanSpace(resolved).first_copies(), masses, len(points))
    distinct = np.flatnonzero(totals)
    sample = Tally(points[distinct], totals[distinct] / totals.sum())
    n, rng, smoothing = min(n, len(distinct)), seeded(seed), None
    if not isinstance(bandwidth, str):
        rule = BandwidthRule(_fixed_bandwidths(bandwidth, points, per_atom)[distinct])
    elif bandwidth == "fit":
        _check_bounded(n, len(distinct), per_atom, min_bandwidth)
        rule = BandwidthRule(None, per_atom, min_bandwidth)
    elif bandwidth == "cv":
        if len(distinct) < 2:
            raise InputError("cross-validating a bandwidth needs 2 distinct rows, and X has 1: give a number")
        smoothing = cross_validate(sample, n, per_atom, min_bandwidth, folds, rng)
        rule = BandwidthRule(np.full(len(distinct), smoothing.shared))
    else:
        raise InputError(f"bandwidth must be 'cv', 'fit', a number or one number a row, not {bandwidth!r}")
    mixture, gap = _solve(sample, n, rule, _is_exact(method, len(distinct), n, per_atom), rng)
    if smoothing is not None and per_atom:
        widths = smoothing.bandwidths(mixture.weights, explain(sample, mixture).scatter, len(distinct))
        mixture = refit(sample, replace(mixture, bandwidths=widths), None)
    order = np.argsort(mixture.rows)
    indices, weights = distinct[mixture.rows[order]], mixture.weights[order] / mixture.weights.sum()
    return SmoothedCoreset(
        indices, points[indices], weights, mixture.bandwidths[order], mixture.log_likelihood, gap
    )


def _solve(
    sample: Tally, n: int, rule: BandwidthRule, exact: bool, rng: np.random.Generator
) -> tuple[Mixture, float | None]:
    if exact:
        return best_mixture(sample, n, rule)
    steps = int(np.clip(3_000_000 // (n * len(sample.points)), 5, 1000))
    return refit(sample, search(sample, n, rule, rng), rule, 1e-8, steps), None


def _is_exact(method: str, count: int, n: int, per_atom: bool) -> bool:
    work = enumeration_work(count, n) if min(n, count - n) < 20 else math.inf
    if method == "exact" and per_atom:
        raise InputError("method='exact' cannot fit a bandwidth for each atom: share one, or fix them")
    if method == "exact" and work > _EXACT_WORK:
        raise InputError(
            f"{n} of {count} distinct rows is too many supports for method='exact': use 'search'"
        )
    return method == "exact" or (method == "auto" and not per_atom and work <= _AUTOMATIC_WORK)


def _points(objects: Any, name: str) -> Floats:
    space = EuclideanSpace.of(objects, name)
    if space.unit != 1:
        reach = np.abs(space.points).max() * space.unit
        raise InputError(f"{name} reaches {reach:g}: a density needs coordinates within 1e-100 to 1e100")
    return space.points


def _check_options(min_bandwidth: float, method: str, folds: int) -> None:
    if not (isinstance(min_bandwidth, Real) and 0 <= min_bandwidth < math.inf):
        raise InputError(f"min_bandwidth must be finite and not negative, not {min_bandwidth!r}")
    if method not in ("auto", "exact", "search"):
        raise InputError(f"method must be 'auto', 'exact' or 'search', not {method!r}")
    if not isinstance(folds, int | np.integer) or folds < 2:
        raise InputError(f"folds must be a whole number, 2 or more, not {folds!r}")


def _check_bounded(n: int, count: int, per_atom: bool, min_bandwidth: float) -> None:
    if min_bandwidth == 0 and (per_atom or n == count):
        cause = "each atom has its own bandwidth" if per_atom else f"all {count} distinct rows are kept"
        raise InputError(
            f"the in-sample likelihood grows without limit as a bandwidth shrinks, because {cause}: "
            "give min_bandwidth, or use bandwidth='cv'"
        )


def _fixed_bandwidths(bandwidth: Any, points: Floats, per_atom: bool) -> Floats:
    widths, rows = as_real(bandwidth, "bandwidth").astype(np.float64), len(points)
    if widths.shape not in ((), (rows,)) or per_atom:
        raise InputError(
            f"a fixed bandwidth is one number, or one for each of the {rows} rows, and takes no per_atom; "
            f"got shape {widths.shape} and per_atom={per_atom}"
        )
    widths = np.broadcast_to(widths, rows)
    # A squared distance in bandwidths must not overflow.
    least = 1e-150 * max(1.0, float(np.linalg.norm(np.ptp(points, axis=0))))
    refuse_where(
        ~((widths > least) & (widths < 1e150)),
        widths,
        "bandwidth",
        f"it must lie between {least:.3g} and 1e150",
    )
    return widths
