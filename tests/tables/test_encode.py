import pickle
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import zscore

from kentropy import InputError
from kentropy.tables.encode import features
from kentropy.tables.options import Options
from kentropy.tables.read import read_table
from kentropy.tables.table import Table

SHARED = Path(__file__).parents[3] / "shared" / "data"


def kinds(source):
    return {use.name: use.kind for use in features(source)[1].uses}


def column(cells, **options):
    return features(Table.of({"value": cells}, Options(**options)))[0][:, 0]


def test_several_columns_are_standardised_and_one_is_not():
    values = np.random.default_rng(0).normal(size=(50, 3)) * [1e-200, 1, 1e200]
    frame = pd.DataFrame(values, columns=list("abc"))
    np.testing.assert_allclose(features(frame)[0], zscore(values / [1e-200, 1, 1e200]), atol=1e-13)
    np.testing.assert_array_equal(features(frame, ["b"])[0], values[:, [1]])
    np.testing.assert_array_equal(features(frame, standardise=False)[0], values)


@pytest.mark.parametrize("labels", ["ab", "abcde"])
def test_a_change_of_label_counts_as_much_as_a_typical_change_of_number(labels):
    matrix, _ = features(Table.of({"kind": list(labels) * 3}))
    np.testing.assert_allclose(pdist(matrix[: len(labels)], "sqeuclidean"), 2)
    np.testing.assert_array_equal(matrix[0], matrix[len(labels)])


def test_thousands_of_labels_stay_narrow_and_apart():
    matrix, _ = features(Table.of({"town": [f"town {row % 3000}" for row in range(9000)]}))
    distances = pdist(matrix[:3000:5], "sqeuclidean")
    assert matrix.shape == (9000, 64) and distances.min() > 0.7
    assert distances.mean() == pytest.approx(2, rel=0.01)


def test_each_kind_of_column_is_recognised():
    rows = range(40)
    expected = {
        "sample": ("ID", [row + 1 for row in rows]),
        "customerId": ("ID", [row % 7 for row in rows]),
        "barcode": ("ID", [4_000_000_000 + row**3 for row in rows]),
        "ref": ("ID", [f"A{row}" for row in rows]),
        "comment": ("free text", [f"remark number {row}" for row in rows]),
        "year": ("number", [1900 + row for row in rows]),
        "index": ("number", [100 + row / 8 for row in rows]),
        "zip": ("category", [10001 + row % 4 for row in rows]),
        "children": ("category", [["0", "1", "2", "3+"][row % 4] for row in rows]),
        "region": ("category", [["NA", "EU", "AS"][row % 3] for row in rows]),
        "seen": ("date", [f"2024-01-{row % 28 + 1:02}" for row in rows]),
        "pie": ("tick-box", ["x" if row % 9 else "" for row in rows]),
        "cake": ("tick-box", [1 if row % 3 else None for row in rows]),
        "country": ("constant", ["Peru" if row % 9 else "" for row in rows]),
        "unused": ("empty", ["" for row in rows]),
        "rare": ("mostly blank", [None if row % 9 else row / 2 for row in rows]),
        "embedding": ("vector", [[row, -row / 2] for row in rows]),
    }
    table = Table.of({name: cells for name, (_, cells) in expected.items()})
    assert kinds(table) == {name: kind for name, (kind, _) in expected.items()}
    assert not any(use.blanks for use in features(table)[1].uses)
    assert features(table, "sample,ref")[0].shape == (40, 41)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["$1,200.50", "($3)", "-$4"], [1200.5, -3, -4]),
        (["1 200,5 kg", "3 kg", "4,25 kg"], [1200.5, 3, 4.25]),
        (["5%", "7.5%", "12%"], [5, 7.5, 12]),
        (["1'200", "3-", "１２"], [1200, -3, 12]),
        (["1970-01-02", "3 Jan 1970", "January 5, 1970"], [1, 2, 4]),
        (["1/2/1970", "13/2/1970 6:00 PM"], [31, 43.75]),
        (["2/1/1970", "2/13/1970"], [31, 43]),
        (["01.02.1970", "02.02.1970"], [31, 32]),
        (["1970-01-02T06:00:00+06:00", "1970-01-02T12:00Z"], [1, 1.5]),
        ([date(1970, 1, 2), datetime(1970, 1, 3, 6)], [1, 2.25]),
        (["06:00", "18:00:00"], [0.25, 0.75]),
    ],
)
def test_numbers_and_dates_are_read_as_people_type_them(cells, values):
    np.testing.assert_array_equal(column(cells), values)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "<3", "4", "5"], "'<3' in column 'value', row 2, is not a number"),
        ([f"{size} kg" for size in range(1, 12)] + ["300 g"], "'300 g' in column 'value', row 11"),
        ([1.5, np.inf, 2.0], "'inf' in column 'value', row 1, is infinite"),
        (["01/02/2024", "03/04/2024"], "'01/02/2024' .* --dates day-first"),
        (["", "NA"], "no column can be measured"),
        (["one remark", "another remark", "a third"], "--kernel tfidf"),
    ],
)
def test_what_cannot_be_measured_is_named(cells, message):
    with pytest.raises(ValueError, match=message):
        column(cells)


def test_options_settle_what_is_ambiguous():
    assert column(["01/02/1970", "01/03/1970"], dates="month-first").tolist() == [1, 2]
    assert column(["1.200", "950"], decimal=",").tolist() == [1200, 950]
    assert column([5, -999, 7, np.inf], missing=("-999", "inf")).tolist() == [5, 5, 7, 7]
    table = Table.of({"value": ["1.200", "950"]})
    table.separator = ";"
    with pytest.raises(ValueError, match=r"'1\.200' .* --decimal"):
        features(table)


