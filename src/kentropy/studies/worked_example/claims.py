"""The essay's worked example, N = 4. The essay lists no observations, so the twenty are reconstructed."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from kentropy.studies.claims.claim import Claim, value_of


class _Expected(NamedTuple):
    diverse: tuple[float, ...]
    entropy: float
    effective_count: float
    printed_count: float
    weights: tuple[float, ...]
    divergence: float


_ATOMS = -1.2, -0.6, 0.65, 1.65
_NARROW, _WIDE = (-1.5, -0.4, 0.65, 1.75), (-1.5, -0.6, 0.85, 1.75)
_EXPECTED = {
    0.15: _Expected(
        _NARROW, 1.385185151, 3.9956, 3.995, (0.325036, 0.324596, 0.249971, 0.100397), 0.5814536383
    ),
    0.3: _Expected(
        _NARROW, 1.345793055, 3.8412, 3.842, (0.324205, 0.325021, 0.248110, 0.102663), 0.2650507646
    ),
    1.5: _Expected(_WIDE, 0.692849142, 1.9994, 2.000, (0.319120, 0.324350, 0.246914, 0.109615), 0.0296504933),
}
_REASON = "the essay takes exp of the entropy after rounding it to three decimals"


def claims() -> Iterator[Claim]:
    for scale, expected in _EXPECTED.items():
        value, name = (
            partial(value_of, "reference_essay", scale=scale),
            f"Reconstructed worked example, ℓ = {scale}:",
        )
        for place, point in enumerate(expected.diverse, start=1):
            yield Claim(f"{name} diverse point {place}", value(f"diverse_{place}"), point)
        yield Claim(f"{name} H_K", value("entropy"), expected.entropy, 5e-10)
        count, printed = value("effective_count"), expected.printed_count
        statement = f"{name} effective count as printed"
        yield Claim(statement, count, printed, 5e-4, _REASON, expected.effective_count)
        statement = f"{name} the printed count is exp of the rounded entropy"
        yield Claim(statement, value("exp_of_rounded_entropy"), printed, 5e-4)
        for place, (atom, weight) in enumerate(zip(_ATOMS, expected.weights, strict=True), start=1):
            yield Claim(f"{name} coreset point {place}", value(f"atom_{place}"), atom)
            yield Claim(f"{name} coreset weight {place}", value(f"weight_{place}"), weight, 1e-6)
        yield Claim(f"{name} D_K", value("divergence"), expected.divergence, 5e-11)
        statement = f"{name} no rows and weights have a D_K lower by more than this share"
        yield Claim(statement, value("relative_gap"), 0, 1e-6)
