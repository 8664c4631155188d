"""How determinantal point processes behave."""

from collections.abc import Iterator

from kentropy.studies.claims.claim import Cells, Claim, bounded, cells


def claims() -> Iterator[Claim]:
    def error(identity: str) -> Cells:
        return cells("dpp_identities", "error", identity=identity)

    identities = {
        "probability": "P(Y) = det L_Y / det(I + L)",
        "marginal kernel": "the marginal kernel is P = L(I + L)⁻¹",
        "single": "Pr(i ∈ Y) = P_ii",
        "pair": "Pr(i, j ∈ Y) = P_ii P_jj − P_ij²",
        "size": "E|Y| = tr P",
        "quality": "the norms of the feature vectors are quality scores",
        "scaled": "a k-DPP is unchanged when L is scaled by 1e±100",
    }
    for identity, statement in identities.items():
        yield Claim(f"DPP: {statement}", error(identity), 0, 1e-12)
    yield Claim(
        "As tutorials say: L and the marginal kernel are one matrix, so Pr(i ∈ Y) = L_ii, here 3",
        cells("dpp_marginal", "probability", item=0),
        3,
        1e-12,
        differs="they are two matrices, and Pr(i ∈ Y) is an entry of P = L(I + L)⁻¹",
        instead=0.75,
    )
    yield bounded(
        "DPP: the spectral sampler's item and pair frequencies are right to 4 standard errors",
        error("sampler, in standard errors"),
        "<",
        4,
    )
    for pair, partner, value in ("similar", "(1.4, 0.3)", 0.0289), ("different", "(0.3, 1.5)", 4.7961):
        statement = f"DPP: det L_Y of (1.5, 0.2) with {partner} is their squared volume, {value}"
        yield Claim(statement, cells("dpp_volume", "determinant", pair=pair), value, 1e-12)
    yield Claim(
        "DPP: those determinants' ratio is 165.96",
        cells("dpp_volume", "ratio", pair="different"),
        165.96,
        5e-3,
    )
