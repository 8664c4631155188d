"""Stored selections: JSON Lines, a header and then one grid cell a line. docs/results.md has the fields."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from kentropy.store.layout import FORMAT_VERSION, versioned
from kentropy.store.outside import hide_in
from kentropy.store.provenance import write_text

Record = dict[str, Any]


class Cell(NamedTuple):
    """`grid_scale` is ℓ as the config gives it, in `scale_unit`."""

    scale_unit: str
    grid_scale: float
    n: int
    method: str
    seed: int


def cell_of(record: Record) -> Cell:
    return Cell(*(record[name] for name in Cell._fields))


def spec_of(record: Record) -> Mapping[str, Any]:
    """A cell's method. One without a label or options is stored by its name alone."""
    name, spec = record["method"], record.get("spec")
    plain = {"label": name, "use": name, "options": {}, "family": name, "axes": {}}
    return spec if isinstance(spec, dict) else plain


def with_method(record: Record, spec: Mapping[str, Any]) -> Record:
    """The record from which `spec_of` gives this method."""
    named = {key: value for key, value in record.items() if key != "spec"} | {"method": spec["label"]}
    return named if spec["label"] == spec["use"] and not spec["options"] else named | {"spec": spec}


def in_cell(dataset: str, method: str, grid_scale: float | None, n: int, seed: int) -> str:
    """A note for the traceback of a bug."""
    scale = "its default" if grid_scale is None else f"{grid_scale:g}"
    return f"In the cell: data set {dataset}, method {method}, ℓ = {scale}, N = {n}, seed {seed}"


def write_selections(path: str | Path, header: Mapping[str, Any], cells: Iterable[Record]) -> None:
    lines = [{"format": FORMAT_VERSION, **header}, *(hide_in(cell, "refused") for cell in cells)]
    write_text(path, "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))


def read_selections(path: str | Path) -> tuple[Record, list[Record]]:
    header, *cells = map(json.loads, Path(path).read_bytes().splitlines())
    return versioned(header, path), cells


def read_cells(path: str | Path) -> list[Record]:
    """The cells that have a selection."""
    return [cell for cell in read_selections(path)[1] if "refused" not in cell]
