"""The one way to open DuckDB: in memory, offline, and with its failures as InputError."""

import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from kentropy.errors import InputError

_OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
    "enable_external_file_cache": False,
}
_QUIET = "set enable_progress_bar = false"


def open_connection() -> Any:
    import duckdb

    return duckdb.connect(config=_OFFLINE).execute(_QUIET)


@contextmanager
def as_value_errors() -> Iterator[None]:
    import duckdb

    try:
        yield
    except duckdb.Error as error:
        raise InputError(str(error).splitlines()[0]) from None


@contextmanager
def connect() -> Iterator[Any]:
    """For queries that store nothing. Starting DuckDB takes longer than most of them, so they share one."""
    with as_value_errors(), _shared().cursor() as connection:
        yield connection.execute(_QUIET)


_shared = cache(open_connection)
if hasattr(os, "register_at_fork"):
    # A child would inherit DuckDB without its threads, and wait for them at exit.
    os.register_at_fork(before=_shared.cache_clear)


def quoted(name: str) -> str:
    """A column's name as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    """A text as an SQL string."""
    return "'" + text.replace("'", "''") + "'"


def path_literal(path: Path) -> str:
    """One file to read, though its name may hold wildcards."""
    return literal(glob.escape(str(path.resolve())))
