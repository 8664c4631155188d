"""JSON that is decoded many lines at a time, against one record at a time."""

import json
import random

import pytest

from kentropy.tables.read import read_table

CELLS = [1, 1.0, -2.5e-9, 10**25, None, True, "", "1.5", "é\n", [1, 2], {"a": 1}, float("inf")]


def records(seed, count):
    """One column is floats throughout, one stops being so, and one starts late."""
    draw = random.Random(seed)
    for row in range(count):
        cells = [("real", draw.random()), ("turns", row / 3 if row < 600 else draw.choice(CELLS))]
        cells += [(name, draw.choice(CELLS)) for name in "abc" if draw.random() < 0.7]
        cells += [("late", 0.5)] * (row >= 512)
        yield dict(draw.sample(cells, len(cells)))


@pytest.mark.parametrize("count", [1, 2, 256, 257, 900])
@pytest.mark.parametrize(
    "spell",
    [
        lambda rows: "\n".join(map(json.dumps, rows)),
        lambda rows: "\r\n".join(map(json.dumps, rows)) + "\r\n\r\n",
        lambda rows: "".join(json.dumps(row) + "\n "[place == 300] for place, row in enumerate(rows)),
        lambda rows: "\n".join(json.dumps(row, indent=1) for row in rows),
        lambda rows: json.dumps(rows) + "\n\n",
        lambda rows: json.dumps(rows, indent=1),
    ],
)
def test_every_cell_keeps_its_value_and_type(tmp_path, count, spell):
    rows, path = list(records(count, count)), tmp_path / "data.json"
    path.write_bytes(spell(rows).encode())
    table = read_table(path)
    assert table.header == list(dict.fromkeys(name for row in rows for name in row))
    assert repr(table.rows(range(count))) == repr([[row.get(name) for name in table.header] for row in rows])


@pytest.mark.parametrize(
    ("lines", "line"),
    [
        (['{"a": 1,}'], 301),
        (['{"a": 1},'], 301),
        (['{"a": 1}, 0, {"a": 2}'], 301),
        # Joined by commas, these would be as many good records as lines.
        (['{"a": [1', "2]}", '{"a": 1}, {"a": 2}'], 302),
        (['{"a": [1', "2]}", '{"a": 1}, 0, {"a": 2}'], 302),
    ],
)
def test_a_broken_line_is_named(tmp_path, lines, line):
    path, good = tmp_path / "data.jsonl", ['{"a": 1}'] * 300
    path.write_text("\n".join(good + lines + good))
    with pytest.raises(ValueError, match=f"line {line}, column .* is not JSON"):
        read_table(path)


def test_the_limit_on_keys_is_for_the_whole_file(tmp_path):
    rows = [{f"k{row}": 1} for row in range(3400)] + [{f"k{key}": 2 for key in range(3400)}] * 40
    path = tmp_path / "data.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    assert read_table(path).column("k3399").tolist() == [None] * 3399 + [1] + [2] * 40
    path.write_text("\n".join(map(json.dumps, rows[:3400])))
    with pytest.raises(ValueError, match="3,400 in all"):
        read_table(path)
