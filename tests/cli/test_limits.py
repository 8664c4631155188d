"""A small file that declares more than the limits allow is refused before the memory is asked for."""

import json
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
from scipy import sparse

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")

CAPPED = """
import resource, sys
from pathlib import Path
from kentropy.api import diverse
from kentropy.cli import selecting
from kentropy.cli.main import main
diverse.solve = lambda *_: sys.exit("a search began")
cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 2**30
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for line in sys.argv[1:]:
    assert main(["diverse", *line.split(), "-n1", "-q"]) == 2
"""
REFUSALS = {
    "corner.xlsx": "max 100000000",
    "keys.jsonl": "too few keys",
    "rows.mtx": "limit of 100,000,000",
    "rows.npz": "limit of 100,000,000",
    "nodes.s6": "limit of 258,047",
    "bits.npz --kernel tanimoto": "limit of 32,768",
    "long.npy --rest rest.xlsx": "do not fit in a sheet",
    "long.npy --assign cells.xlsx": "do not fit in a sheet",
    "wide.npy -o picks.xlsx": "do not fit in a sheet",
}


def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "corner.xlsx")
    (tmp_path / "keys.jsonl").write_text("\n".join(json.dumps({f"key{row}": 1}) for row in range(30_000)))
    (tmp_path / "rows.mtx").write_text(
        "%%MatrixMarket matrix coordinate real general\n2000000000 3 1\n1 1 1\n"
    )
    sparse.save_npz(tmp_path / "rows.npz", sparse.coo_array((2 * 10**9, 3)))
    sparse.save_npz(tmp_path / "bits.npz", sparse.csr_array((3, 2 * 10**9)))
    (tmp_path / "nodes.s6").write_text(":~~~~~~~~\n")
    np.save(tmp_path / "long.npy", np.arange(2**20 + 1.0))
    np.save(tmp_path / "wide.npy", np.eye(3, 2**14))
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *REFUSALS], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    for message, cause in zip(done.stderr.splitlines(), REFUSALS.values(), strict=True):
        assert cause in message
