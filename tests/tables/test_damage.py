"""A file that is damaged, or that changes, is read as it was or refused as bad input."""

import contextlib
import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kentropy.runtime.errors import InputError
from kentropy.tables import read
from kentropy.tables.objects import load

CSV = "x,when,kind\n" + "".join(f"{row * 1.5},2024-0{row + 1}-1{row},{'ab'[row % 2]}\n" for row in range(6))
INSERTS = [b"\0", b'"', b",", b"\n", b"1e999", b"9" * 5000, b"[", b"{}", b"null", b"\xff", b"\\ud800", b""]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text(CSV)
    Path("a.csv.gz").write_bytes(gzip.compress(CSV.encode(), mtime=0))
    Path("a.jsonl").write_text("\n".join(json.dumps({"x": row, "kind": "ab"[row % 2]}) for row in range(6)))
    Path("graphs.jsonl").write_text('{"edges": "[[0, 1]]"}\n{"edges": [[0, 1], [1, 2]], "directed": "true"}')
    np.save("a.npy", np.arange(12.0).reshape(4, 3))


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.jsonl", "graphs.jsonl", "a.npy"])
def test_damage_is_never_taken_for_a_bug(name):
    whole, outcomes = Path(name).read_bytes(), []

    @settings(derandomize=True, deadline=None, max_examples=60)
    @given(st.integers(0, len(whole)), st.integers(0, 3), st.sampled_from(INSERTS))
    def check(place, cut, insert):
        Path(name).write_bytes(whole[:place] + insert + whole[place + cut :])
        outcomes.append(0)
        with contextlib.suppress(InputError):
            outcomes[-1] = len(load(name, "wl" if "graphs" in name else None))

    check()
    assert 0 in outcomes


def test_a_bug_in_a_reader_is_never_taken_for_damage(monkeypatch):
    monkeypatch.setattr(read, "read_delimited", lambda *_: np.ones(2) + np.ones(3))
    with pytest.raises(ValueError, match="broadcast") as caught:
        load("a.csv")
    assert not isinstance(caught.value, InputError)


def test_an_array_keeps_its_cells_when_its_file_is_rewritten():
    data = load("a.npy")
    np.save("a.npy", np.zeros((4, 3)))
    assert data.table.rows([1]) == [[3.0, 4.0, 5.0]] and data.objects[3, 2] == 11


def test_a_file_that_changes_while_it_is_read_is_refused(monkeypatch):
    read_delimited = read.read_delimited

    def interfered_with(*arguments):
        table = read_delimited(*arguments)
        Path("a.csv").write_text(CSV + CSV)
        return table

    monkeypatch.setattr(read, "read_delimited", interfered_with)
    with pytest.raises(InputError, match=r"a\.csv changed while it was in use"):
        load("a.csv")


@pytest.mark.parametrize("name", ["a.mtx", "a.mtx.gz"])
def test_a_nul_in_a_matrix_market_file_is_refused(name):
    whole = b"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1.5\n2 2 3\n"
    pack = gzip.compress if name.endswith(".gz") else bytes
    Path(name).write_bytes(pack(whole))
    assert load(name).objects.toarray().tolist() == [[1.5, 0], [0, 3]]
    for place in range(len(whole)):
        Path(name).write_bytes(pack(whole[:place] + b"\0" + whole[place:]))
        with pytest.raises(InputError, match="NUL byte"):
            load(name)


@pytest.mark.parametrize("end", ["", " ", "\r", "\r\n"])
def test_a_matrix_market_file_needs_no_last_line_end(end):
    Path("a.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n2 1 1\n2 1 3{end}", newline="")
    assert load("a.mtx").objects.toarray().tolist() == [[0], [3]]
