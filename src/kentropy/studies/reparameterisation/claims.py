"""Moving the data and the kernel together changes nothing. Moving the data alone does."""

from collections.abc import Iterator
from functools import partial

from kentropy.studies.claims.claim import Claim, bounded, cells, value_of

_UNCHANGED = {
    "entropy_change": ("H_K", 1e-10),
    "divergence_change": ("D_K", 1e-10),
    "diverse_rows_changed": ("the diverse set", 0),
    "coreset_rows_changed": ("the coreset's rows", 0),
    "weight_moved": ("the coreset's weights", 1e-7),
}


def claims() -> Iterator[Claim]:
    change = partial(cells, "reparameterisation", source="fixed")
    for column, (what, tolerance) in _UNCHANGED.items():
        statement = f"Under each of eight maps, the kernel written in the new coordinates keeps {what}"
        yield Claim(statement, change(f"transported_{column}"), 0, tolerance)
    fresh = "a fresh Laplace kernel at half the median distance"
    similar = partial(change, kind="similarity")
    words = "Under a shift with rescaling, or a rotation,"
    yield Claim(f"{words} {fresh} keeps D_K", similar("fresh_divergence_change"), 0, 1e-10)
    yield Claim(f"{words} a refitted isotropic KDE is the same", similar("kde_change"), 0, 1e-10)
    for kind, words in (
        ("affine", "Under the affine map diag(1, 10),"),
        ("nonlinear", "Under each nonlinear map,"),
    ):
        other = partial(change, kind=kind)
        yield bounded(f"{words} {fresh} changes D_K", other("fresh_divergence_change"), ">", 1e-3)
        yield bounded(f"{words} {fresh} moves the coreset's weight", other("fresh_weight_moved"), ">", 0.01)
        yield bounded(f"{words} a refitted isotropic KDE differs", other("kde_change"), ">", 0.01)
    statement = "Differential entropy shifts by E log |det J|"
    yield Claim(statement, cells("reparameterisation_entropy", "error"), 0, 1e-7)
    tie = partial(value_of, "reference_essay", scale=0.75)
    yield Claim("The reconstructed worked example at ℓ = 0.75 has two best diverse sets", tie("tied_sets"), 2)
    yield Claim("The tie goes to the first rows, in any coordinates and order", tie("tie_goes_to_first"), 1)
