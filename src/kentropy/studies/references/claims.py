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
    zeros = {
        "kernel_error": "The Laplace kernel is exp(-‖x-y‖/ℓ)",
        "kernel_asymmetry": "K is symmetric",
        "kernel_diagonal_error": "K(x, x) = 1",
        "kernel_entries_outside_0_1": "0 ≤ K ≤ 1",
        "typicality_error": "Typicality is the weighted mean of K",
        "entropy_error": "H_K(p) = -E_p log τ_p",
        "cross_entropy_error": "C_K(p, q) = 1 - E_p log τ_q - E_q[τ_p/τ_q]",
        "divergence_error": "D_K(p, q) = C_K(p, q) - H_K(p)",
        "self_divergence": "D_K(p, p) = 0",
        "diverse_weight_error": "A diverse set has weights 1/N",
        "redundancy_over_enumeration": "The diverse set has the least mean log soft neighbour count",
        "block_cross_entropy_error": "A coreset's C_K is finite, and needs only the M×N block of K",
        "identity_entropy_error": "With K the identity, H_K is Shannon entropy",
        "identity_divergence_error": "With K the identity, D_K is the KL divergence",
    }
    for quantity, statement in zeros.items():
        yield Claim(statement, _value(quantity), 0, _ROUNDING)
    statement = "C_K is the tangent H_K(q) + ∇H_K(q)·(p-q), taken numerically"
    yield Claim(statement, cells("limits_tangent", "error", source="fixed", step=1e-5), 0, 1e-9)
    statement = "Relative entropy without the tangent term is not D_K"
    yield bounded(statement, _value("tangent_term_size"), ">", 1e-3)
    yield from _diversity()
    yield from _coreset()
    published = "Effective count of (0.7, 0.3), as sentropy publishes it,"
    yield Claim(f"{published} under the identity", _value("identity_effective_count"), 1.842022775, 5e-10)
    yield Claim(f"{published} with similarity 0.2", _value("overlapping_effective_count"), 1.550224808, 5e-10)


def _diversity() -> Iterator[Claim]:
    yield Claim("A diverse set has exactly N rows (N = 5)", _value("diverse_rows"), 5)
    yield Claim("H_K + redundancy = log N", _value("entropy_plus_redundancy"), math.log(5), _ROUNDING)
    yield Claim(
        "A subset's Shannon entropy is log N", _value("subset_shannon_entropy"), math.log(5), _ROUNDING
    )
    count, share = (cells("limits", name, source="fixed") for name in ("effective_count", "effective_share"))
    yield bounded("The effective count is at least 1, at every ℓ", count, ">=", 1 - _ROUNDING)
    yield bounded("The effective count is at most N, at every ℓ", share, "<=", 1 + _ROUNDING)
    statement = "At large ℓ the formula alone picks an extreme row and its copy"
    yield Claim(statement, _value("copies_in_formula_optimum"), 1)
    yield Claim("No copy is picked while distinct rows remain", _value("copies_picked_of_4"), 0)
    yield Claim("A copy is picked when N exceeds the distinct rows", _value("copies_picked_of_6"), 1)


def _coreset() -> Iterator[Claim]:
    yield bounded("A coreset has at most N rows", _value("coreset_rows"), "<=", 4)
    yield Claim("A coreset's weights sum to 1", _value("coreset_weight_sum"), 1, _ROUNDING)
    yield bounded("A coreset's weights are not negative", _value("coreset_least_weight"), ">=", 0)
    yield Claim("A coreset's weights meet the KKT conditions", _value("kkt_residual"), 0, 1e-6)
    statement = "Ordinary cross-entropy is infinite for a coreset that omits a row"
    yield Claim(statement, _value("ordinary_cross_entropy"), math.inf)
