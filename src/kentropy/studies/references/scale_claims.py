"""The default scales. r is the closest pair of a farthest-point sample of the same size."""

from collections.abc import Iterator
from functools import partial

from kentropy.studies.claims.claim import Claim, bounded, value_of


def claims() -> Iterator[Claim]:
    value = partial(value_of, "reference_scales")
    statement = "Prototypes get a 64th of the median distance between distinct rows"
    yield Claim(statement, value("prototypes_over_median"), 1 / 64, 1e-12)
    statement = "Of two equal classes with one centre in d = 30, the more spread one's weight"
    yield Claim(f"{statement} in a summary", value("spread_class_at_default"), 0.5, 0.1)
    yield bounded(f"{statement} at half the median distance", value("spread_class_at_half_median"), "<", 0.1)
    statement = "On a plain mixture, the comparison scale is half the median distance"
    yield Claim(statement, value("comparison_over_median"), 0.5, 1e-12)
    statement = "At that ℓ a diverse set piles up: its closest pair over r"
    yield bounded(statement, value("closest_pair_at_half_median"), "<", 0.5)
    for place, name in (("sixteenth", "ℓ = r/16"), ("default", "diversity's default ℓ")):
        yield bounded(f"At {name}, the closest pair over r", value(f"closest_pair_at_{place}"), ">=", 0.95)
    statement = "At ℓ = r/16, redundancy over that of the farthest-point sample"
    yield bounded(statement, value("redundancy_at_sixteenth"), "<", 1)
    yield Claim("At ℓ = r/16, the effective count is N = 64", value("effective_count_at_sixteenth"), 64, 1e-4)
    statement = "Redundancy keeps its digits when tiny: its log for two points 100 ℓ apart"
    yield Claim(statement, value("log_redundancy_at_100_scales"), -100, 1e-12)
