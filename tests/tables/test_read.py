import csv
import gzip
import io
import json
import os
import subprocess
import sys
from datetime import date

import numpy as np
import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kentropy.tables.encode import features
from kentropy.tables.names import fold, fold_all
from kentropy.tables.options import Options
from kentropy.tables.output import Output
from kentropy.tables.parse import Column
from kentropy.tables.read import read_table
from kentropy.tables.write import write_output

CLEAN = "site,depth,mass\nnorth,1.5,1200\nsouth,2.25,-30\nnorth,0.5,45000\neast,4,7\nsouth,3.75,810\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
BODY = CLEAN.partition("\n")[2]


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, Options(**options))

    return read


SAVED_OTHERWISE = {
    "byte-order mark": "\ufeff" + CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "decimal commas, no header": EUROPEAN.partition("\n")[2],
    "thousands points": EUROPEAN.replace("1200", "1.200").replace("45000", "45.000"),
    "thousands commas": CLEAN.replace("1200", '"1,200"').replace("45000", '"45,000"'),
    "brackets": CLEAN.replace("-30", "(30)"),
    "minus sign": CLEAN.replace("-30", "−30"),
    "title": "Survey of 2020\n\n" + CLEAN,
    "padded title": "Survey,,\n,,\n" + CLEAN,
    "title with a comma": "Survey, second wave\n\n" + EUROPEAN,
    "export details": "Exported,2020-09-01\nBy,someone\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\nsouth", "\n,,\n  \n\nsouth") + ",,\n",
    "no header": BODY,
    "title and no header": "Survey\n" + BODY,
    "total": CLEAN + "Total,12,46987\n",
    "source note": CLEAN + "\nSource: the survey\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", ", "),
    "label case": CLEAN.replace("north,0.5", "North ,0.5"),
    "index column": "," + "".join(f"{i - 1}," * (i > 0) + f"{x}\n" for i, x in enumerate(CLEAN.split())),
}


@pytest.mark.parametrize("name", SAVED_OTHERWISE)
def test_a_messy_file_is_measured_as_the_clean_one(read, name):
    np.testing.assert_array_equal(features(read(SAVED_OTHERWISE[name]))[0], features(read(CLEAN))[0])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("a,b\n", "no data rows"),
        ('a,b\n1,2\n"3,4\n5,6\n', "line 3 has a quote"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "row 1 .* has 3 cells, but the header has 2"),
        ("a,b\ncafé,1\n".encode("cp1252"), "--encoding cp1252"),
        (CLEAN.encode("utf-16"), "--encoding utf-16"),
        (CLEAN.encode("utf-16-le"), "--encoding utf-16"),
    ],
)
def test_a_broken_file_names_the_cause(read, content, cause):
    with pytest.raises(ValueError, match=f"data.csv.*{cause}"):
        read(content)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "npy", "jsonl", "csv.gz"])
def test_a_file_that_is_not_what_its_name_says_is_refused(read, suffix):
    with pytest.raises(ValueError, match="cannot read"):
        read(CLEAN, f"data.{suffix}")


def test_options_overrule_what_is_worked_out(read):
    assert read("a,b\ncafé,1\n".encode("cp1252"), encoding="cp1252").texts("a") == ["café"]
    assert read("1 2\n3  4\n", separator=" ").rows([1]) == [["3", "4"]]
    assert read("7,3\n1,2\n", header=True).names == ["7", "3"]
    assert len(read("a,b\nc,d\n", header=False)) == 2


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("x\n1,5\n2,25\n", ["x"], 2),
        ("1,5\n2,25\n", ["x0", "x1"], 2),
        ("3.5\n1\n2\n", ["x0"], 3),
        ("0,1,2\n0.5,0.1,7\n3,1,2\n", ["0", "1", "2"], 2),
        ("country,2019,2020\nPeru,5,7\nMali,3,1\n", ["country", "2019", "2020"], 2),
        ("1,,3\n4,5,7\n7,8,1\n", ["x0", "x1", "x2"], 3),
        ("tag,n\n#1,2\n#2,3\n", ["tag", "n"], 2),
        ("a,a,\n1,2,3\n4,5,6\n", ["a", "a.1", "x2"], 2),
        ("name;x\nSmith, J;1\nDoe, K;2\n", ["name", "x"], 2),
        ("name;x, m;y, m\nA;1,5;2,5\nB;2,5;7,1\n", ["name", "x, m", "y, m"], 2),
        ("tags,x\na;b;c,1\nd;e;f,2\n", ["tags", "x"], 2),
        ("My title\n\nv\n1\n2\n5\n", ["v"], 3),
        ("# a note, here\nx,y\n1,2\n3,5\n", ["x", "y"], 2),
        ('v\n1\n""\n\n5\n', ["v"], 3),
        ("kind,x\nTotal,1\npart,2\nTotal,3\n", ["kind", "x"], 3),
    ],
)
def test_header_and_separator_are_found(read, content, names, rows):
    table = read(content)
    assert (table.names, len(table)) == (names, rows)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.text(st.characters(codec="utf-8"), max_size=8), min_size=2, max_size=6),
    st.sampled_from(",;\t"),
)
def test_any_cell_comes_back_as_typed(tmp_path_factory, texts, separator):
    rows = [[f"{place}.50", text, "007"] for place, text in enumerate(texts)]
    path = tmp_path_factory.mktemp("typed") / "data.csv"
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, delimiter=separator).writerows([["a", "b", "c"], *rows])
    assert read_table(path).rows(range(len(rows))) == rows


