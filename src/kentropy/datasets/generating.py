"""Calls a generator that the user wrote, and checks what it returns."""

import inspect
from typing import Any

import numpy as np

from kentropy.datasets.expanding import DEFAULT_DIMENSION, DEFAULT_SIZE, Entry
from kentropy.datasets.generators import Draw
from kentropy.runtime.errors import InputError
from kentropy.runtime.user_code.loading import load_function
from kentropy.runtime.validation import as_real, check_numbers


def generate_own(recipe: Entry) -> Draw:
    """The sample's rows and then the held-out ones, which a second call with another seed gives."""
    name, size = recipe["generator"], recipe.get("size", DEFAULT_SIZE)
    function, seed, draw = load_function(name), recipe.get("seed", 0), recipe.get("draw", 0)
    arguments = {"dimension": recipe.get("dimension", DEFAULT_DIMENSION), **recipe.get("options", {})}
    try:
        inspect.signature(function).bind(size, seed=seed, **arguments)
    except TypeError as error:
        raise InputError(f"{name} must take (size, *, seed, {', '.join(arguments)}): {error}") from None
    fresh, spare = (int(word) >> 1 for word in np.random.SeedSequence([seed, draw]).generate_state(2))
    calls = [(size, fresh if draw else seed), (recipe.get("held_out", size), spare)]
    parts = [_checked(name, function(count, seed=each, **arguments), count) for count, each in calls if count]
    rows, labels = zip(*parts, strict=True)
    widths = {part.shape[1] for part in rows} | {recipe.get("dimension", rows[0].shape[1])}
    if len(widths) > 1:
        raise InputError(f"{name} returned rows of another width than {arguments['dimension']}")
    return np.concatenate(rows), None if labels[0] is None else np.concatenate(labels)


def _checked(name: str, result: Any, count: int) -> Draw:
    is_pair = isinstance(result, tuple) and len(result) == 2
    rows, labels = result if is_pair else (result, None)
    rows = as_real(rows, f"the result of {name}")
    if rows.ndim not in (1, 2) or len(rows) != count or not rows.size:
        raise InputError(f"{name} was asked for {count} rows, and returned the shape {rows.shape}")
    check_numbers(rows, f"the result of {name}")
    if labels is not None:
        labels = np.array(np.asarray(labels).tolist())
        if labels.shape != (count,) or labels.dtype.hasobject:
            raise InputError(f"{name} must return one label, a number or a text, for each of {count} rows")
    return np.array(rows, dtype=float).reshape(count, -1), labels
