"""Naming, weighing and recognising columns."""

from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import zscore
from sklearn.metrics.pairwise import haversine_distances

import kentropy as ke
from kentropy.tables.encode import features
from kentropy.tables.objects import load
from kentropy.tables.options import Options
from kentropy.tables.read import read_table
from kentropy.tables.table import Table
from kentropy.tables.view import column_view, plane_view

RANDOM = np.random.default_rng(0)
SITES = pd.DataFrame({"lat": RANDOM.uniform(-90, 90, 40), "lon": RANDOM.uniform(-180, 180, 40)})


def kinds(source):
    return {use.name: use.kind for use in features(source)[1].uses}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("B1:b3", "b1 b2 b3"),
        ("b3:b1,name", "b1 b2 b3 name"),
        (":b1", "name b1"),
        ("b?", "b1 b2 b3"),
        ("*_x,4*", "t_x 400.5 450.0"),
        ("400:500", "400.5 450.0"),
        ("a:b", "a:b"),
        ("a:b:n*", "a:b n*"),
        ("n*", "n*"),
    ],
)
def test_ranges_and_wildcards_name_columns(text, expected):
    names = ["name", "b1", "b2", "b3", "t_x", "400.5", "450.0", "510.0", "a:b", "n*"]
    assert Table(names, []).find_all(text) == expected.split()


def test_a_pattern_passes_over_what_is_ignored_and_must_match():
    table = Table(["b1", "b2", "b3"], [], Options(ignore=("b2",)))
    assert (table.chosen("b*"), table.chosen("b2")) == (["b1", "b3"], ["b2"])
    for text in "c*", "b1:c", "1:5":
        with pytest.raises(ke.InputError, match="there is no column"):
            table.chosen(text)


@pytest.mark.parametrize("pair", [(0, 1), (1, 2), (0.0, 1e300)])
def test_two_numbers_say_what_two_words_say(pair):
    ticks = RANDOM.random((30, 4)) < [0.1, 0.5, 0.8, 0.3]
    as_numbers, as_words = (pd.DataFrame(np.where(ticks, *cells)) for cells in (pair, ("no", "yes")))
    np.testing.assert_allclose(pdist(features(as_numbers)[0]), pdist(features(as_words)[0]))
    np.testing.assert_allclose(pdist(features(as_numbers)[0], "sqeuclidean"), 8 * pdist(ticks, "hamming"))


@pytest.mark.parametrize(
    ("names", "options"),
    [
        (["lat", "lon"], {}),
        (["decimalLatitude", "decimalLongitude"], {}),
        (["y", "x"], {"position": ("y,x",)}),
    ],
)
def test_positions_are_as_far_apart_as_on_the_globe(names, options):
    frame = SITES.set_axis(names, axis=1)
    matrix, encoding = features(frame, options=Options(**options))
    arcs = haversine_distances(np.radians(SITES))
    np.testing.assert_allclose(squareform(pdist(matrix)), 2 * 6371 * np.sin(arcs / 2), atol=1e-8)
    eastwards = frame.assign(**{names[1]: SITES.lon % 360})
    np.testing.assert_array_equal(encoding.transform(eastwards), matrix)


def test_a_position_is_one_column_among_others_and_can_be_declined():
    frame = SITES.add_prefix("from_").join(SITES[::-1].reset_index(drop=True).add_prefix("to_"))
    matrix, encoding = features(frame)
    assert [use.name for use in encoding.uses] == ["from_lat/from_lon", "to_lat/to_lon"]
    assert matrix[:, :3].var(axis=0).sum() == pytest.approx(1)
    np.testing.assert_allclose(features(SITES, options=Options(position=()))[0], zscore(SITES))
    assert kinds(SITES.assign(lat=45.0)) == {"lat/lon": "position"}
    with pytest.raises(ke.InputError, match=r"'lat', row 0, is not degrees.*--no-position"):
        features(SITES.assign(lat=SITES.lat + 200))


def test_a_circular_column_wraps_round():
    hours = np.array([23.5, 0.5, 12.5, 24.5, -0.5])
    matrix, _ = features(pd.DataFrame({"hour": hours}), options=Options(circular={"hour": 24}))
    turns = pdist(hours[:, None]) / 24
    np.testing.assert_allclose(pdist(matrix), 24 / np.pi * np.abs(np.sin(np.pi * turns)), atol=1e-12)


@pytest.mark.parametrize("kernel", ["laplace", "summary"])
def test_weighted_and_curved_columns_are_read_back_in_their_own_units(tmp_path, kernel):
    frame = SITES.assign(wind=RANDOM.uniform(0, 360, 40), mass=RANDOM.normal(size=40), kind=list("abcd") * 10)
    frame.loc[3, ["lon", "wind", "mass"]] = np.nan
    frame.to_csv(tmp_path / "sites.csv", index=False)
    options = Options(circular={"wind": 360}, column_weights={"*": 3, "mass": 0.5})
    data = load(tmp_path / "sites.csv", kernel, options=options)
    views = [column_view(data.objects, data.encoding, axis) for axis in range(data.objects.shape[1])]
    assert {view.name for view in views} == set(frame)
    for view in views:
        values = view.values if view.labels is None else np.array(view.labels)[view.values]
        assert np.delete(values, 3).tolist() == pytest.approx(frame[view.name].drop(3).tolist())
        assert view.blank is None or np.flatnonzero(view.blank).tolist() == [3]
    axes = dict(plane_view(load(tmp_path / "sites.csv", kernel, "lat,lon")).axes)
    assert list(axes) == ["lon", "lat"] and axes["lat"][0] == pytest.approx(frame.lat[0])