def test_pandas_and_polars_agree_with_plain_cells():
    cells = {
        "count": [3, None, 5, 9, 3, 1],
        "size": [0.5, 1.5, None, 2.0, 0.1, 7.0],
        "kind": ["a", "b", "a", None, "c", "b"],
        "ok": [True, False, True, True, None, False],
        "when": [datetime(2020, month, 1) for month in range(1, 6)] + [None],
    }
    expected = features(Table.of(cells))[0]
    for frame in (pl.DataFrame(cells), pd.DataFrame(cells), pd.DataFrame(cells).convert_dtypes()):
        np.testing.assert_allclose(features(frame)[0], expected, atol=1e-12)
    assert kinds(pd.DataFrame({"grade": pd.Categorical([1, 5, 9, 5])})) == {"grade": "category"}


def test_categories_time_zones_and_an_index_are_read_alike_from_both_libraries():
    labels, times = ["b", None, "a", "b"] * 3, [datetime(2020, 1, 1, hour) for hour in range(12)]
    zoned = pd.DatetimeIndex(times, tz="Asia/Tokyo")
    ours = pd.DataFrame({"kind": pd.Categorical(labels), "when": zoned}, index=range(12, 0, -1))
    theirs = pl.DataFrame({"kind": labels, "when": times}, {"kind": pl.Categorical, "when": pl.Datetime})
    expected = features(Table.of({"kind": labels, "when": times}))[0]
    for frame in (ours, theirs.with_columns(pl.col("when").dt.replace_time_zone("Asia/Tokyo"))):
        np.testing.assert_allclose(features(frame)[0], expected, atol=1e-9)


@pytest.mark.parametrize(("copies", "kind"), [(1, "ID"), (3, "category")])
def test_a_long_column_is_an_id_only_if_it_hardly_repeats(copies, kind):
    labels = [f"K{row // copies}" for row in range(21_000)]
    assert kinds(pd.DataFrame({"label": labels, "x": np.sqrt(range(21_000))}))["label"] == kind


def clusters(seed, rows=400):
    random = np.random.default_rng(seed)
    member = random.integers(4, size=rows)
    values = 3 * random.normal(size=(4, 4))[member] + random.normal(size=(rows, 4))
    return pd.DataFrame(values).assign(kind=np.array(list("abcd"))[member]), random


def test_a_row_is_encoded_the_same_whatever_comes_with_it():
    frame, random = clusters(0)
    frame = frame.mask(random.random(frame.shape) < 0.1)
    matrix, encoding = features(frame)
    encoding = pickle.loads(pickle.dumps(encoding))
    assert np.isfinite(matrix).all()
    np.testing.assert_array_equal(encoding.transform(frame.iloc[::-7, ::-1]), matrix[::-7])
    assert not encoding.transform(frame.head(1).assign(kind="new"))[0, 4:].any()


@pytest.mark.skipif(not SHARED.is_dir(), reason="the shared data is absent")
def test_real_files_are_understood():
    found = {path.stem: kinds(read_table(path)) for path in SHARED.glob("*.csv")}
    assert found["nile"] == {"year": "number", "volume": "number"}
    assert set(found["randhie"].values()) == {"number"}
    assert list(found["penguins"].values()) == ["category"] * 2 + ["number"] * 4 + ["category", "number"]
    survey = found["thanksgiving"]
    assert survey["RespondentID"] == "ID" and survey["Age"] == "category"
    assert {kind for name, kind in survey.items() if name.endswith(("Pumpkin", "Carrots"))} == {"tick-box"}
    assert list(survey.values()).count("free text") == 7


def column_of(cells, separator):
    return Table(["a"], [np.array(cells, np.dtypes.StringDType())], separator=separator)


@pytest.mark.parametrize(
    ("fitted", "further", "separator", "expected"),
    [
        (["1.5", "2.5"], "2376,3", ";", 2376.3),
        (["1,5", "2,5"], "2376.3", ",", 2376.3),
        (["1,5", "2,5"], "2.376", ";", 2376),
        (["1,5", "2,5"], "2.376", ",", 2.376),
        (["1", "7"], "2,376", ";", "--decimal"),
        (["1.5", "2.5"], "2,376", "\t", "--decimal"),
        (["2024-05-01", "2024-06-01"], "1/14/1970", ";", 13),
        (["13/5/2024", "14/5/2024"], "1/14/1970", ";", 13),
        (["5/13/2024", "5/14/2024"], "1/2/1970", ";", 1),
        (["13/5/2024", "14/5/2024"], "1/2/1970", ";", 31),
        (["2024-05-01", "2024-06-01"], "1/2/1970", ";", "--dates"),
    ],
)
def test_further_rows_are_read_by_their_own_spelling_first(fitted, further, separator, expected):
    encoding, other = features(column_of(fitted, ";"))[1], column_of([further], separator)
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            encoding.transform(other)
    else:
        assert encoding.transform(other).item() == expected


@pytest.mark.parametrize(
    ("remarks", "width"), [(["see notes"], 1), (["odd", "redo"], 1), (["x"], 2), (["redo", "redo"], 2)]
)
def test_a_stray_remark_is_not_measured_but_a_tick_is(remarks, width):
    table = Table.of({"a": np.arange(12.0) / 7, "remarks": remarks + [None] * (12 - len(remarks))})
    assert features(table)[0].shape == (12, width)
