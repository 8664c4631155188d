"""Settings in which a list stands for each of its values in turn."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from kentropy.runtime.errors import InputError

MAX_COMBINATIONS = 10_000
_EXPONENT_FORM = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")


def combinations(settings: Mapping[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each choice of one value a key, and the part of it that came from lists. The last key runs fastest."""
    choices = {key: _choices(key, value) for key, value in settings.items()}
    if (count := math.prod(map(len, choices.values()))) > MAX_COMBINATIONS:
        raise InputError(f"its lists give {count:,} combinations; the limit is {MAX_COMBINATIONS:,}")
    for values in product(*choices.values()):
        chosen = dict(zip(choices, values, strict=True))
        yield chosen, {key: value for key, value in chosen.items() if isinstance(settings[key], list)}


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)


def _choices(key: str, given: Any) -> list[Any]:
    if not (isinstance(key, str) and key.isidentifier()):
        raise InputError(f"{key!r} cannot be the name of an option")
    if given == []:
        raise InputError(f"{key} has no values")
    values = map(_as_number, given if isinstance(given, list) else [given])
    try:
        return list({json.dumps(value, allow_nan=False): value for value in values}.values())
    except (TypeError, ValueError):
        raise InputError(f"{key} takes finite numbers, text, true or false, not {given!r}") from None


def _as_number(value: Any) -> Any:
    """YAML reads 1e-3 as text."""
    return float(value) if isinstance(value, str) and _EXPONENT_FORM.fullmatch(value) else value
