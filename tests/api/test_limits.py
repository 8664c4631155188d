"""Past a limit that the manual states, a job is refused before it searches or asks for the memory."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")

# Each search is replaced by a failure, so a refusal that came only after one would not pass.
SCRIPT = """
import resource, sys
from pathlib import Path
import numpy as np
import kentropy as ke
from kentropy.committee.conll import read_labelled
from kentropy.committee.ranking import score_documents
from kentropy.shards import listing
from kentropy.solvers import effort

X = np.random.default_rng(0).normal(size=(60_000, 3))
np.save("rows.npy", X)
listing._LEAST_BYTES_A_CELL = 10**9
Path("tags.conll").write_text("\\n\\n".join(f"word L{label}" for label in range(301)))
documents = read_labelled([Path("tags.conll")])[0]
effort.Effort.out_of_time = lambda _: sys.exit("a search began")
cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 2**30
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for call in sys.argv[1:]:
    try:
        eval(call)
        print("accepted")
    except ke.InputError as error:
        print(error)
"""
REFUSALS = {
    "ke.diverse('rows.npy', min_distance=1.0)": "rows in memory",
    "ke.fit_weights(X, range(10_001))": "at most 10,000 rows",
    "ke.score_curve(X, [100, 70_000])": "60000 rows",
    "ke.diverse(X, 30_000, method='exact')": "the limit is 4,096 rows",
    "ke.diverse(X[:4097], 2, method='exact')": "the limit is 4,096 rows",
    "ke.diverse(X[:, 0], 257, method='exact')": "out of reach",
    "ke.coreset(X[:3001], 2, method='exact')": "the limit is 3,000 rows",
    "ke.coreset(X[:, 0], 50, method='exact')": "the limit is 5,000 rows",
    "ke.diverse(X * 1e300, 5)": "limit of 1e300",
    "ke.coreset(X * 1e300, 5)": "limit of 1e300",
    "ke.TypicalSet.fit(np.broadcast_to(1.0, (10**6, 2049)))": "at most 2048 columns",
    "score_documents(documents, documents)": "300",
}


def test_a_job_past_a_limit_is_refused_at_once_under_a_memory_cap(tmp_path):
    command = [sys.executable, "-c", SCRIPT, *REFUSALS]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for message, cause in zip(done.stdout.splitlines(), REFUSALS.values(), strict=True):
        assert cause in message
