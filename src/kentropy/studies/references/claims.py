"""The scores and the two problems, against their definitions and against values published by others."""

import math
from collections.abc import Iterator

from kentropy.studies.claims.claim import Cells, Claim, bounded, cells, value_of
from kentropy.studies.references import scale_claims

_ROUNDING = 1e-12


def _value(quantity: str) -> Cells:
    return value_of("reference_scores", quantity)


def claims() -> Iterator[Claim]:
    yield from scale_claims.claims()
    # From 30-digit arithmetic, with C_K as the derivative of H_K.
    for quantity, statement, expected in (
        ("typicality", "τ_q is the mean under q of exp(-‖x-y‖/ℓ)", 0.239360730295315),
        ("entropy", "H_K(p) = -E_p log τ_p", 0.761034641789230),
        ("cross_entropy", "C_K(p, q) = 1 - E_p log τ_q - E_q[τ_p/τ_q]", 1.325567303948698),
        ("divergence", "D_K(p, q) = C_K(p, q) - H_K(p)", 0.564532662159468),
    ):
        yield Claim(f"On a 3-4-5 triangle, {statement}", _value(f"triangle_{quantity}"), expected, _ROUNDING)
    kl = 0.7 * math.log(0.7 / 0.4) + 0.3 * math.log(0.3 / 0.6)
    yield Claim("With K the identity, D_K is the KL divergence", _value("identity_divergence"), kl, _ROUNDING)
    statement = "C_K is the tangent H_K(q) + ∇H_K(q)·(p-q), taken numerically"
    yield Claim(statement, cells("limits_tangent", "error", source="fixed", step=1e-5), 0, 1e-9)
    statement = "Relative entropy without the tangent term is not D_K"
    yield bounded(statement, _value("triangle_tangent_term"), ">", 1e-3)
    yield from _diversity()
    yield from _coreset()
    published = "Effective count of (0.7, 0.3), as sentropy publishes it,"
    yield Claim(f"{published} under the identity", _value("identity_effective_count"), 1.842022775, 5e-10)
    yield Claim(f"{published} with similarity 0.2", _value("overlapping_effective_count"), 1.550224808, 5e-10)


def _diversity() -> Iterator[Claim]:
    statement = "The exact diverse set has the least mean log soft neighbour count of all subsets"
    yield Claim(statement, _value("redundancy_over_enumeration"), 0, _ROUNDING)
    count, share = (cells("limits", name, source="fixed") for name in ("effective_count", "effective_share"))
    yield bounded("The effective count is at least 1, at every ℓ", count, ">=", 1 - _ROUNDING)
    yield bounded("The effective count is at most N, at every ℓ", share, "<=", 1 + _ROUNDING)
    statement = "At large ℓ the formula alone picks an extreme row and its copy"
    yield Claim(statement, _value("copies_in_formula_optimum"), 1)
    yield Claim("No copy is picked while distinct rows remain", _value("copies_picked_of_4"), 0)


def _coreset() -> Iterator[Claim]:
    yield Claim("A coreset's weights meet the KKT conditions", _value("kkt_residual"), 0, 1e-6)
    statement = "Ordinary cross-entropy is infinite for a coreset that omits a row"
    yield Claim(statement, _value("ordinary_cross_entropy"), math.inf)
