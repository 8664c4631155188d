"""Cached code runs without numba's compiler."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import kentropy

_FUNCTIONS = """
import numpy as np
from kentropy.jit import jit

@jit
def checked(values):
    if values.min() < 0:
        raise ValueError("negative")
    return np.cumsum(np.sort(values))

@jit
def later(values):
    return checked(values).argmax()
"""
_CALLS = """
import sys, numpy as np
from kentropy.functions import checked, later
try:
    checked(-np.ones(2))
except ValueError as error:
    print(error, checked(np.array([3.0, 1.0])), "scipy.linalg" in sys.modules)
if sys.argv[1:]:
    print(later(np.ones(3)))
"""


def test_a_cache_hit_loads_no_scipy_and_leaves_the_compiler_working(tmp_path):
    package = tmp_path / "kentropy"
    package.mkdir()
    for name in "__init__", "jit", "atomic", "sources":
        shutil.copy(Path(kentropy.__file__).with_name(f"{name}.py"), package)
    (package / "functions.py").write_text(_FUNCTIONS)
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "KENTROPY_CACHE_DIR": str(tmp_path / "cache")}
    first, second = (
        subprocess.check_output([sys.executable, "-c", _CALLS, *more], env=environment, text=True)
        for more in ([], ["later"])
    )
    assert first.startswith("negative [1. 4.]")
    assert second.splitlines() == ["negative [1. 4.] False", "2"]
