"""Makes a generated or bundled sample again from its recipe."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kentropy.audit.ledger import Ledger
from kentropy.datasets.bundled import load_bundled
from kentropy.datasets.generating import generate_own
from kentropy.datasets.generators import GENERATORS, worked_example
from kentropy.runtime.errors import InputError

_SCIKIT_LEARN = ("digits", "wine", "iris", "breast_cancer", "diabetes", "china", "flower")


def check_origin(file: str, recipe: Mapping[str, Any], stored: Mapping[str, Any], ledger: Ledger) -> None:
    if "generator" not in recipe and recipe.get("bundled") not in _SCIKIT_LEARN:
        ledger.skip(file, "that it is a true copy of its file, which is not in the folder")
        return
    vectors, labels, rows, held_out = _generate(recipe, stored) if "generator" in recipe else _draw(recipe)
    kind = next((name for name in ("points", "texts") if name in stored), "vectors")
    made = {"rows": rows, kind: vectors[rows]}
    if len(held_out):
        made |= {
            "held_out_rows": held_out,
            "held_out_texts" if kind == "texts" else "held_out": vectors[held_out],
        }
    if labels is not None:
        made |= {"labels": labels[rows]} | ({"held_out_labels": labels[held_out]} if len(held_out) else {})
    problems = [
        f"has an array {name} that its recipe does not give" for name in stored.keys() - {*made, "distances"}
    ]
    for name, values in made.items():
        problems += differences(name, stored[name], values, "its recipe gives")
    ledger.record("samples made again from their recipes", file, "", problems)


def _generate(recipe: Mapping[str, Any], stored: Mapping[str, Any]) -> tuple[Any, ...]:
    if recipe["generator"] == "worked_example":
        return worked_example()[:, None], None, np.arange(20), np.arange(0)
    size, dimension = recipe.get("size", 500), recipe.get("dimension", 2)
    total = size + recipe.get("held_out", size)
    options = {key: recipe[key] for key in ("components", "freedom") if key in recipe}
    # A recipe may not ask for more memory than the file and the config's limits account for.
    numbers = sum(stored[name].size for name in ("points", "vectors", "held_out") if name in stored)
    if recipe["generator"] == "texts":
        numbers = dimension * sum(len(stored[name]) for name in ("texts", "held_out_texts") if name in stored)
    if ":" in recipe["generator"]:
        return *generate_own(recipe), np.arange(size), np.arange(size, total)
    if total * dimension != numbers or max(dimension, options.get("components", 0)) > 10_000:
        raise InputError(f"its recipe asks for {total} × {dimension} numbers, and it holds {numbers}")
    if recipe["generator"] == "mixture" and recipe.get("draw"):
        options["population"] = recipe.get("seed", 0)
    drawn = GENERATORS[recipe["generator"]](_chance(recipe), total, dimension, **options)
    return *drawn, np.arange(size), np.arange(size, total)


def _draw(recipe: Mapping[str, Any]) -> tuple[Any, ...]:
    vectors, labels = load_bundled(recipe["bundled"])
    held_out = recipe.get("held_out", min(len(vectors) // 4, recipe.get("size", len(vectors))))
    size = recipe.get("size", len(vectors) - held_out)
    order = _chance(recipe).permutation(len(vectors))
    return vectors, labels, np.sort(order[:size]), np.sort(order[size:][:held_out])


def _chance(recipe: Mapping[str, Any]) -> np.random.Generator:
    return np.random.default_rng([recipe.get("seed", 0), *filter(None, [recipe.get("draw")])])


def differences(name: str, stored: Any, expected: Any, source: str, slack: float = 1) -> list[str]:
    if stored.shape != expected.shape:
        return [f"{name} has shape {stored.shape}, but {source} {expected.shape}"]
    is_text = "U" in (stored.dtype.kind, expected.dtype.kind)
    wrong = np.argwhere(
        stored != expected if is_text else ~np.isclose(stored, expected, slack * 1e-12, slack * 1e-13)
    )
    if not len(wrong):
        return []
    first, more = tuple(wrong[0]), f", and {len(wrong) - 1:,} more differ" if len(wrong) > 1 else ""
    return [f"{name}{wrong[0].tolist()} is {stored[first]}, but {source} {expected[first]}{more}"]
