"""The second process that compiles beside a first call."""

import os
import select
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import kentropy

pytestmark = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")

_FUNCTIONS = "from kentropy.runtime.jit import jit\nfirst = jit(lambda: 1)\nlast = jit(lambda x: 2 * x)\n"
# It says when it has compiled, and then hangs. The pipe closes only when it ends.
_FIRST_CALLS = """
import threading
from kentropy.functions import last
from kentropy.runtime.ahead import compile_calls

def calls():
    yield last, (0,)
    with open("alive", "w") as alive:
        print("compiled", file=alive, flush=True)
        threading.Event().wait()

compile_calls(calls())
"""
_JOB = """
import os, subprocess
from kentropy.functions import first, last
from kentropy.runtime.ahead import compiling_ahead

started = []
subprocess.Popen = lambda *given, Popen=subprocess.Popen, **named: started.append(1) or Popen(*given, **named)
with compiling_ahead("job"), compiling_ahead("job"):
    first()
    print(len(started), flush=True)
    input()
    print(last(4), len(last.stats.cache_hits), flush=True)
input()
"""


@pytest.fixture
def start(tmp_path):
    """Starts a script with no main guard, on just enough of kentropy."""
    source, package, jobs = Path(kentropy.__file__).parent, tmp_path / "kentropy", []
    shutil.copytree(source / "runtime", package / "runtime")
    for name in ("__init__.py", "progress.py"):
        shutil.copy(source / name, package)
    (package / "solvers").mkdir()
    (package / "solvers" / "first_calls.py").write_text(_FIRST_CALLS)
    (package / "functions.py").write_text(_FUNCTIONS)
    (tmp_path / "job.py").write_text(_JOB)
    os.mkfifo(tmp_path / "alive")

    def start(cores=2, cache="cache"):
        settings = {"KENTROPY_CACHE_DIR": str(tmp_path / cache), "NUMBA_NUM_THREADS": str(cores)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        jobs.append(
            subprocess.Popen([sys.executable, "job.py"], cwd=tmp_path, env=os.environ | settings, **pipes)
        )
        return jobs[-1]

    yield start
    for job in jobs:
        job.kill()
        job.communicate()


@pytest.mark.parametrize("killed", [False, True])
def test_the_job_uses_what_the_second_process_compiled_and_is_never_outlived(start, tmp_path, killed):
    job = start()
    assert job.stdout.readline() == "1\n"
    with (tmp_path / "alive").open() as alive:
        assert alive.readline() == "compiled\n"
        if killed:
            job.kill()
        else:
            job.stdin.write("\n")
            assert job.stdout.readline() == "8 1\n"
        assert select.select([alive], [], [], 60)[0] and alive.read() == ""


def test_none_starts_on_one_core_with_a_full_cache_or_with_no_cache_to_write(start):
    for settings in ({"cores": 1}, {}, {"cache": "job.py/cache"}):
        assert start(**settings).communicate("\n\n")[0].split()[:2] == ["0", "8"]
