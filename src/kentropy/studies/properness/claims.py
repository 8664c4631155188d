"""Where D_K can be negative, and the weight problem's lack of convexity."""

from collections.abc import Iterator
from functools import partial

from kentropy.studies.claims.claim import Claim, bounded, cells, value_of

_value = partial(value_of, "reference_concavity")
_COUNTEREXAMPLES = {
    "three_points": ("three points, Gaussian kernel", -0.000209846548700692, 1e-15),
    "gaussian_star": ("a star in d = 10, Gaussian kernel", -0.0482204563, 5e-11),
    "laplace_star": ("a star in d = 200, Laplace kernel", -0.1380843416, 5e-11),
}


def claims() -> Iterator[Claim]:
    yield Claim("No violation of concavity is found for Laplace on a line", _value("line_search"), 0)
    yield Claim(
        "No violation is found for its pullback to u = eˣ, written in u", _value("pullback_search"), 0
    )
    for quantity, (name, expected, tolerance) in _COUNTEREXAMPLES.items():
        yield Claim(f"D_K is negative on {name}", _value(quantity), expected, tolerance)
        yield bounded(f"The search finds a witness on {name}", _value(f"{quantity}_search"), "<", 0)
    for quantity, name in (("cosine", "cosine"), ("tanimoto", "Tanimoto"), ("l1_laplace", "L1-Laplace")):
        yield bounded(f"Concavity fails for {name} similarity", _value(f"{quantity}_search"), "<", 0)
    yield from _stars()
    yield from _sparse_cluster()
    chord = {"first": ("(0.88, 0.1, 0.02)", 3.105225), "second": ("(0.8, 0.2, 0)", 3.143423)}
    for place, (weights, expected) in (chord | {"middle": ("their midpoint", 3.129346)}).items():
        yield Claim(f"On the points 0, 4, 5, C_K at {weights}", _value(f"chord_{place}"), expected, 5e-7)
    yield bounded("The weight problem is not convex: that is above the chord", _value("above_chord"), ">", 0)


def _stars() -> Iterator[Claim]:
    """ℓ is in units of the distance between arms."""
    star = partial(cells, "reference_stars", "divergence", dimension=200)
    for kernel, relation in (("Gaussian", "<"), ("Laplace", ">")):
        name, values = f"On a star with 400 arms, the {kernel} D_K is", partial(star, kernel=kernel.lower())
        yield bounded(f"{name} < 0 at ℓ = 1/4", values(relative_scale=0.25), "<", 0)
        yield bounded(f"{name} {relation} 0 from ℓ = 1/3 to 8", values(over_a_third=1), relation, 0)


def _sparse_cluster() -> Iterator[Claim]:
    name = "One sparse cluster in d = 100:"
    yield Claim(f"{name} half the median distance", _value("cluster_half_median"), 7.7, 0.1)
    statement = f"{name} D_K there, with its mass on the origin"
    yield Claim(statement, _value("cluster_divergence_at_median"), -0.06, 0.005)
    yield Claim(f"{name} half its own spacing", _value("cluster_half_spacing"), 21, 0.5)
    statement = f"{name} the comparison scale is not half the median, but half that spacing"
    yield Claim(statement, _value("cluster_comparison_scale"), 21, 0.5)
    for statement, quantity, relation in (
        ("that coreset's D_K is positive at half its spacing", "divergence_at_spacing", ">"),
        ("the optimiser finds a negative D_K at half the median", "optimised_at_median", "<"),
        ("the optimised D_K is positive at half its spacing", "optimised_at_spacing", ">"),
    ):
        yield bounded(f"{name} {statement}", _value(f"cluster_{quantity}"), relation, 0)
