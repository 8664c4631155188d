"""Moving the data and the kernel together changes nothing. Moving the data alone does."""

from collections.abc import Iterator
from functools import partial

from kentropy.studies.claims.claim import Claim, bounded, cells, value_of

_MAPS = {
    "affine": "an affine map",
    "cubic": "a cubic map",
    "exponential": "an exponential map",
    "logistic": "a logistic map",
    "reversing": "an order-reversing map",
    "bend": "a nonlinear map of the plane",
}
_UNCHANGED = {
    "entropy_change": ("H_K", 1e-10),
    "divergence_change": ("D_K", 1e-10),
    "diverse_rows_changed": ("the diverse set", 0),
    "coreset_rows_changed": ("the coreset's rows", 0),
    "weight_moved": ("the coreset's weights", 1e-7),
}


def claims() -> Iterator[Claim]:
    change = partial(cells, "reparameterisation", source="fixed")
    for key, name in _MAPS.items():
        for column, (what, tolerance) in _UNCHANGED.items():
            statement = f"Under {name}, a transported kernel keeps {what}"
            yield Claim(statement, change(f"transported_{column}", map=key), 0, tolerance)
    nonlinear, affine = partial(change, kind="nonlinear"), partial(change, kind="affine")
    statement = "Under each nonlinear map, a fresh Laplace kernel"
    yield bounded(f"{statement} changes D_K", nonlinear("fresh_divergence_change"), ">", 1e-3)
    yield bounded(f"{statement} moves the coreset's weight", nonlinear("fresh_weight_moved"), ">", 0.01)
    yield bounded("Under each nonlinear map, a refitted KDE differs", nonlinear("kde_change"), ">", 0.01)
    yield Claim("Under an affine map, a fresh kernel keeps D_K", affine("fresh_divergence_change"), 0, 1e-10)
    yield Claim("Under an affine map, a refitted KDE is the same", affine("kde_change"), 0, 1e-10)
    statement = "Differential entropy shifts by E log |det J|"
    yield Claim(statement, cells("reparameterisation_entropy", "error"), 0, 1e-7)
    tie = partial(value_of, "reference_essay", scale=0.75)
    yield Claim("The worked example at ℓ = 0.75 has two best diverse sets", tie("tied_sets"), 2)
    yield Claim("The tie goes to the first rows, in any coordinates and order", tie("tie_goes_to_first"), 1)
