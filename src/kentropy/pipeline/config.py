"""Checks a config against the schemas of its sections, and fills in their defaults."""

import contextlib
import math
import textwrap
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import jsonschema
import yaml

from kentropy.datasets.expanding import SWEPT_KEYS
from kentropy.runtime.errors import InputError, reading
from kentropy.store.layout import workflow_home
from kentropy.studies.folders import study_folders
from kentropy.tables.options import Options

Schema = dict[str, Any]

MAX_AXIS_VALUES = 100_000
_RANGE: Schema = {
    "type": "object",
    "required": ["from", "to", "count"],
    "properties": {
        "from": {"type": "number"},
        "to": {"type": "number"},
        "count": {"type": "integer", "minimum": 1, "maximum": MAX_AXIS_VALUES},
        "spacing": {"enum": ["linear", "log"], "default": "linear"},
    },
}
_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number"}


def load_schema() -> Schema:
    """The schema of a whole config: the data sets, the grid, and a section for each study that has one."""
    shared = workflow_home() / "workflow" / "schemas"
    sections = {
        name: yaml.safe_load((shared / f"{name}.schema.yaml").read_bytes())
        for name in ("datasets", "grid", "figures", "paper", "report")
    }
    keys = sections["datasets"]["items"]["properties"]
    keys |= {key: _one_or_several(keys[key]) for key in SWEPT_KEYS} | _reading_keys()
    folders = study_folders(Path())
    sections["studies"] = {
        "description": "The studies to run (all). Any other's table that they read is made too.",
        "type": "array",
        "items": {"enum": [folder.name for folder in folders]},
        "minItems": 1,
    }
    for folder in folders:
        if folder.is_users and folder.name in sections:
            raise InputError(f"{folder.path}: {folder.name} is a section of the config; rename the study")
        if "config" in folder.declaration:
            sections[folder.name] = folder.declaration["config"]
    return {"type": "object", "properties": sections}


def _one_or_several(schema: Schema) -> Schema:
    return schema | {"type": [schema["type"], "array"], "items": schema, "minItems": 1}


def _reading_keys() -> dict[str, Schema]:
    """Whatever the commands can be told about a file."""
    described = {"description": "As the commands' option for reading a file."}
    return {name: described | _schema_of(hint) for name, hint in get_type_hints(Options).items()}


def _schema_of(hint: Any) -> Schema:
    if get_origin(hint) is UnionType:
        return _schema_of(get_args(hint)[0])
    if get_origin(hint) is tuple:
        return {"type": "array", "items": {"type": ["string", "integer"]}}
    if get_origin(hint) is Mapping:
        return {"type": "object", "additionalProperties": _schema_of(get_args(hint)[1])}
    return {"type": _JSON_TYPES[hint]}


def check_file(path: str | Path) -> None:
    """Snakemake does not say where YAML is broken, and of a key that is given twice it drops the first."""
    if Path(path).suffix == ".json":
        return
    try:
        with reading(path), Path(path).open(encoding="utf-8") as stream:
            sections = yaml.load(stream, _StrictLoader)
    except (yaml.YAMLError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not valid YAML in UTF-8: {' '.join(str(error).split())}") from None
    if not isinstance(sections, dict):
        raise InputError(f"{path} has no keys; to use every default, delete it or write {{}} in it")


class _StrictLoader(yaml.BaseLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.YAMLError(f"{name!r} is given a second time {key.start_mark}")
            seen.add(name)
        return super().construct_mapping(node, deep)


def resolve_config(value: Any, schema: Schema, place: str = "config") -> Any:
    """A validated copy with defaults filled in, ranges expanded and text such as `1e-3` read as a number."""
    resolved = _resolve(value, schema, place)
    error = jsonschema.exceptions.best_match(jsonschema.Draft202012Validator(schema).iter_errors(resolved))
    if error is not None:
        raise InputError(f"{place}{error.json_path.removeprefix('$')}: {error.message}")
    return resolved


def describe_defaults(schema: Schema, indent: str = "") -> Iterator[str]:
    """Lines of YAML that set every key to its default, under its description."""
    for key, entry in schema["properties"].items():
        if not indent:
            yield ""
        yield from (f"{indent}# {line}" for line in textwrap.wrap(entry.get("description", ""), 100))
        default = entry.get("default")
        if "properties" in entry and not default:
            yield f"{indent}{key}:"
            yield from describe_defaults(entry, indent + "  ")
        elif isinstance(default, list) and default and isinstance(default[0], dict):
            yield f"{indent}{key}:"
            yield from (f"{indent}  - {_one_line(item)}" for item in default)
        else:
            yield f"{indent}{key}: {_one_line(default)}" if "default" in entry else f"{indent}# {key}:"


def _one_line(value: Any) -> str:
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=math.inf).strip()[1:-1]


def _resolve(value: Any, schema: Schema, place: str) -> Any:
    if value is None and schema.get("type") == "object":
        value = {}  # A section whose keys are all commented out.
    if "properties" in schema and isinstance(value, Mapping):
        return _resolve_mapping(value, schema["properties"], place)
    if "items" in schema:
        if isinstance(value, Mapping) and _types(schema["items"]) & {"number", "integer"}:
            value = _expand_range(value, "integer" in _types(schema["items"]), place)
        if isinstance(value, list):
            return [_resolve(item, schema["items"], f"{place}[{at}]") for at, item in enumerate(value)]
        if isinstance(value, str | int | float) and schema["type"] == "array":
            raise InputError(f"{place}: give a list, as in [{value}]")
    return _resolve_number(value, _types(schema), place)


def _resolve_mapping(given: Mapping[Any, Any], known: dict[str, Schema], place: str) -> dict[str, Any]:
    for key in given:
        if key not in known:
            near = get_close_matches(str(key), known, n=1)
            hint = f"Did you mean {near[0]!r}?" if near else f"The keys are: {', '.join(known)}."
            if ":" in str(given.get("generator", "")):
                hint += " Your generator's own arguments go under `options`."
            raise InputError(f"{place}: unknown key {key!r}. {hint}")
    resolved = {}
    for key, schema in known.items():
        if key in given:
            resolved[key] = _resolve(given[key], schema, f"{place}.{key}")
        elif "default" in schema or "properties" in schema:
            resolved[key] = _resolve(schema.get("default", {}), schema, f"{place}.{key}")
    return resolved


def _resolve_number(value: Any, types: set[str], place: str) -> Any:
    if isinstance(value, str) and types & {"number", "integer"} and "string" not in types:
        with contextlib.suppress(ValueError):
            value = float(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise InputError(f"{place}: {value} is not a finite number")
        if "integer" in types and value.is_integer():
            return int(value)
    return float(value) if "number" in types and type(value) is int else value


def _types(schema: Schema) -> set[str]:
    named = schema.get("type", [])
    return {named} if isinstance(named, str) else set(named)


def _expand_range(given: Mapping[str, Any], whole: bool, place: str) -> list[float]:
    span = resolve_config(given, _RANGE, place)
    first, last = span["from"], span["to"]
    fractions = [step / max(span["count"] - 1, 1) for step in range(span["count"])]
    if span["spacing"] == "linear":
        values = [first + (last - first) * fraction for fraction in fractions]
    elif min(first, last) > 0:
        values = [first * (last / first) ** fraction for fraction in fractions]
    else:
        raise InputError(f"{place}: a log range needs positive ends, not {first:g} and {last:g}")
    # Twelve digits make 0.1 + 0.2 the same grid value as a typed 0.3.
    return list(dict.fromkeys(round(value) if whole else float(f"{value:.12g}") for value in values))
