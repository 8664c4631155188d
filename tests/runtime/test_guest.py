"""A call leaves the program that made it as it was."""

import os
import subprocess
import sys

import numpy as np
import pytest

OVERLAPPING = """
import threading, scipy.linalg
from threadpoolctl import threadpool_info, threadpool_limits
from kentropy.runtime.threads import serial_blas

def show():
    print(*{{each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}})

def first_call():
    with serial_blas({first_uses_scipy}):
        inside.set()
        may_leave.wait()
    left.set()
    threading.Event().wait()

inside, may_leave, left = (threading.Event() for _ in range(3))
show()
threading.Thread(target=first_call, daemon=True).start()
inside.wait()
with serial_blas():
    may_leave.set()
    left.wait()
    show()
show()
with threadpool_limits(1):
    show()
"""


@pytest.mark.parametrize("first_uses_scipy", [False, True])
def test_overlapping_calls_hold_blas_until_the_last_one_ends(first_uses_scipy):
    command = [sys.executable, "-c", OVERLAPPING.format(first_uses_scipy=first_uses_scipy)]
    before, *later = subprocess.check_output(command, text=True).splitlines()
    assert later == ["1", before, "1"]


def test_a_call_leaves_the_start_method_open():
    code = """
import multiprocessing, numba, numpy as np, kentropy as ke
from kentropy.progress import show_progress, track
from kentropy.runtime.threads import thread_count
ke.entropy(np.random.default_rng(0).normal(size=(3000, 2)))
with show_progress(), track("Waiting", 1):
    multiprocessing.set_start_method("spawn")
print(thread_count(), numba.set_num_threads(2) or thread_count())
"""
    environment = os.environ | {"NUMBA_NUM_THREADS": "3"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "3 2\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_while_a_large_table_is_open_uses_it_and_exits(tmp_path):
    np.savetxt(
        tmp_path / "large.csv", np.arange(300_000).reshape(-1, 2), "%d", ",", header="a,b", comments=""
    )
    code = """
import os, signal, sys
from kentropy.tables.read import read_table
table = read_table("large.csv")
if not os.fork():
    signal.alarm(100)
    sys.exit(table.rows([70_000]) != [["140000", "140001"]])
print(type(table.columns[0]).__name__, os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "ArrowText 0\n"
