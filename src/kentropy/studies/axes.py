"""The swept values of samples and methods, as columns of a study's tables."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from kentropy.runtime.combinations import as_text
from kentropy.store.selections import spec_of

Columns = dict[str, dict[str, Any]]

# Columns that tables have for other reasons. An option with such a name gets a prefix.
_TAKEN = {"dataset", "family", "source", "held_out", "default_scale", "method", "method_family", "n", "seed"}
_TAKEN |= {"scale", "scale_unit", "scale_meaning", "grid_scale", "row", "weight", "selected", "seeds", "gap"}
_TAKEN |= {"entropy", "effective_count", "redundancy", "cross_entropy", "divergence", "exhaustive"}
_TAKEN |= {"axes", "rows", "weights", "reference", "refused", "indices", "masses", "setting", "rank", "draws"}
_TAKEN |= {"mean", "low", "high", "verdict", "lead", "outcome"}
_TAKEN |= {"measure", "value", "seconds", "threads"}


def with_axes(table: Any, samples: Iterable[Any], selections: Any = None) -> Any:
    """A DataFrame with the columns of each row's `dataset` and, given the grid's cells, of its `method`."""
    by_sample = sample_columns(sample.description for sample in samples)
    table = _joined(table, "dataset", by_sample)
    if selections is None or not len(selections):
        return table
    given = selections.drop_duplicates("method").to_dict("records")
    specs = {cell["method"]: spec_of(cell) for cell in given}
    return _joined(table, "method", method_columns(specs, next(iter(by_sample.values()))))


def _joined(table: Any, key: str, columns: Columns) -> Any:
    added = {}
    for name in next(iter(columns.values()), {}):
        values = [columns[each][name] for each in table[key]]
        # Beside a blank, whole numbers would be written as floats.
        added[name] = np.array(values, dtype=object) if None in values else values
    return table.assign(**{name: values for name, values in added.items() if name not in table})


def sample_columns(descriptions: Iterable[Mapping[str, Any]]) -> Columns:
    """By sample: `family`, each axis that any of them has, `draw` and `scale_meaning`."""
    described = {each["name"]: each for each in descriptions}
    axes = dict.fromkeys(key for each in described.values() for key in each["recipe"].get("axes", {}))
    columns = {}
    for name, each in described.items():
        recipe = each["recipe"]
        known = {key: each.get(key) for key in ("size", "dimension", "kernel")} | recipe
        known |= recipe.get("options", {})
        values = {_column(key, "data", ()): _cell(known.get(key)) for key in axes if key != "draw"}
        columns[name] = {"family": recipe.get("family", name), **values, "draw": recipe.get("draw", 0)}
        if "scale_meaning" in each:
            columns[name]["scale_meaning"] = each["scale_meaning"]
    return columns


def method_columns(specs: Mapping[str, Mapping[str, Any]], beside: Iterable[str] = ()) -> Columns:
    """By label: `method_family` and each swept option, or nothing if none is. `beside` are other columns."""
    axes, taken = dict.fromkeys(key for spec in specs.values() for key in spec["axes"]), set(beside)
    return {
        label: ({"method_family": spec["family"]} if axes else {})
        | {_column(key, "option", taken): _cell(spec["options"].get(key)) for key in axes}
        for label, spec in specs.items()
    }


def _column(key: str, prefix: str, taken: Iterable[str]) -> str:
    return f"{prefix}_{key}" if key in _TAKEN or key in taken else key


def _cell(value: Any) -> Any:
    return as_text(value) if isinstance(value, list | dict) else value
