"""A file read in bulk gives what the row-by-row reader gives: cells, notes, coordinates and errors."""

import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kentropy.tables import delimited, layout, read
from kentropy.tables.arrow_text import ArrowText
from kentropy.tables.encode import features
from kentropy.tables.options import Options
from kentropy.tables.pieces import read_pieces

HEADER = "id,site,depth,mass,day\n"
BODY = "".join(
    f"P{row},{['north', 'East', 'NA'][row % 3]},{row / 8},{row**2 % 91 or ''},2024-02-{row % 28 + 1:02}\n"
    for row in range(120)
)
CLEAN = HEADER + BODY

REGULAR = {
    "clean": CLEAN,
    "from Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "no header": "\ufeff" + BODY,
    "no last line end": CLEAN.rstrip(),
    "empty last lines": CLEAN + "\n\n",
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "mixed line ends": CLEAN + BODY.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "titles": "Survey\n\n,,,,\n" + CLEAN,
    "comments and units": "# made today\n" + HEADER + ",,m,kg,\n" + BODY,
    "total": CLEAN + "Total,,12,13,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "quotes": CLEAN + '"a ""b"",\nc",north,"1,200.5",3,2024-01-01\n',
    "inches": CLEAN + '5" nail,north,1,3,2024-01-01\n',
    "a word among numbers": CLEAN + "Q,north,deep,3,2024-01-01\n",
    "infinity": CLEAN + "Q,north,inf,3,2024-01-01\n",
}
IRREGULAR = {
    "empty row": CLEAN + "\n" + BODY,
    "blank row": CLEAN + ", ,,,\n" + BODY,
    "row of wide spaces": CLEAN + "\u3000,\xa0,,,\n" + BODY,
    "short row": CLEAN + "Q,north\n" + BODY,
    "long row": CLEAN + "Q,north,1,2,2024-01-01,6\n" + BODY,
    "open quote": CLEAN + 'Q,"north,1,2,2024-01-01\n' + BODY,
    "open quote in the last cell": CLEAN + 'Q,north,1,2,"2024-01-01\n' + BODY,
    "comment": CLEAN + "# one, two, three, four, five\n" + BODY,
    "stray quotes": CLEAN + 'Q,"north,1,2,2024-01-01\nR,south",1,2,2024-01-01\n' + BODY,
    "fenced": f"```csv\n{CLEAN}```\n",
    "old Mac line ends": CLEAN.replace("\n", "\r"),
}


def outcome(path, bulk_rows):
    """Whether it was read in bulk, and everything that came of it."""
    found, in_bulk = [], False
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BULK_ROWS", bulk_rows)
        try:
            table = read.read_table(path)
            in_bulk = isinstance(table.columns[0], ArrowText)
            found += [table.header, table.notes, table.rows(np.arange(len(table))[::-1])]
            matrix, encoding = features(table)
            found += [matrix.tolist(), encoding.describe()]
        except ValueError as error:
            found.append(str(error))
    return in_bulk, found


@pytest.mark.parametrize("name", REGULAR | IRREGULAR)
def test_both_readers_agree(tmp_path, name):
    path = tmp_path / "it's [1].csv"
    path.write_bytes((REGULAR | IRREGULAR)[name].encode())
    assert outcome(path, 1) == (name in REGULAR, outcome(path, 10**9)[1])


@pytest.mark.parametrize("name", REGULAR | IRREGULAR)
def test_text_reads_the_same_however_it_is_held(tmp_path, monkeypatch, name):
    path = tmp_path / "data.csv"
    path.write_bytes((REGULAR | IRREGULAR)[name].replace(BODY, BODY * 5).encode())
    as_strings = outcome(path, 10**9)
    monkeypatch.setattr(layout, "_CELLS_A_PIECE", 1)
    for most in 0, 2000:
        monkeypatch.setattr(layout, "MOST_STRINGS", most)
        assert outcome(path, 10**9) == as_strings


@pytest.mark.parametrize("name", REGULAR | IRREGULAR)
def test_pieces_make_up_the_table(tmp_path, monkeypatch, name):
    """Every fault lies in a later piece, and is reported with its line or row in the file."""
    path = tmp_path / "data.csv"
    text = (REGULAR | IRREGULAR)[name]
    lines = text.splitlines(keepends=True)
    path.write_bytes("".join([*lines[:20], *lines[20:100] * 20, *lines[100:]]).encode())

    def cells(read_tables):
        try:
            return [(table.header, row) for table in read_tables() for row in table.rows(range(len(table)))]
        except ValueError as error:
            return str(error)

    assert cells(lambda: read_pieces(path, Options(), 10)) == cells(lambda: [read.read_table(path)])


def test_a_quoted_cell_is_not_cut_at_its_line_breaks(tmp_path):
    path, rows = tmp_path / "data.csv", [[str(row), "a,\n" * (row % 7) + 'say "no"'] for row in range(2000)]
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([["n", "text"], *rows])
    pieces = list(read_pieces(path, Options(), 100))
    assert len(pieces) > 10
    assert [row for table in pieces for row in table.rows(range(len(table)))] == rows


def test_many_rows_are_taken_as_a_few_are(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BULK_ROWS", 1)
    path, lines = tmp_path / "data.csv", (BODY * 30).splitlines()
    path.write_text(HEADER + BODY * 30)
    table = read.read_table(path)
    for count in 0, 5, 3000, 5:
        rows = np.random.default_rng(count).integers(len(lines), size=count)
        assert table.rows(rows) == [lines[row].split(",") for row in rows]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text('a1,"\n #\\', max_size=7))
def test_both_readers_agree_on_any_cell(tmp_path_factory, cell):
    path = tmp_path_factory.mktemp("bulk") / "data.csv"
    path.write_bytes(f"{CLEAN}{cell},north,1,2,2024-01-01\n{BODY}".encode())
    assert outcome(path, 1)[1] == outcome(path, 10**9)[1]
