"""Where a quoted number is to be found: in a table, addressed as a claim's evidence is, or in the config."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl

from kentropy.runtime.errors import InputError
from kentropy.studies.claims.claim import Cells

_ADDRESS = re.compile(r"(\w+)\.csv(?:\?([^#]*))?#(\w+)(?:([<>]=?)(\S+))?")


def parse_cells(address: str) -> Cells:
    """The inverse of `str(cells)`."""
    try:
        if parts := _ADDRESS.fullmatch(address):
            table, query, column, relation, bound = parts.groups()
            where = parse_qsl(query or "", keep_blank_values=True, strict_parsing=True)
            return Cells(table, column, tuple(where), (relation, float(bound)) if relation else None)
    except ValueError:
        pass
    raise InputError(f"{address!r} is not an address such as grid.csv?n=8#entropy or config:grid.sizes")


def config_value(address: str, config: Mapping[str, Any]) -> Any:
    """An entry of a list is found by its `name` or its position: `config:datasets.wine.size`."""
    value: Any = config
    for key in address.removeprefix("config:").split("."):
        if isinstance(value, list):
            named = {entry.get("name"): entry for entry in value if isinstance(entry, Mapping)}
            value = {str(at): entry for at, entry in enumerate(value)} | named
        if not isinstance(value, Mapping) or key not in value:
            raise InputError(f"the config has no {key!r} at {address}")
        value = value[key]
    values = value if isinstance(value, list) else [value]
    if not values or not all(isinstance(each, str | int | float) for each in values):
        raise InputError(f"{address} is not a number, a text or a list of them")
    return value
