"""The jobs that the config's `paper` section asks for."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from kentropy.pipeline.job_code import code_files, code_hash
from kentropy.pipeline.paper.addresses import config_value, parse_cells
from kentropy.runtime.errors import InputError
from kentropy.store import layout
from kentropy.store.provenance import Sources, sha256_if_readable, signed

_JOBS = "kentropy.pipeline.paper.jobs"
_INHERITED = ("digits", "decimals", "percent", "best", "interval")


@dataclass(frozen=True)
class PaperStep:
    """Its rule has the name of the function in `jobs` that it runs."""

    rule: str
    parameters: Mapping[str, Any]
    results_read: Sequence[str]
    results_written: Sequence[str]
    user_files: Sources = field(default_factory=dict)
    topic: str = "paper"

    def outputs(self) -> list[str]:
        return list(self.results_written)

    def sources(self) -> Sources:
        return code_files(_JOBS) | self.user_files

    def task(self) -> dict[str, Any]:
        task = {
            "kind": "paper",
            "name": self.rule,
            "topic": self.topic,
            "call": f"{_JOBS}:{self.rule}",
            "source_hash": code_hash(_JOBS),
            "parameters": dict(self.parameters),
        }
        # The hash sorts keys, but the order of `where` and of the macros shows in the output.
        return signed(task, repr(self.parameters), self.results_read, self.results_written, self.user_files)


def paper_steps(config: Mapping[str, Any], results: Collection[str]) -> list[PaperStep]:
    """`results` are the tables and figures that this config makes."""
    section, steps = config["paper"], []
    if section["numbers"]:
        steps.append(_numbers(section["numbers"], config, results))
    if section["tables"]:
        steps.append(_tables(section, results))
    if "source" in section:
        offered = [path for path in results if path.endswith((".tex", ".pdf", ".png"))]
        steps.append(_pdf(section, [*offered, *(path for step in steps for path in step.outputs())]))
    return steps


@contextmanager
def at_key(key: str) -> Iterator[None]:
    """Says in an error which entry of the section it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"config.paper.{key}: {error}") from None


def _numbers(entries: Mapping[str, Any], config: Mapping[str, Any], results: Collection[str]) -> PaperStep:
    numbers, read = {}, set()
    for name, entry in entries.items():
        number = {"over": config["paper"]["over"]} | ({"value": entry} if isinstance(entry, str) else entry)
        with at_key(f"numbers.{name}"):
            if not (name.isascii() and name.isalpha()) or name.startswith("end"):
                raise InputError("a LaTeX macro's name has only letters, and does not begin with 'end'")
            if number["value"].startswith("config:"):
                number["given"] = config_value(number["value"], config)
            else:
                read.add(_table_path(parse_cells(number["value"]).table, results))
        numbers[name] = number
    return PaperStep("typeset_numbers", {"numbers": numbers}, sorted(read), [layout.NUMBERS])


def _tables(section: Mapping[str, Any], results: Collection[str]) -> PaperStep:
    tables, read = {}, set()
    for name, entry in section["tables"].items():
        spec = {"where": {}, "over": section["over"], "interval": True} | entry
        with at_key(f"tables.{name}"):
            read.add(_table_path(spec["from"], results))
            if spec.get("columns") in spec["rows"]:
                raise InputError(f"{spec['columns']} is in both `rows` and `columns`")
        spec["values"] = [_with_inherited(value, spec) for value in spec["values"]]
        tables[name] = spec
    written = [layout.paper_path(name, "tex") for name in tables]
    return PaperStep("typeset_tables", {"tables": tables, "names": section["names"]}, sorted(read), written)


def _with_inherited(value: str | Mapping[str, Any], spec: Mapping[str, Any]) -> dict[str, Any]:
    own = {"column": value} if isinstance(value, str) else dict(value)
    overridden = {"decimals"} if "digits" in own else set()
    return {key: spec[key] for key in _INHERITED if key in spec and key not in overridden} | own


def _pdf(section: Mapping[str, Any], offered: Sequence[str]) -> PaperStep:
    files: Sources = {}
    for key, name in [("source", section["source"]), *(("files", name) for name in section["files"])]:
        with at_key(key):
            if PurePath(name).is_absolute() or ".." in PurePath(name).parts:
                raise InputError(f"{name} has to be a path within the working folder")
            if PurePath(name).parts[:1] in ((), (layout.RESULTS,)):
                raise InputError(f"{name} takes in the results, which the paper can read in any case")
            if not Path(name).exists():
                raise InputError(f"there is no file {name}")
        found = sorted(Path(name).rglob("[!.]*")) if Path(name).is_dir() else [Path(name)]
        files |= {path.as_posix(): sha256_if_readable(path) for path in found if path.is_file()}
    written = [layout.paper_path(PurePath(section["source"]).stem, "pdf")]
    return PaperStep(
        "build_paper", {"source": section["source"], "files": list(files)}, offered, written, files
    )


def _table_path(name: str, results: Collection[str]) -> str:
    if (path := layout.table_path(name)) not in results:
        known = sorted(PurePath(each).stem for each in results if each.endswith(".csv"))
        raise InputError(f"this config's studies make no table {name!r}. They make: {', '.join(known)}.")
    return path
