"""Parquet keeps its names, types and blanks. Polars is the independent reader and writer."""

from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from kentropy import InputError
from kentropy.tables.encode import features
from kentropy.tables.output import Output
from kentropy.tables.read import read_table
from kentropy.tables.subsets import read_subset
from kentropy.tables.table import Table
from kentropy.tables.write import write_output

FRAME = pl.DataFrame(
    {
        "Row": [7, None, 2**62 + 1],
        "Weight": pl.Series([0.1, 2.5, None], dtype=pl.Float32),
        "tags": [["a"], [], None],
        "vector": [[1.5, None], [2.0, 3.0], [4.0, 1.0]],
        "owner": [{"name": "x", "age": 3}, None, {"name": None, "age": 5}],
        "price": [Decimal("1.234"), Decimal("-12345678901234567.890"), None],
        "zoned": pl.Series([datetime(2024, 3, 1, 9), None, datetime(2024, 7, 1)]).dt.replace_time_zone(
            "Asia/Tokyo"
        ),
        "fine": pl.Series([10**18 + 1, 10**18, None]).cast(pl.Datetime("ns")),
        "day": [date(2020, 1, 2), None, date(1850, 1, 1)],
        "took": [timedelta(days=2), timedelta(hours=6), None],
        "bytes": [b"\xff", b"", None],
        "kind": pl.Series(["p", "q", None], dtype=pl.Categorical),
    }
)


@pytest.fixture
def table(tmp_path):
    FRAME.write_parquet(tmp_path / "in.parquet")
    return read_table(tmp_path / "in.parquet")


def write(table, path, rows):
    write_output(Output.of_selection(table, np.array(rows, int), np.ones(len(rows))), path)
    return path


@pytest.mark.parametrize("rows", [[2, 0, 1], [1], []])
def test_parquet_to_parquet_keeps_every_type_and_value(table, tmp_path, rows):
    written = pl.read_parquet(write(table, tmp_path / "out.parquet", rows))
    assert_frame_equal(
        written.drop("row", "weight"), FRAME[rows] if rows else FRAME.clear(), check_exact=True
    )


@pytest.mark.parametrize("suffix", ["parquet", "csv", "xlsx", "jsonl"])
def test_our_output_reads_back_beside_the_users_row_and_weight(table, tmp_path, suffix):
    assert read_subset(write(table, tmp_path / f"out.{suffix}", [2, 0]), table).rows.tolist() == [2, 0]


def test_text_keeps_digits_and_zones(table):
    assert table.texts("price")[1] == "-12345678901234567.890"
    assert table.texts("fine")[0].endswith(".000000001")
    assert datetime.fromisoformat(table.texts("zoned")[0]) == FRAME["zoned"][0]


@pytest.mark.parametrize(
    ("name", "value"), [("price", 1.234), ("took", 2), ("zoned", 19783), ("day", 18263), ("Weight", 0.1)]
)
def test_each_type_is_measured_by_its_value(table, name, value):
    assert features(table, name)[0][0, 0] == pytest.approx(value)


@pytest.mark.parametrize("lists", [[[9.0, None], [2.0, 3.0], [4.0, 1.0]], [[None, 9], [2, 3], [4, 1]]])
def test_a_null_in_a_list_is_a_blank(tmp_path, lists):
    pl.DataFrame({"vector": lists}).write_parquet(tmp_path / "in.parquet")
    matrix, encoding = features(read_table(tmp_path / "in.parquet"))
    assert encoding.uses[0].blanks == 1 and matrix.min() == 1


def test_names_that_differ_in_case_are_two_columns(tmp_path):
    write_output(Output(["T", "t"], [[300, 1], [280, 5]]), tmp_path / "in.parquet")
    assert features(read_table(tmp_path / "in.parquet"), "t")[0].tolist() == [[1], [5]]


def test_mixed_cells_lose_nothing(tmp_path):
    cells = {
        "when": [date(2020, 1, 1), datetime(2020, 1, 1, 6)],
        "n": [3, ""],
        "any": [1, "a"],
        "big": [2**70, 1],
    }
    written = pl.read_parquet(write(Table.of(cells), tmp_path / "out.parquet", [0, 1]))
    assert written.row(1)[2:] == (datetime(2020, 1, 1, 6), None, "a", "1")


def test_a_damaged_file_is_read_or_is_bad_input(table, tmp_path):
    whole, random, refused = (tmp_path / "in.parquet").read_bytes(), np.random.default_rng(0), 0
    for place in random.integers(len(whole), size=200):
        (tmp_path / "bad.parquet").write_bytes(whole[:place] + random.bytes(2) + whole[place + 2 :])
        try:
            damaged = read_table(tmp_path / "bad.parquet")
            damaged.rows(range(len(damaged)))
        except InputError:
            refused += 1
    assert refused > 20
