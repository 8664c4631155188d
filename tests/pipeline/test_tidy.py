import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from kentropy.store.tables import read_tables, write_table


def written(table, path):
    write_table(table, path)
    return path.read_text(encoding="utf-8").splitlines()


@settings(derandomize=True, deadline=None, max_examples=25)
@given(values=st.lists(st.floats(), min_size=1, max_size=20))
def test_csv_keeps_every_float(values, tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "t.csv"
    write_table(pd.DataFrame({"dataset": "007", "note": "NA", "value": values}), path)
    table = read_tables([path])["t"]
    np.testing.assert_array_equal(table.value, values)
    assert (table.dataset[0], table.note[0]) == ("007", "NA")


def test_a_table_without_columns_reads_back_empty(tmp_path):
    write_table(pd.DataFrame(), tmp_path / "t.csv")
    assert read_tables([tmp_path / "t.csv"])["t"].empty


def test_markdown_keeps_text_as_text(tmp_path):
    table = pd.DataFrame({"a_b": ["x|<b>*y*\n_z_", None], "n": [1 / 3, 2.0]})
    assert written(table, tmp_path / "t.md") == [
        "| a_b | n |",
        "| :-- | --: |",
        r"| x\|\<b\>\*y\* \_z\_ | 0.333333 |",
        "|  | 2 |",
    ]


def test_latex_keeps_text_as_text(tmp_path):
    table = pd.DataFrame({"a_b": [r"[5%] & \input{x}", "ℓ<1"], "n": [1, 2]})
    lines = written(table, tmp_path / "t.tex")
    assert [line for line in lines if line.endswith(r"\\")] == [
        r"a b & n \\",
        r"{[}5\%{]} \& \textbackslash{}input\{x\} & $1$ \\",
        r"$\ell$\textless{}1 & $2$ \\",
    ]
