"""The one way to open DuckDB: in memory, offline, and with its failures as ValueError."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def connect() -> Iterator[Any]:
    import duckdb

    offline: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "temp_directory": "",
    }
    try:
        with duckdb.connect(config=offline) as connection:
            connection.execute("set enable_progress_bar = false")
            yield connection
    except duckdb.Error as error:
        raise ValueError(str(error).splitlines()[0]) from None


def quoted(name: str) -> str:
    """A column's name as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'
