"""The user's methods and kernels, and the local modules that they import."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kentropy.kernels.registry import make_kernel
from kentropy.methods import method_hash
from kentropy.runtime.errors import InputError
from kentropy.runtime.user_code.finding import added_folders, find_code
from kentropy.runtime.user_code.loading import load_function

PROJECT = {
    "code/mine.py": "import json, numpy, near\nfrom pack.sub import leaf\ndef f(): import late.part\n",
    "code/near.py": "import near, further as f\ntry:\n    import absent\nexcept ImportError:\n    pass\n",
    "code/further.py": "",
    "code/pack/__init__.py": "from . import first",
    "code/pack/first.py": "",
    "code/pack/sub/leaf.py": "from ..second import *",
    "code/pack/second.py": "",
    "code/late/part.py": "",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    folders = list(added_folders)
    yield
    added_folders[:] = folders
    forget_modules(tmp_path)


def forget_modules(folder):
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(folder)):
            del sys.modules[name]


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def test_every_local_import_counts_and_nothing_else():
    unused = {"code/unused.py": "", "code/pack/unused.py": "", "code/json.py": ""}
    write(PROJECT | unused)
    assert set(find_code("code/mine.py").files()) == set(PROJECT)
    for name, text in (PROJECT | unused).items():
        before = method_hash("code/mine.py:pick")
        write({name: text + "\n# edited"})
        assert (method_hash("code/mine.py:pick") != before) == (name in PROJECT), name


def test_a_module_on_the_path_counts_with_its_package_and_wherever_it_is_kept(monkeypatch):
    write(PROJECT)
    monkeypatch.syspath_prepend("code")
    assert set(find_code("pack.sub.leaf").files()) == {name for name in PROJECT if "/pack/" in name}
    before = method_hash("pack.sub.leaf:pick")
    monkeypatch.syspath_prepend(Path("code").rename("moved"))
    assert method_hash("pack.sub.leaf:pick") == before


def test_the_files_found_are_those_that_python_runs(tmp_path):
    @settings(derandomize=True, deadline=None, max_examples=25)
    @given(st.lists(st.sets(st.integers(1, 4), max_size=2), min_size=5, max_size=5))
    def check(imports):
        forget_modules(tmp_path)
        write(
            {
                f"m{at}.py": "".join(f"import m{other}\n" for other in own) + "f = int"
                for at, own in enumerate(imports)
            }
        )
        load_function("m0.py:f")
        assert set(find_code("m0.py").imports) == {f"m{at}" for at in range(5)} & set(sys.modules)

    check()


def test_a_kernel_may_import_its_neighbour():
    write({"k/unit.py": "SIZE = 2", "k/mine.py": "import unit\ndef far(a, b): return abs(a - b) * unit.SIZE"})
    kernel = make_kernel("k/mine.py:far", 1.0, [0.0, 1.0])
    assert kernel([0.0, 1.0])[0, 1] == pytest.approx(np.exp(-2))


def test_an_edit_that_keeps_size_and_date_is_what_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    for value in (1, 2):
        write({"unit.py": f"SIZE = {value}", "mine.py": "import unit\nf = lambda: unit.SIZE"})
        os.utime("unit.py", (1e9, 1e9))
        forget_modules(tmp_path)
        assert load_function("mine.py:f")() == value


def test_one_folders_module_never_stands_in_for_anothers():
    for name in "ab":
        write({f"{name}/unit.py": "", f"{name}/mine.py": "import unit\nf = int"})
    load_function("a/mine.py:f")
    with pytest.raises(InputError, match="rename one of them"):
        load_function("b/mine.py:f")
