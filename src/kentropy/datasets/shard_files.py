"""The files of a data set that the config gives as `files`."""

import glob
import os
from pathlib import Path

from kentropy.datasets.expanding import Entry
from kentropy.runtime.errors import InputError
from kentropy.store.outside import is_reserved


def shard_files(entry: Entry) -> list[Path]:
    """In the order given. A folder or a pattern stands for its files, in natural order."""
    # Imported late, since it loads NumPy and every job makes a plan.
    from kentropy.shards.listing import list_files, natural_order

    paths: list[Path] = []
    for name in [entry["files"]] if isinstance(entry["files"], str) else entry["files"]:
        if Path(name).resolve() in (Path.cwd(), *Path.cwd().parents):
            raise InputError(f"the folder {name} holds the results too; give the shards one of their own")
        if os.path.lexists(name):
            paths.append(Path(name))
            continue
        # A run's own tables must not become its data.
        matches = glob.glob(name, recursive=True)  # noqa: PTH207
        found = [path for path in matches if is_reserved(name) or not is_reserved(os.path.normpath(path))]
        if not found:
            raise InputError(f"no file or folder matches {name}")
        paths += sorted(map(Path, found), key=natural_order)
    return list_files(paths)


def names_within(paths: list[Path]) -> tuple[str, list[str]]:
    """The folder that holds them all, and their names from there, which stay the same if that moves."""
    folder = Path(os.path.commonpath([path.parent for path in paths]))
    return folder.as_posix(), [path.relative_to(folder).as_posix() for path in paths]
