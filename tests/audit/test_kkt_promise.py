import numpy as np
import pytest

import kentropy as ke
from kentropy.audit.scores import Choice, Data
from kentropy.audit.selections import kkt_problems, promises_kkt


@pytest.mark.parametrize(
    ("n", "kernel", "promised"),
    [
        (512, ke.Laplace(100.0), True),
        (513, ke.Laplace(100.0), False),
        (513, ke.Laplace(1.0), True),
        (2049, ke.Laplace(1.0), False),
    ],
)
def test_the_audit_asks_for_the_kkt_conditions_where_the_search_meets_them(n, kernel, promised):
    points = np.random.default_rng(0).normal(size=(n + 700, 8))
    found = ke.coreset(points, n, kernel=kernel, method="fast")
    choice = Choice(Data(points), found.indices, found.weights, kernel.scale)
    assert promises_kkt(n, choice) == promised == (not kkt_problems(choice))
