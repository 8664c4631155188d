"""Typical sets of a coin, a survey and a Gaussian, and what a change of coordinates keeps."""

import math
from collections.abc import Iterator
from functools import partial

from kentropy.studies.claims.claim import Claim, bounded, cells

_COIN_ENTROPY = 0.7219280948873623


def claims() -> Iterator[Claim]:
    yield from _coin()
    yield from _long_runs()
    yield from _survey_and_shell()
    yield from _two_meanings()


def _coin() -> Iterator[Claim]:
    coin, short = partial(cells, "typical_coin", n=100), partial(cells, "typical_coin_sets", n=10)
    hundred, ten = "100 tosses of a 0.8 coin:", "10 tosses of a 0.8 coin, ε = 0.1 bits:"
    yield Claim(f"{hundred} probability of all heads", coin("probability", heads=100), 2.037036e-10, 5e-17)
    yield Claim(f"{hundred} sequences with 80 heads", coin("sequences", heads=80), 5.3598337e20, 5e12)
    yield Claim(f"{hundred} mass of 70 to 90 heads", coin("mass_within_10_heads", heads=80), 0.991607, 5e-7)
    yield Claim(f"{ten} typical sequences have 8 heads", coin("heads", n=10, typical=1), 8)
    yield Claim(f"{ten} number of typical sequences", coin("sequences", n=10, typical=1), 45, 1e-9)
    yield Claim(f"{ten} mass of the typical set", short("typical_mass"), 0.301990, 5e-7)
    yield Claim(f"{ten} the likeliest sequence is not typical", short("likeliest_is_typical"), 0)


def _long_runs() -> Iterator[Claim]:
    long = partial(cells, "typical_coin_sets", n=100_000)
    for percentile in (5, 95):
        statement = f"-(1/n) log p converges to H: its {percentile}th percentile at n = 100,000, in bits"
        yield Claim(statement, long(f"rate_{percentile}"), _COIN_ENTROPY, 0.005)
    yield Claim("The typical set's mass tends to 1 even as ε shrinks", long("shrinking_mass"), 1, 1e-3)
    statement = "The smallest set is not the typical set: at equal mass and n = 100 it is smaller, in bits"
    yield bounded(statement, long("bits_over_smallest_of_equal_mass", n=100), ">", 0.1)
    statement = "(1/n) log of the typical set's size tends to H as n grows and ε shrinks"
    yield Claim(statement, long("shrinking_size_rate"), _COIN_ENTROPY, 0.01)
    statement = "(1/n) log of the size of the smallest set with 99% of the mass tends to H"
    yield Claim(statement, long("smallest_size_rate"), _COIN_ENTROPY, 0.01)


def _survey_and_shell() -> Iterator[Claim]:
    archetype, shell = partial(cells, "typical_survey", majority_answers=100), partial(cells, "typical_shell")
    yield Claim("The person who gives all 100 majority answers is the likeliest", archetype("rank"), 1)
    statement = "That person is almost surely absent: the expected number among 100,000 respondents"
    yield Claim(statement, archetype("expected_respondents"), 0, 1e-6)
    for dimension in (100, 1000):
        name = f"A Gaussian's samples in d = {dimension}"
        yield Claim(f"{name} lie at radius σ√d", shell("radius_over_root_d", dimension=dimension), 1, 0.01)
        width = shell("width", dimension=dimension)
        yield Claim(f"{name} lie in a shell of constant width σ/√2", width, math.sqrt(0.5), 0.03)
    yield Claim("A Gaussian's mode is not typical in d = 100", shell("mode_is_typical", dimension=100), 0)


def _two_meanings() -> Iterator[Claim]:
    meanings = partial(cells, "typical_meanings")
    yield Claim("A diffeomorphism keeps the typical set's mass", meanings("image_mass"), 0.9, 1e-10)
    for name, words in (("linear", "A linear map"), ("radial", "A map with |det J| constant on level sets")):
        yield Claim(f"{words} keeps level sets", meanings("level_set_range", map=name), 0, 1e-10)
        yield Claim(f"{words} keeps which rows are typical", meanings("verdicts_changed", map=name), 0)
    words = "A map whose |det J| varies along level sets"
    yield bounded(f"{words} does not keep them", meanings("level_set_range", map="exponential"), ">", 1)
    changed = meanings("verdicts_changed", map="exponential")
    yield bounded(f"{words} changes which rows are typical", changed, ">", 0.05)
    transported = meanings("transported_typicality_change")
    yield Claim(
        "Kernel typicality τ is kept by the kernel written in the new coordinates", transported, 0, 1e-10
    )
    statement = "A band from the 5th to the 95th percentile of held-out rows holds 90% of new rows"
    yield Claim(statement, cells("typical_shell", "new_rows_in_band"), 0.9, 0.03)
