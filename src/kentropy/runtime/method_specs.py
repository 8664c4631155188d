"""Methods as a config gives them, with labels and options. This knows none of the methods themselves."""

from collections.abc import Iterable, Mapping
from typing import Any

from kentropy.runtime.combinations import as_text, combinations
from kentropy.runtime.errors import InputError


def method_specs(entries: Iterable[str | Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """A config's methods by label, one for each combination of the options that are lists.

    Each has its `label`, the name of the function to `use`, its `options`, its `family` (the label as the
    config gives it) and its `axes` (the options that were lists).
    """
    specs: dict[str, dict[str, Any]] = {}
    for entry in entries:
        given: Any = {"use": entry} if isinstance(entry, str) else entry
        use, options = given.get("use"), given.get("options") or {}
        family = given.get("label", use)
        is_named = all(isinstance(name, str) and name.strip() for name in (use, family))
        if not is_named or given.keys() - {"label", "use", "options"} or not isinstance(options, Mapping):
            raise InputError(f"a method is a name or {{label: TEXT, use: NAME, options: {{…}}}}, not {entry}")
        for chosen, axes in combinations(options):
            shown = ", ".join(f"{k}={as_text(v)}" for k, v in (axes if "label" in given else chosen).items())
            label = f"{family} ({shown})" if shown else family
            spec = {"label": label, "use": use, "options": chosen, "family": family, "axes": axes}
            if specs.setdefault(label, spec) != spec:
                raise InputError(f"two different methods have the label {label!r}")
    return specs