def test_no_row_is_skipped_without_a_word(read):
    notes = " ".join(read("Survey\n" + CLEAN.replace("\neast", "\n,,\neast") + "Total,12,46987\n").notes)
    assert "1 title row" in notes and "1 empty row" in notes and "footer row 'Total'" in notes


def test_a_cell_merged_down_belongs_to_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], [None, "site", "x"], [None, "north", 1], [None, None, 2], [None, "south", 3]]:
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    book.save(tmp_path / "data.xlsx")
    assert read_table(tmp_path / "data.xlsx").texts("site") == ["north", "north", "south"]


def test_a_long_file_keeps_every_row_across_pieces(read):
    table = read("a,b\n" + "".join(f"{row},x\n" for row in range(20_002)) + "Total,\n")
    assert table.texts("a") == [str(row) for row in range(20_002)]


def test_every_format_gives_the_same_matrix(read, tmp_path, monkeypatch):
    frame = pl.read_csv(CLEAN.encode())
    (tmp_path / "odd [1]").mkdir()
    frame.write_parquet(tmp_path / "odd [1]" / "data.parquet")
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("data")
    for row in [["Title"], [], frame.columns, *frame.rows()]:
        sheet.append([None, *row])
    book.save(tmp_path / "data.xlsx")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    tables = [
        read_table(tmp_path / "odd [1]" / "data.parquet"),
        read_table(tmp_path / "data.xlsx"),
        read_table("-"),
        read(frame.write_ndjson(), "data.JSONL"),
        read(json.dumps(frame.to_dicts(), indent=1), "data.json"),
        read(gzip.compress(CLEAN.encode()), "data.csv.gz"),
    ]
    for table in tables:
        assert table.names == ["site", "depth", "mass"]
        np.testing.assert_array_equal(features(table)[0], features(read(CLEAN))[0])
    with pytest.raises(ValueError, match=r"no sheet 'other'.*data"):
        read_table(tmp_path / "data.xlsx", Options(sheet="other"))


def test_parquet_keeps_large_integers_dates_and_lists(tmp_path):
    cells = {"big": [2**62 + 1, None], "day": [date(2020, 1, 2), None], "list": [[0.5, 1.0], None]}
    pl.DataFrame(cells).write_parquet(tmp_path / "data.parquet")
    table = read_table(tmp_path / "data.parquet")
    assert [table.texts(name) for name in cells] == [
        [str(2**62 + 1), ""],
        ["2020-01-02", ""],
        ["[0.5, 1.0]", ""],
    ]


def test_an_array_is_read_only_and_used_as_given(tmp_path):
    array = np.random.default_rng(0).normal(size=(30, 3)).astype(np.float32) * np.float32([1, 100, 0])
    np.save(tmp_path / "data.npy", array)
    matrix, _ = features(read_table(tmp_path / "data.npy"))
    np.testing.assert_array_equal(matrix, array)
    assert matrix.dtype == np.float32 and not matrix.flags.owndata and not matrix.flags.writeable


def test_a_pickled_array_is_not_loaded(tmp_path):
    np.save(tmp_path / "data.npy", np.array([{}, {}]))
    with pytest.raises(ValueError, match="numbers or text"):
        read_table(tmp_path / "data.npy")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_parquet_file_is_read_afresh_and_in_a_forked_child(tmp_path):
    path = tmp_path / "data.parquet"
    for value in 1, 2:
        write_output(Output(["a"], [[value], [7]]), path)
        assert read_table(path).rows([0]) == [[value]]
    script = """
import os, signal, sys
from kentropy.tables.read import read_table
read_table(sys.argv[1])
if os.fork():
    sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
signal.alarm(60)
print(read_table(sys.argv[1]).rows([0]))
"""
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True) == "[[2]]\n"


def test_folding_many_texts_is_folding_each():
    for code in [*range(260), 0x2019, 0x3000]:
        texts = ["Ab", f"{chr(code)}C{chr(code)}"]
        assert fold_all(texts) == [fold(text) for text in texts]


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_workbooks_numbers_stay_numbers_beside_a_blank(tmp_path, decimal):
    path, depths = tmp_path / "data.xlsx", [1.234, None, 2, 3.125, 0.5]
    write_output(Output(["site", "depth"], [["north", depth] for depth in depths]), path)
    found = Column(read_table(path, Options(decimal=decimal)), "depth").numbers()
    np.testing.assert_array_equal(found, np.array(depths, float))
