"""The one way to open DuckDB: in memory, offline, and with its failures as InputError."""

import ctypes
import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakSet

from kentropy.runtime.errors import InputError

_OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
    "enable_external_file_cache": False,
}
_QUIET = "set enable_progress_bar = false"
_open: WeakSet[Any] = WeakSet()


def open_connection() -> Any:
    import duckdb

    connection = duckdb.connect(config=_OFFLINE)
    _open.add(connection)
    return connection.execute(_QUIET)


@contextmanager
def querying(connection: Any) -> Iterator[None]:
    """For queries on a user's file, whose failures are bad input."""
    import duckdb

    try:
        yield
    except duckdb.OutOfMemoryException as error:
        raise MemoryError(str(error).splitlines()[0]) from None
    except (duckdb.InternalException, duckdb.InterruptException, duckdb.ParserException):
        raise
    except duckdb.Error as error:
        raise InputError(str(error).splitlines()[0]) from None
    except (RuntimeError, KeyboardInterrupt):
        # After Ctrl-C the query runs on, and closing the connection would wait for it.
        connection.interrupt()
        raise


@contextmanager
def connect() -> Iterator[Any]:
    """For queries that store nothing. Starting DuckDB takes longer than most of them, so they share one."""
    with _shared().cursor() as connection, querying(connection):
        yield connection.execute(_QUIET)


def _disown_connections() -> None:
    """A forked child has DuckDB without its threads, and would crash in closing it. It never does."""
    for connection in _open:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(connection))
    _shared.cache_clear()


_shared = cache(open_connection)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_connections)


def literal(text: str) -> str:
    """A text as an SQL string."""
    return "'" + text.replace("'", "''") + "'"


def path_literal(path: Path) -> str:
    """One file to read, though its name may hold wildcards."""
    return literal(glob.escape(str(path.resolve())))
