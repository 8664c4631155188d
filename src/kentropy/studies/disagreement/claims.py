"""Claims about a committee's disagreement."""

from collections.abc import Iterator

from kentropy.studies.claims.claim import Cells, Claim, bounded, cells

# The entropy, in bits, of the weights 1/2, 1/4, 1/8 and 1/8.
_WEIGHT_ENTROPY = 1.75


def _value(case: str) -> Cells:
    return cells("disagreement", "value", case=case)


def claims() -> Iterator[Claim]:
    yield Claim(
        "JSD of (0.3, 0.3, 0.4) and (0.5, 0.5, 0), in bits", _value("reference"), 0.23645279766, 1e-11
    )
    yield Claim(
        "SciPy's jensenshannon is the square root of that JSD in nats",
        _value("reference_by_scipy"),
        0.23645279766,
        1e-11,
    )
    yield Claim("JSD of (0.5, 0.5, 0) and (0, 0.5, 0.5)", _value("shifted"), 0.5, 1e-14)
    yield Claim(
        "That JSD stands when each member lists only its own labels", _value("shifted_by_name"), 0.5, 1e-14
    )
    yield Claim(
        "As a known shortcut has it: dropping each member's zeros keeps that JSD",
        _value("shifted_without_zeros"),
        0.5,
        1e-14,
        differs="the labels no longer line up, so the two members look the same",
        instead=0,
    )
    yield Claim(
        "JSD is H(Σ w p) − Σ w H(p) with 0 log 0 = 0: largest error", _value("sparse_error"), 0, 1e-12
    )
    yield bounded("JSD of nearly equal members is never negative", _value("nearly_equal_lowest"), ">=", 0)
    yield bounded("JSD is at most H(w)", _value("sparse_highest"), "<=", _WEIGHT_ENTROPY)
    yield Claim("JSD is H(w) when no two members share a label", _value("disjoint"), _WEIGHT_ENTROPY, 1e-14)
    yield Claim("JSD is exactly 0 when the members agree", _value("agreeing_highest"), 0)
    yield bounded("JSD is positive when members differ by 1e-12", _value("barely_different"), ">", 0)
    yield Claim("Vote entropy of a 2:1:1 vote, in bits", _value("votes_two_to_one_to_one"), 1.5, 1e-14)
