"""What smoothing a subset does to its likelihood and entropy."""

from collections.abc import Iterator

from kentropy.studies.claims.claim import Cells, Claim, bounded, cells


def _likelihood(column: str, regime: str, bandwidth: float) -> Cells:
    return cells("smoothing_likelihood", column, regime=regime, bandwidth=bandwidth)


def claims() -> Iterator[Claim]:
    for width, value, tolerance in (
        (0.3, -1.057, 5e-4),
        (0.2, -0.918, 5e-4),
        (0.1, -1.339, 5e-4),
        (0.01, -142.6, 0.05),
    ):
        yield Claim(
            f"Reconstructed worked example, smoothed: the mean log-likelihood at h = {width} is {value}",
            _likelihood("log_likelihood", "shared", width),
            value,
            tolerance,
        )
    interior = "With a shared h and fewer atoms than rows the optimum is interior: the likelihood"
    yield bounded(f"{interior} rises at h = 0.1", _likelihood("slope", "shared", 0.1), ">", 0)
    yield bounded(f"{interior} falls at h = 0.3", _likelihood("slope", "shared", 0.3), "<", 0)
    yield Claim(
        "As has been said: with one shared h, the in-sample likelihood grows without bound as h → 0",
        _likelihood("slope", "shared", 1e-4).tested("<", 0),
        1,
        differs="it falls to −∞ unless every row is kept or each atom has its own h",
        instead=0,
    )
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
