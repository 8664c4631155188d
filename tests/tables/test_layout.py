"""Headers, comments, quotes and separators are told from data, or the reader stops and names the option."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kentropy import InputError
from kentropy.tables.encode import features
from kentropy.tables.options import Options
from kentropy.tables.read import read_table

VALUES = np.random.default_rng(0).normal(size=(14, 10)).round(3)
FALLING, RISING = np.linspace(3100, 850, 10), 1e7 / np.linspace(3100, 850, 10)


@pytest.fixture
def read(tmp_path):
    def read(lines, name="data.csv", **options):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines))
        return read_table(tmp_path / name, Options(**options))

    return read


def body(width, separator=",", named=False):
    names = [[f"seed {row}"] * named for row in range(len(VALUES))]
    return [separator.join([*name, *map(str, row[:width])]) for name, row in zip(names, VALUES, strict=True)]


def axis(corner, values):
    return ",".join([corner, *(f"{value:.1f}" for value in values)])


LAYOUTS = {
    "falling axis": ([axis("kind", FALLING), *body(10, named=True)], 10),
    "rising axis": ([axis("", RISING), *body(10, named=True)], 10),
    "two axes": ([axis("nm", RISING), axis("1/cm", FALLING), *body(10, named=True)], 10),
    "names and an axis": (["id," + ",".join("abcdefghij"), axis("nm", RISING), *body(10, named=True)], 10),
    "three bands": (["kind,450,550,650", *body(3, named=True)], 3),
    "units": (["a,b,c", "kg,m2,", *body(3)], 3),
    "dashes": (["a,b", "-,-", *body(2)], 2),
    "units and a constant": (["a,b,c", "(kg),(m),ok", *(f"{line},ok" for line in body(2))], 2),
    "an axis and a total": ([axis("kind", FALLING), *body(10, named=True), axis("Total", FALLING)], 10),
    "a title and row names": (["Trial", "a\tb", *body(2, "\t", named=True)], 2),
    "a title below the header": (["name,a,b", "Spring trial,,", ",,", *body(2, named=True)], 2),
    "a title below row names' header": (["a\tb", "Trial\t\t", "Farm 2", "", *body(2, "\t", named=True)], 2),
    "row names and a source": (["Trial", "a\tb", *body(2, "\t", named=True), "Source: own"], 2),
    "fenced": (["```csv", "a,b", *body(2), "```", ""], 2),
    "fenced row names": (["```", "a\tb", *body(2, "\t", named=True), "```"], 2),
    "fenced JSON": (["```json", *(f'{{"a": {value}}}' for value in VALUES[:, 0]), "```"], 1),
    "a space after whole numbers": (["id, a", *(f"{row}, {line}" for row, line in enumerate(body(1)))], 1),
    "one unit": (["name,a", ",[kg]", *body(1, named=True)], 1),
    "comments": (["# x=1", "a,b", "# tuned", "# 0.5, 2.5", '# a,"b', *body(2), "#", "# done, at last"], 2),
    "comments among names": (["name,a", "# first batch", *body(1, named=True), "#end"], 1),
    "many comments": ([*["# a setting = 3"] * 150, "a,b", *body(2)], 2),
    "comments in one column": (["# one", "# two", "a", "# three", *body(1)], 1),
    "spaces": (body(3, " "), 3),
    "aligned": (["  a    b ", *(f"  {line} " for line in body(2, "    "))], 2),
    "spaces and decimal commas": (["a b", *(line.replace(".", ",") for line in body(2, " "))], 2),
    "row names": (['"a"\t"b"', *body(2, "\t", named=True)], 2),
    "row numbers": (['"a" "b"', *(f'"{row + 1}" {line}' for row, line in enumerate(body(2, " ")))], 2),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_just_the_data_is_measured(read, name):
    lines, width = LAYOUTS[name]
    np.testing.assert_array_equal(features(read(lines), standardise=False)[0], VALUES[:, :width])


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
def test_numpys_commented_header_names_the_columns(tmp_path, separator):
    header = "made today\n" + separator.join("abc")
    np.savetxt(tmp_path / "data.txt", VALUES[:, :3], delimiter=separator, header=header, footer="end")
    table = read_table(tmp_path / "data.txt")
    assert table.names == ["a", "b", "c"]
    np.testing.assert_array_equal(features(table, standardise=False)[0], VALUES[:, :3])


@pytest.mark.parametrize(
    ("lines", "first"),
    [
        (["colour,n", "#ff0000,1", "#00ff00,2", "blue,5"], ["#ff0000", "1"]),
        (["a,b", "#N/A,1", "2,3", "4,1", "7,7"], ["#N/A", "1"]),
        (["#,a", "1,5", "2,3"], ["1", "5"]),
        (["post,n", '"Title', '# Heading",1', "other,2", "more,3"], ["Title\n# Heading", "1"]),
        (["when", "5 Jan 2024", "6 Feb 2024"], ["5 Jan 2024"]),
        (["mass", "12 kg", "15 kg"], ["12 kg"]),
        (["a,b", "<5,<2", *body(2)], ["<5", "<2"]),
        (["a,b", "(1.5),(2)", *body(2)], ["(1.5)", "(2)"]),
        (["a,b", "inf,-inf", *body(2)], ["inf", "-inf"]),
        (["a,b", "p,about 1,2", *body(2, named=True)], ["p", "about 1", "2"]),
        (["name,a,b", "ann,absent,sick", *body(2, named=True)], ["ann", "absent", "sick"]),
        (["address", "12 Mill Lane 4", "3 Oak Road 7", "5 Elm Way 1"], ["12 Mill Lane 4"]),
        (["name,a,b", "ann,,", *body(2, named=True)], ["ann", "", ""]),
        (["name,a,b", "", "ann,,", "", *body(2, named=True)], ["ann", "", ""]),
        (["a, b, c", "1, 20, 3", "4, 7, 60", "9, 2, 5"], ["1", "20", "3"]),
        (["a,b", "lost,lost", *body(2)], ["lost", "lost"]),
        (["id,text", '1,"Dear all', 'well, hello"', "2,bye", "3,no"], ["1", "Dear all\nwell, hello"]),
    ],
)
def test_data_that_resembles_something_else_stays_data(read, lines, first):
    assert read(lines).rows([0]) == [first]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 10**6), st.integers(1, 14), st.sampled_from([",", "\t", " "]), st.booleans())
def test_no_row_of_random_numbers_is_lost(tmp_path_factory, seed, width, separator, cumulative):
    values = np.random.default_rng(seed).lognormal(size=(30, width))
    values = values.cumsum(axis=1) if cumulative else values
    path = tmp_path_factory.mktemp("plain") / "data.txt"
    np.savetxt(path, values, delimiter=separator)
    np.testing.assert_array_equal(features(read_table(path), standardise=False)[0], values)


@pytest.mark.parametrize("separator", ["\t", ","])
def test_a_stray_quote_swallows_no_rows(read, separator):
    titles = ["title", "plain", '"Left open', "one", "two", 'a nail of 3"', "last"]
    lines = [f"{title}{separator}{place or 'n'}" for place, title in enumerate(titles)]
    with pytest.raises(InputError, match=r"quote in line 3 closes only in line 6.*--no-quotes"):
        read(lines)
    assert read(lines, quotes=False).texts("title") == titles[1:]
    assert len(read(lines, quotes=True)) == 3


@pytest.mark.parametrize(
    ("lines", "message", "options", "rows"),
    [
        (["7310,2214,9981", *body(3)], "--header or --no-header", {"header": True}, 14),
        (["a,b", "#1,0.5", *body(2)], "--no-comments", {"comments": False}, 15),
        (["a,b", *body(2), "#1,0.5"], "--comments", {"comments": True}, 14),
        (["1 200", "35 500", "7 125"], "--separator space", {"separator": " "}, 3),
        (["a,b", "1,5"], "past the 2 rows", None, 0),
        ([">first", "ACGTAC", "GGTA", ">second", "TTGA"], "FASTA", None, 0),
        (["@read", "ACGT", "+", "IIII"], "FASTQ", None, 0),
    ],
)
def test_what_is_in_doubt_stops_with_its_option(read, lines, message, options, rows):
    with pytest.raises(InputError, match=message):
        read(lines, header_rows=3 if "past" in message else None)
    assert options is None or len(read(lines, **options)) == rows


def test_the_user_may_count_the_header_rows(read):
    assert len(read(["a,b", "kg,kg", "wet,dry", *body(2)], header_rows=3)) == 14
    assert len(read(["a,b", "kg,m", *body(2)], header_rows=1)) == 15


@pytest.mark.parametrize(
    ("header", "first", "names"),
    [
        ("gene,p,q,r", [f"g{row}" for row in range(14)], ["p", "q", "r"]),
        ("nm,2019,2021,2022", np.linspace(900.5, 400, 14), ["2019", "2021", "2022"]),
        ("s1,s2,s3", None, ["s1", "s2", "s3"]),
        (None, None, None),
    ],
)
def test_transposing_makes_rows_of_the_samples(read, header, first, names):
    lines = (
        body(3) if first is None else [f"{cell},{line}" for cell, line in zip(first, body(3), strict=True)]
    )
    table = read([header] * bool(header) + lines, transpose=True)
    np.testing.assert_array_equal(features(table, standardise=False)[0], VALUES[:, :3].T)
    assert names is None or table.texts("id") == names


def test_an_axis_that_stands_last_is_no_sample(read):
    lines = [f"{line},{400 + 5 * row}" for row, line in enumerate(body(3))]
    assert read(["s1,s2,s3,nm", *lines], transpose=True).texts("id") == ["s1", "s2", "s3"]


def test_an_array_is_transposed(tmp_path):
    np.save(tmp_path / "data.npy", VALUES)
    table = read_table(tmp_path / "data.npy", Options(transpose=True))
    np.testing.assert_array_equal(features(table)[0], VALUES.T)


@pytest.mark.parametrize("name", ["#", "# of visits"])
def test_a_header_may_start_with_a_number_sign(read, name):
    table = read([f"{name},a", "1,<5", *body(2)])
    assert (table.names, len(table)) == ([name, "a"], 15)