def test_a_weight_multiplies_a_columns_differences():
    frame = pd.DataFrame(RANDOM.normal(size=(30, 2)), columns=["a", "b"]).assign(kind=list("xyz") * 10)
    matrix, encoding = features(frame, options=Options(column_weights={"a": 3, "kind": 0.5}))
    expected = np.hstack([zscore(frame[["a", "b"]]) * [3, 1], pd.get_dummies(frame.kind) * 0.5])
    np.testing.assert_allclose(matrix, expected)
    np.testing.assert_array_equal(encoding.transform(frame), matrix)


def test_a_column_of_tiny_weight_has_no_say_in_a_summary(tmp_path):
    pd.DataFrame(RANDOM.normal(size=(30, 3)), columns=list("abc")).to_csv(tmp_path / "a.csv", index=False)
    light = load(tmp_path / "a.csv", "summary", options=Options(column_weights={"c": 1e-9}))
    without = load(tmp_path / "a.csv", "summary", "a,b")
    np.testing.assert_allclose(light.kernel(light.objects), without.kernel(without.objects), atol=1e-8)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column_weights": {"lat": 0}}, "must be a positive number"),
        ({"column_weights": {"lat": 2, "lon": 3}}, "one position"),
        ({"column_weights": {"id": 2}}, "not measured"),
        ({"column_weights": {"lat": 2}, "ignore": ("lat",)}, "not among the columns"),
        ({"circular": {"kind": 7}}, "--circular needs numbers"),
        ({"position": ("lat",)}, "two measured columns"),
    ],
)
def test_an_option_that_cannot_be_obeyed_is_refused(options, message):
    with pytest.raises(ke.InputError, match=message):
        features(SITES.assign(id=range(40), kind=list("ab") * 20), options=Options(**options))


@pytest.mark.parametrize("code", ["-9999", "-999.9", "9999", "-99", "-32768", "1e+20"])
def test_a_code_for_a_missing_value_stops_the_run(code):
    cells = {"depth": ["12", "40.5", code, "7", "31", "25"]}
    with pytest.raises(ke.InputError, match="--keep-extremes") as caught:
        features(Table.of(cells))
    assert f"--missing={code}," in str(caught.value)
    assert 7 <= features(Table.of(cells, Options(missing=(code,))))[0][2, 0] <= 40.5
    assert features(Table.of(cells, Options(keep_extremes=True)))[0][2, 0] == float(code)


@pytest.mark.parametrize("values", [[120, 450, 999, 80, 610], [-99, -80, 12, 75, -31], [18, 99, 45, 71, 30]])
def test_nines_that_lie_near_the_rest_are_data(values):
    assert features(Table.of({"value": values}))[0][:, 0].tolist() == values


def test_large_amounts_are_numbers_and_serial_numbers_are_not():
    amounts = RANDOM.integers(10**9, 10**10, 30)
    frame = pd.DataFrame({"sales": amounts, "phone": amounts, "ticket": 7 * 10**9 + amounts // 10**5})
    assert kinds(frame) == {"sales": "number", "phone": "ID", "ticket": "ID"}


def test_durations_are_numbers_of_days(tmp_path):
    days = [0.25, 1.5, 12.125, 0.5, 3]
    spans = {"took": [timedelta(days=length) for length in days]}
    book = openpyxl.Workbook()
    for cell in ["took", *spans["took"]]:
        book.active.append([cell])
    book.save(tmp_path / "a.xlsx")
    pd.DataFrame(spans).to_csv(tmp_path / "a.csv", index=False)
    frames = pd.DataFrame(spans), pd.DataFrame(spans, dtype=object), pl.DataFrame(spans)
    typed = Table.of({"took": ["6:00", "36:00:00", "291:00:00", "12:00", "72:00"]})
    for source in *frames, typed, read_table(tmp_path / "a.xlsx"), read_table(tmp_path / "a.csv"):
        assert features(source)[0][:, 0].tolist() == days and kinds(source) == {"took": "duration"}


@pytest.mark.parametrize("name", ["SMILES", "structure"])
def test_molecules_are_not_passed_over(name):
    frame = pd.DataFrame({name: ["CC(=O)O", "c1ccccc1N", "CCO", "C=CCl"], "cost": [3, 1.5, 8, 2]})
    with pytest.raises(ke.InputError, match=rf"--kernel tanimoto.*--ignore '{name}'"):
        ke.diverse(frame, 2)
    assert features(frame, options=Options(ignore=(name,)))[0].shape == (4, 1)
    assert kinds(frame.assign(**{name: ["A-1", "A-2", "A-3", "A-4"]}))[name] == "ID"
