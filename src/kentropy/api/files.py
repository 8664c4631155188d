"""Files and memory maps as X."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast

import numpy as np

from kentropy.runtime.errors import InputError
from kentropy.tables.options import Options

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_Name = str | PathLike[str]


class Files:
    """Files or folders as one data set, with the command's options for reading them.

    A path, or a list of paths, stands for `Files(paths)`. Rows are numbered on through the files.

    Args:
        paths: Parquet, CSV or .npy files, or folders of them.
        columns: the columns to measure. By default, all but IDs and free text.
        **options: the command's other options for tables, such as `ignore=["label"]` or `separator=";"`.
    """

    def __init__(self, paths: _Name | Iterable[_Name], columns: Any = None, **options: Any) -> None:
        from kentropy.shards.listing import list_files

        if unknown := options.keys() - {option.name for option in fields(Options)}:
            raise InputError(f"there is no option {min(unknown)!r} for reading files")
        self.paths = list_files(map(Path, [paths] if isinstance(paths, str | PathLike) else paths))
        if not self.paths:
            raise InputError("no file was given")
        self.columns, self.options = columns, Options(**{key: _plain(options[key]) for key in options})

    def __repr__(self) -> str:
        return f"Files({len(self.paths)} from {str(self.paths[0])!r})"


def _plain(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else dict(value) if isinstance(value, Mapping) else value


class Origin(NamedTuple):
    """A chosen row's file, and its number among that file's data rows."""

    file: str
    row: int


def is_stored(objects: Any, kernel: Any) -> bool:
    """Whether they are files or a memory map. To a user's own kernel, or one for texts, paths are objects."""
    if isinstance(objects, Files):
        return True
    listed = objects if isinstance(objects, list | tuple) else [objects]
    is_named = bool(listed) and all(isinstance(name, str | PathLike) for name in listed)
    if not (is_named or isinstance(objects, np.memmap)):
        return False
    from kentropy.api.stored import reads_files

    return reads_files(objects, kernel)


def also_from_files(job: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Lets `diverse` or `coreset` take them."""

    @wraps(job)
    def either(X: Any, *counts: Any, **options: Any) -> Any:
        in_memory = cast(Callable[..., Any], job)
        if not is_stored(X, options.get("kernel")):
            return in_memory(X, *counts, **options)
        from kentropy.api.stored import select_stored

        return select_stored(in_memory, X, *counts, **options)

    return cast(Callable[Arguments, Result], either)
