"""What the scores tend to at small and large ℓ, and their accuracy there."""

import math
from collections.abc import Iterator
from functools import partial

from kentropy.studies.claims.claim import Claim, cells, value_of

# From 60-digit arithmetic: D_K to the essay's coreset, and H_K of its sample.
_HIGH_PRECISION = {
    "tiny": ("1e-5", 13999.07699703, 2.995732273554),
    "moderate": ("0.3", 0.26509081048132, 1.6182844746846),
    "huge": ("1e12", 2.8250000000025e-14, 1.0867499999997e-12),
}


def claims() -> Iterator[Claim]:
    value = partial(value_of, "reference_scores")
    for name, (scale, divergence, entropy) in _HIGH_PRECISION.items():
        for score, symbol, expected in (("divergence", "D_K", divergence), ("entropy", "H_K", entropy)):
            statement = f"{symbol} at ℓ = {scale} agrees with 60-digit arithmetic"
            yield Claim(statement, value(f"{score}_{name}"), expected, float(f"{1e-12 * expected:.0e}"))
    yield Claim("ℓ·D_K at ℓ = 1e-5 is near the k-medoids cost", value("scaled_divergence_tiny"), 0.14, 2e-5)
    yield Claim("ℓ·D_K at ℓ = 1e12 is the energy distance", value("scaled_divergence_huge"), 0.02825, 1e-12)
    statement = "That energy distance is the square of SciPy's"
    yield Claim(statement, value("scipy_energy_distance_squared"), 0.02825, 1e-12)

    small, large = (partial(cells, "limits", source="fixed", relative_scale=scale) for scale in (1e-10, 1e10))
    yield Claim("As ℓ → 0, H_K tends to Shannon entropy", small("shannon_error"), 0, 1e-12)
    yield Claim("As ℓ → 0, D_K tends to the KL divergence", small("kl_error"), 0, 1e-12)
    yield Claim(
        "As ℓ → 0, ℓ·D_K tends to the mean distance to the nearest atom", small("medoid_error"), 0, 1e-8
    )
    yield Claim("As ℓ → 0, the coreset has the least k-medoids cost", value("cost_over_k_medoids"), 0, 1e-12)
    yield Claim("As ℓ → 0, the effective count tends to N", small("effective_share"), 1, 1e-12)
    yield Claim("As ℓ → ∞, ℓ·D_K tends to the energy distance", large("energy_error"), 0, 1e-8)
    yield Claim("As ℓ → ∞, the effective count tends to 1", large("effective_count"), 1, 1e-8)

    statement = "Half the mass a million ℓ from q has D_K = 500,000 + 1/2 - log 2"
    yield Claim(statement, value("outlier_divergence"), 500_000.5 - math.log(2), 1e-9)
    statement = "50000.000 and 50000.001 have similarity 1/e at ℓ = 0.001"
    yield Claim(statement, value("offset_similarity"), math.exp(-1), 1e-8)
