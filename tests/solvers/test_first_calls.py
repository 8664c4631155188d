"""What is compiled ahead is what the jobs go on to call."""

import subprocess
import sys

import pytest

_UNUSED = """
import numpy as np, kentropy as ke
from kentropy.runtime.ahead import signature_of
from kentropy.solvers import first_calls

selection = ke.{job}(np.random.default_rng(0).normal(size=(344, 8)), 10)
selection.effective_count
for function, arguments in first_calls.{job}():
    if signature_of(arguments) not in function.signatures:
        print(function.__name__, "is called with", function.signatures)
"""


@pytest.mark.parametrize("job", ["diverse", "coreset"])
def test_each_listed_call_is_one_that_a_small_job_makes(job):
    assert subprocess.check_output([sys.executable, "-c", _UNUSED.format(job=job)], text=True) == ""
