"""The cache of compiled code."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import kentropy
from kentropy.runtime import compiled

_FUNCTIONS = """
import numpy as np
from kentropy.runtime.jit import jit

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
_HEADER = "from kentropy.runtime.jit import jit\n"
_IMPORT, _CALL = "from kentropy.outer import outer\n", "print(outer(), len(outer.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    """Just enough of kentropy to compile a function that calls one in another file."""
    package = tmp_path / "kentropy"
    shutil.copytree(Path(kentropy.__file__).with_name("runtime"), package / "runtime")
    shutil.copy(kentropy.__file__, package)
    (package / "outer.py").write_text(
        f"{_HEADER}from kentropy.inner import inner\nouter = jit(lambda: inner())"
    )
    (package / "inner.py").write_text(returning(1))
    return package


def returning(value):
    return f"{_HEADER}inner = jit(lambda: {value})"


def python(package, code, *arguments):
    """The words that it prints, on either stream."""
    home = package.parent
    environment = os.environ | {"PYTHONPATH": str(home), "KENTROPY_CACHE_DIR": str(home / "cache")}
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.check_output(command, env=environment, text=True, stderr=subprocess.STDOUT).strip()


def test_compiling_loads_no_scipy_and_a_cache_hit_leaves_the_compiler_working(package):
    (package / "functions.py").write_text(_FUNCTIONS)
    assert python(package, _CALLS) == "negative [1. 4.] False"
    assert python(package, _CALLS, "later").splitlines() == ["negative [1. 4.] False", "2"]


def test_code_is_reused_until_a_helper_changes_and_never_stored_under_a_later_edit(package):
    edit = f"open({str(package / 'inner.py')!r}, 'w').write({returning(22)!r})\n"
    assert [python(package, _IMPORT + _CALL) for _ in range(2)] == ["1 0", "1 1"]
    assert python(package, _IMPORT + edit + _CALL) == "1 0"
    assert python(package, _IMPORT + _CALL) == "22 0"


def test_a_change_in_numbas_internals_costs_only_the_cache(package):
    change = "from numba.core.compiler import CompileResult\ndel CompileResult._reduce\n"
    printed = python(package, change + _IMPORT + _CALL)
    assert "cannot use its cache" in printed and printed.endswith("1 0")


def test_an_entry_with_any_byte_changed_or_cut_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setenv("KENTROPY_CACHE_DIR", str(tmp_path))
    compiled.write_entry("f", b"machine code")
    assert compiled.read_entry("f") == b"machine code"
    whole = (path := tmp_path / "f.nbc").read_bytes()
    for place, byte in enumerate(whole):
        for damaged in (whole[:place], whole[:place] + bytes([byte == 0]) + whole[place + 1 :]):
            path.write_bytes(damaged)
            assert compiled.read_entry("f") is None


@pytest.mark.parametrize(("most_bytes", "kept"), [(1000, {"used", "new", "recent"}), (250, {"used", "new"})])
def test_old_entries_are_pruned_and_no_other_file(tmp_path, monkeypatch, most_bytes, kept):
    monkeypatch.setenv("KENTROPY_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(compiled, "MOST_BYTES", most_bytes)
    key = "0" * 32
    ages = {
        f"used-{key}.nbc": 99,
        f"new-{key}.nbc": 1,
        f"recent-{key}.nbc": 29,
        f"old-{key}.nbc": 31,
        "notes": 99,
    }
    for name, days in ages.items():
        (tmp_path / name).write_bytes(bytes(100))
        os.utime(tmp_path / name, (time.time() - days * 86_400,) * 2)
    compiled.read_entry(f"used-{key}")
    compiled.write_entry(f"added-{key}", b"")
    assert {path.name.partition("-")[0] for path in tmp_path.iterdir()} == kept | {"added", "notes"}


def test_a_callers_own_functions_compile_as_usual_after_ours(package):
    (package / "functions.py").write_text(_FUNCTIONS)
    own = """
import numba
inner = numba.cfunc("float64(float64)")(lambda x: x + 1)
print(inner.ctypes(1.0), numba.njit(lambda values: np.cumsum(np.sort(values)))(np.array([5.0, 2.0])))
import gc
print(gc.isenabled(), numba.njit(lambda values: np.convolve(values, values) @ np.ones(3))(np.ones(2)))
"""
    assert python(package, _CALLS + own).splitlines()[1:] == ["2.0 [2. 7.]", "True 4.0"]
