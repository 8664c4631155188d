import csv
import json
from datetime import date

import numpy as np
import openpyxl
import polars as pl
import pytest

from kentropy.tables.output import Output
from kentropy.tables.read import read_table
from kentropy.tables.subsets import read_subset
from kentropy.tables.table import Table
from kentropy.tables.write import write_output

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1"]
MIXED = {
    "text": ["=1+1", 'a "b",\r\nc', "#N/A"],
    "weight": [2**60 + 1, None, -3],
    "size": [0.1, -2.5e-7, None],
    "day": [date(2020, 1, 2), None, date(1850, 1, 1)],
    "flag": [True, False, None],
    "list": [[1.5, 2.0], [3.0, 4.0], None],
}


def write(table, path, rows=None):
    rows = np.arange(len(table)) if rows is None else np.array(rows)
    write_output(Output.of_selection(table, rows, np.full(len(rows), 1 / len(rows))), path)
    return path


def cells_of(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.reader(stream))


def test_csv_to_csv_changes_no_cell_even_beside_the_users_row_and_weight(tmp_path):
    (tmp_path / "in.csv").write_text("row;weight;note\n007;1,50; =1+1\n1e3;NA;é\n", encoding="utf-8")
    assert cells_of(write(read_table(tmp_path / "in.csv"), tmp_path / "out.csv")) == [
        ["row", "weight", "input_row", "input_weight", "note"],
        ["0", "0.5", "007", "1,50", " =1+1"],
        ["1", "0.5", "1e3", "NA", "é"],
    ]


def test_formulas_from_other_formats_are_inert_in_csv_and_numbers_are_left_alone(tmp_path):
    written = cells_of(write(Table.of({"=head": [*FORMULAS, "-1.5", -2]}), tmp_path / "out.csv"))
    assert [row[2] for row in written] == ["'=head", *(f"'{text}" for text in FORMULAS), "-1.5", "-2"]


def test_a_workbook_holds_strings_and_never_formulas(tmp_path):
    texts = [*FORMULAS, "#N/A", "007"]
    path = write(Table.of({"=head": [*texts, "bell\a", "_x0041_"]}), tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(path).active["C"]
    assert {cell.data_type for cell in cells} == {"s"}
    assert [cell.value for cell in cells[:-2]] == ["=head", *texts]
    assert read_table(path).texts("=head")[-2:] == ["bell\a", "_x0041_"]


def test_parquet_and_json_keep_types(tmp_path):
    table = Table.of(MIXED)
    frame = pl.read_parquet(write(table, tmp_path / "out.parquet"))
    assert list(frame.to_dict(as_series=False).values())[2:] == list(MIXED.values())
    records = json.loads(write(table, tmp_path / "out.json").read_text())
    assert [record["input_weight"] for record in records] == MIXED["weight"]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet", "jsonl", "json"])
def test_every_output_can_be_read_back_as_a_subset(tmp_path, suffix):
    table = Table.of(MIXED)
    subset = read_subset(write(table, tmp_path / f"out.{suffix}", [2, 0, 1]), table)
    assert subset.rows.tolist() == [2, 0, 1]
    np.testing.assert_allclose(subset.weights, 1 / 3)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("3\n1\n", [3, 1]),
        ("row\n2\n", [2]),
        ("name\nc\nA\n", [2, 0]),
        ("name,size\nb,2\nb,2.00\n", [1, 3]),
        ("Row,Weight,Name,Size\n2,1,c,3 cm\n0,1,a,1 cm\n", [2, 0]),
        ("row,weight,name,size\n0,1,c,3\n2,1,a,1\n", "row 0 has 'c' in column 'name'"),
        ("row\n4\n", "4 is not a row number from 0 to 3"),
        ("row\n1\n1\n", "row 1 is listed 2 times"),
        ("row,weight,name\n0,1,b\n", "row 0 has 'b' in column 'name', but the data has 'a'"),
        ("name\nz\n", "row 0 is not in the data"),
        ("p,q\n1,2\n", "needs a `row` column"),
    ],
)
def test_a_subset_is_found_by_number_or_by_content(tmp_path, content, expected):
    table = Table.of({"name": list("abcb"), "size": [1.0, 2.0, 3.0, 2.0]})
    (tmp_path / "subset.csv").write_text(content)
    if isinstance(expected, str):
        with pytest.raises(ValueError, match=expected):
            read_subset(tmp_path / "subset.csv", table)
    else:
        assert read_subset(tmp_path / "subset.csv", table).rows.tolist() == expected
