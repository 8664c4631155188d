"""Where each result is kept, relative to the working folder."""

from pathlib import Path
from typing import Any

from kentropy.runtime.errors import InputError

# Format 2 only adds to format 1, so the same code reads both. docs/results.md lists the differences.
FORMAT_VERSION, _READABLE_FORMATS = 2, (1, 2)
PAPER_FORMATS = ("md", "tex")
RESULTS, MANIFEST, REPORT = "results", "results/manifest.json", "results/report.html"
NUMBERS = "results/numbers.tex"
REMOVED, SOLVED = "scratch/removed", "scratch/solved"
USERS_STUDIES = "studies"
# Times differ from run to run, so they are kept out of results/, whose bytes repeat.
TIMES, TIMES_TABLE, TIMES_STAMP = "timings/solved", "timings/cells.csv", "timings/.made_from"
TIMES_FIGURE = "quality_against_time"


def workflow_home() -> Path:
    """The folder with the Snakefile: inside the package if that came from a wheel, or else the checkout."""
    package = Path(__file__).parents[1]
    return package / "shipped" if (package / "shipped").is_dir() else package.parents[1]


def snakefile() -> str:
    """The pipeline's Snakefile, for a `module` in a workflow of your own."""
    return str(workflow_home() / "Snakefile")


def sample_path(dataset: str) -> str:
    return f"results/samples/{dataset}.npz"


def selections_path(dataset: str) -> str:
    return f"results/selections/{dataset}.jsonl"


def sharded_paths(dataset: str) -> tuple[str, str]:
    """For a data set in shards: its picks' coordinates, and its selections."""
    return f"results/sharded/{dataset}.npz", f"results/sharded/{dataset}.jsonl"


def removed_path(result: str | Path) -> Path:
    """Where a result goes once it is outdated."""
    return Path(REMOVED, name_of(result))


def name_of(result: str | Path) -> str:
    """As records and the manifest give it: from the results folder."""
    return Path(result).relative_to(RESULTS).as_posix()


def in_results(name: str) -> str:
    return f"{RESULTS}/{name}"


def table_path(table: str, suffix: str = "csv") -> str:
    return f"results/tables/{table}.{suffix}"


def figure_path(figure: str, suffix: str) -> str:
    return f"results/figures/{figure}.{suffix}"


def paper_path(name: str, suffix: str) -> str:
    return f"results/paper/{name}.{suffix}"


def record_path(rule: str) -> str:
    return f"results/provenance/{rule}.json"


def versioned(record: Any, name: object = "it") -> dict[str, Any]:
    """The record, if this release can read it."""
    number = record.get("format") if isinstance(record, dict) else None
    if number not in _READABLE_FORMATS:
        raise InputError(f"{name} has format {number!r}; this version reads up to {FORMAT_VERSION}")
    return record
