import math
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import pytest

from kentropy.studies.claims.claim import Claim, all_claims, bounded, cells
from kentropy.studies.claims.verdicts import judge

TABLE = pd.DataFrame(
    {
        "case": ["a b&c", "a b&c", "blank", "endless"],
        "scale": [0.1 + 0.2, 1e-12, 1, 1],
        "x": [1, 1.5, None, math.inf],
    }
)


def x(**where):
    return cells("t", "x", **where)


@pytest.mark.parametrize(
    ("claim", "measured", "verdict"),
    [
        (Claim("", x(scale=0.3), 1), 1, "holds"),
        (Claim("", x(case="a b&c"), 1, 0.5), 1.5, "holds"),
        (Claim("", x(case="a b&c"), 1, 0.4), 1.5, "fails"),
        (Claim("", x(scale=0), 1.5, 9), math.nan, "fails"),
        (Claim("", x(), 1, math.inf), math.nan, "fails"),
        (Claim("", x(case="endless"), math.inf), math.inf, "holds"),
        (Claim("", x(scale=0.3), math.inf), 1, "fails"),
        (Claim("", x(scale=0.3), 1.1, 0.01, "rounded", instead=1), 1, "differs"),
        (Claim("", x(scale=0.3), 1.3, 0.01, "rounded", instead=1.2), 1, "fails"),
        (Claim("", x(scale=0.3), 1, 0.01, "rounded", instead=1.2), 1, "fails"),
        (bounded("", x(case="a b&c"), ">=", 1), 1, "holds"),
        (bounded("", x(case="a b&c"), ">", 1), 0, "fails"),
        (bounded("", x(case="blank"), "<", 9), 0, "fails"),
        (bounded("", x(case="absent"), "<", 9), math.nan, "fails"),
    ],
)
def test_verdicts(claim, measured, verdict):
    row = judge([claim], {"t": TABLE}).iloc[0]
    assert list(row.index) == ["claim", "expected", "measured", "tolerance", "verdict", "evidence"]
    assert (row.measured, row.verdict) == (pytest.approx(measured, nan_ok=True), verdict)


def test_evidence_is_a_url_and_then_a_note():
    claim = bounded("", x(case="a b&c", scale=1e-12), "<", 2)
    address, _, note = judge([claim], {"t": TABLE}).evidence[0].partition(" ")
    url = urlsplit(address)
    assert (url.path, url.fragment, note) == ("t.csv", "x<2", "(the cell is 1.5)")
    assert parse_qsl(url.query) == [("case", "a b&c"), ("scale", "1e-12")]


def test_statements_are_distinct_and_only_the_known_errors_differ():
    claims = all_claims()
    assert len({claim.statement for claim in claims}) == len(claims)
    assert [claim.expected for claim in claims if claim.differs] == [0.5, 3, 1, 3.995, 3.842, 2.0]
