"""Checks, before any work is done, that results can be written and will overwrite no input."""

import argparse
import os
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path

from kentropy.runtime.errors import InputError
from kentropy.shards.listing import is_shard_name
from kentropy.tables.read import STANDARD_INPUT
from kentropy.tables.write import check_format

_PLOT_FORMATS = (".png", ".pdf", ".svg")


def check_destinations(args: argparse.Namespace, paths: Sequence[Path] = ()) -> None:
    """`paths` are the files of the data, if they were listed. Also turns `-o -` into standard output."""
    if str(args.output) in ("-", "/dev/stdout"):
        args.output = None
    named = (getattr(args, name, None) for name in ("keep", "subset", "unlike"))
    given = [args.file, *getattr(args, "more_files", [])]
    sources = [*map(str, paths or given), *filter(None, named)]
    if sources.count(STANDARD_INPUT) > 1:
        raise InputError("only one file can come from standard input")
    tables = [path for name in ("output", "rest", "assign") if (path := getattr(args, name, None))]
    destinations = [*tables, *filter(None, [args.plot])]
    if Path("-") in tables:
        raise InputError("only the picks go to standard output: --rest or --assign needs a file")
    for first, second in combinations(destinations, 2):
        if first.resolve() == second.resolve() and not first.is_char_device():
            raise InputError(f"two results would be written to {second}; give each its own name")
    for source in sources:
        for destination in destinations:
            if _same_file(source, destination.resolve()):
                raise InputError(
                    f"writing {destination} would overwrite the input {source}; choose another name"
                )
        if args.output is None and _same_file(source, None):
            raise InputError(f"standard output is the input {source}; send it to another file")
    for table in tables:
        check_format(table)
        for folder in given if paths and is_shard_name(table) else []:
            if Path(folder).is_dir() and Path(folder).resolve() in table.resolve().parents:
                raise InputError(
                    f"{table} would be read as part of {folder} next time; write it outside that folder"
                )
    if args.plot and args.plot.suffix.lower() not in _PLOT_FORMATS:
        raise InputError(f"cannot draw {args.plot}: end its name with one of {', '.join(_PLOT_FORMATS)}")
    for destination in destinations:
        _check_writable(destination)


def _same_file(source: str, destination: Path | None) -> bool:
    """By device and inode, which sees through links and redirections. None is standard output."""
    with suppress(OSError):
        read = os.fstat(sys.stdin.fileno()) if source == STANDARD_INPUT else Path(source).stat()
        written = destination.stat() if destination else os.fstat(sys.stdout.fileno())
        return stat.S_ISREG(read.st_mode) and os.path.samestat(read, written)
    return False


def _check_writable(destination: Path) -> None:
    if destination.is_dir():
        raise InputError(f"cannot write {destination}: it is a folder")
    nearest = next(
        path for path in (destination.absolute(), *destination.absolute().parents) if path.exists()
    )
    if not os.access(nearest, os.W_OK) or not (destination.exists() or nearest.is_dir()):
        raise InputError(f"cannot write {destination}: {nearest} is read-only or not a folder")
