import subprocess
import sys

import pytest

# Any of these tables would be far larger than the cap, so only a refusal that comes first can pass.
SCRIPT = """
import resource
import numpy as np
import kentropy as ke
from kentropy.committee.ranking import score_documents
from kentropy.committee.synthetic import generate_corpus
from kentropy.methods import METHODS

X, documents = np.random.default_rng(0).normal(size=(200_000, 2)), generate_corpus(4)
names = "k_medoids", "kde", "kde_in_sample", "dpp", "dpp_greedy", "herding", "support_points"
calls = [lambda name=name: METHODS[name](X, 50_000, kernel=ke.Laplace(1.0)) for name in names] + [
    lambda: ke.DPP(np.broadcast_to(1.0, (10**5, 10**5))),
    lambda: ke.DPP.from_features(X).marginal_kernel(),
    lambda: ke.TypicalSet.fit(np.broadcast_to(1.0, (10**5, 10**5))),
    lambda: score_documents(documents[:2], documents[2:], members=10**9),
]
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
for call in calls:
    try:
        call()
        print("accepted")
    except ValueError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is enforced only on Linux")
def test_input_past_a_limit_is_refused_under_a_memory_cap():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert ["the limit is" in line or "at most" in line for line in done.stdout.splitlines()] == [True] * 11
