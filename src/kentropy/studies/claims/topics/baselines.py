"""Ordinary scores, the smoothed coreset and determinantal point processes."""

import math
from collections.abc import Iterator

from kentropy.studies.claims.claim import Cells, Claim, bounded, cells


def claims() -> Iterator[Claim]:
    yield from _ordinary_scores()
    yield from _smoothing()
    yield from _dpp()


def _ordinary_scores() -> Iterator[Claim]:
    yield Claim(
        "Shannon entropy is log N for every subset compared with H_K",
        cells("ordinary_scores", "shannon_entropy"),
        math.log(4),
        1e-12,
    )
    yield Claim(
        "Ordinary cross-entropy is infinite for every subset compared with D_K",
        cells("ordinary_scores", "cross_entropy"),
        math.inf,
    )


def _likelihood(column: str, regime: str, bandwidth: float) -> Cells:
    return cells("smoothing_likelihood", column, regime=regime, bandwidth=bandwidth)


def _smoothing() -> Iterator[Claim]:
    for width, value, tolerance in (
        (0.3, -1.057, 5e-4),
        (0.2, -0.918, 5e-4),
        (0.1, -1.339, 5e-4),
        (0.01, -142.6, 0.05),
    ):
        yield Claim(
            f"Smoothed coreset: the mean log-likelihood at h = {width} is {value}",
            _likelihood("log_likelihood", "shared", width),
            value,
            tolerance,
        )
    interior = "With a shared h and fewer atoms than rows the optimum is interior: the likelihood"
    yield bounded(f"{interior} rises at h = 0.1", _likelihood("slope", "shared", 0.1), ">", 0)
    yield bounded(f"{interior} falls at h = 0.3", _likelihood("slope", "shared", 0.3), "<", 0)
    yield Claim(
        "With every row kept the likelihood diverges as h → 0, its slope in log h being −d",
        _likelihood("slope", "every row kept", 1e-4),
        -1,
        1e-6,
    )
    yield Claim(
        "With an h for each atom the likelihood diverges as one h → 0, its slope in log h being −d/M",
        _likelihood("slope", "per atom", 1e-4),
        -1 / 20,
        1e-6,
    )
    yield Claim(
        "A bump's log peak is −(d/2) log(2πh²)", cells("smoothing_overlap", "log_peak_error"), 0, 1e-12
    )
    yield Claim(
        "The normalised overlap of two bumps is exp(−‖x−y‖²/4h²)",
        cells("smoothing_overlap", "error"),
        0,
        1e-12,
    )
    for column, name in ("difference", "entropy"), ("difference_less_one_bump", "entropy, less one bump's,"):
        statement = f"The mixture's differential {name} is not H_K"
        yield bounded(statement, cells("smoothing_entropy", column, bandwidth=0.3), ">", 0.01)


def _dpp() -> Iterator[Claim]:
    def error(identity: str) -> Cells:
        return cells("dpp_identities", "error", identity=identity)

    identities = {
        "probability": "P(Y) = det L_Y / det(I + L)",
        "marginal kernel": "the marginal kernel is P = L(I + L)⁻¹",
        "single": "Pr(i ∈ Y) = P_ii",
        "pair": "Pr(i, j ∈ Y) = P_ii P_jj − P_ij²",
        "size": "E|Y| = tr P",
        "quality": "the norms of the feature vectors are quality scores",
        "fixed size": "a k-DPP sample has k items",
        "scaled": "a k-DPP is unchanged when L is scaled by 1e±100",
    }
    for identity, statement in identities.items():
        yield Claim(f"DPP: {statement}", error(identity), 0, 1e-12)
    yield bounded("DPP: the marginal kernel is not L", error("marginal kernel against L"), ">", 0.1)
    yield bounded(
        "DPP: the spectral sampler's item and pair frequencies are right to 4 standard errors",
        error("sampler, in standard errors"),
        "<",
        4,
    )
    for pair, partner, value in ("similar", "(1.4, 0.3)", 0.0289), ("different", "(0.3, 1.5)", 4.7961):
        for column, name in ("determinant", "det L_Y"), ("squared_area", "the squared volume"):
            statement = f"DPP: {name} of (1.5, 0.2) with {partner} is {value}"
            yield Claim(statement, cells("dpp_volume", column, pair=pair), value, 1e-12)
    yield Claim(
        "DPP: those determinants' ratio is 165.96",
        cells("dpp_volume", "ratio", pair="different"),
        165.96,
        5e-3,
    )
