"""The swept values of samples and methods, as columns of a study's tables."""

from collections.abc import Iterable, Mapping
from typing import Any

from kentropy.runtime.combinations import as_text

Columns = dict[str, dict[str, Any]]

# Columns that tables have for other reasons. An option with such a name gets a prefix.
_TAKEN = {"dataset", "family", "source", "held_out", "default_scale", "method", "method_family", "n", "seed"}
_TAKEN |= {"scale", "scale_unit", "scale_meaning", "grid_scale", "row", "weight", "selected", "seeds", "gap"}
_TAKEN |= {"entropy", "effective_count", "redundancy", "cross_entropy", "divergence", "exhaustive"}
_TAKEN |= {"measure", "value", "seconds", "threads"}


def sample_columns(descriptions: Iterable[Mapping[str, Any]]) -> Columns:
    """By sample: `family`, each axis that any of them has, and `draw`. None is for one that lacks it."""
    described = {each["name"]: each for each in descriptions}
    axes = dict.fromkeys(key for each in described.values() for key in each["recipe"].get("axes", {}))
    columns = {}
    for name, each in described.items():
        recipe = each["recipe"]
        known = {key: each.get(key) for key in ("size", "dimension", "kernel")} | recipe
        known |= recipe.get("options", {})
        values = {_column(key, "data", ()): _cell(known.get(key)) for key in axes if key != "draw"}
        columns[name] = {"family": recipe.get("family", name), **values, "draw": recipe.get("draw", 0)}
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
