"""The one way to open DuckDB: in memory, offline, and with its failures as ValueError."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
}


def open_connection() -> Any:
    import duckdb

    return duckdb.connect(config=_OFFLINE).execute("set enable_progress_bar = false")


@contextmanager
def as_value_errors() -> Iterator[None]:
    import duckdb

    try:
        yield
    except duckdb.Error as error:
        raise ValueError(str(error).splitlines()[0]) from None


@contextmanager
def connect() -> Iterator[Any]:
    with as_value_errors(), open_connection() as connection:
        yield connection


def quoted(name: str) -> str:
    """A column's name as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    """A text as an SQL string."""
    return "'" + text.replace("'", "''") + "'"


def path_literal(path: Path) -> str:
    """One file to read, though its name may hold wildcards."""
    return literal(glob.escape(str(path.resolve())))
