"""Finds the subcommand, runs it, and turns failures into one line and an exit status."""

import argparse
import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from kentropy import __version__
from kentropy.runtime.errors import InputError

SUBCOMMANDS = {
    "diverse": "pick N rows that differ most from one another",
    "coreset": "pick at most N weighted rows that stand for the whole file",
    "score": "score a file, or any subset of it beside random ones",
    "curve": "tabulate the score against N, to choose N by",
    "committee": "rank items by how much a committee of models disagrees",
    "typical": "tell typical rows from atypical ones",
    "run": "run the pipeline in this folder",
    "new": "write a working study into this folder, to edit",
    "audit": "recompute the pipeline's results independently",
    "archive": "write a run, with its config, versions and code, into one file",
    "reproduce": "run an archive again, and compare the results",
}

_EXAMPLES = """\
examples:
  kentropy diverse penguins.csv -n 10
  kentropy coreset records.parquet -n 100 -o coreset.csv --plot coreset.png
  kentropy score records.parquet --subset coreset.csv
  kentropy curve records.parquet

`kentropy COMMAND --help` lists a command's options.
Exit status: 0 on success, 1 for a failed audit or any other failure, 2 for bad input."""

FAILED, BAD_INPUT, INTERRUPTED, BROKEN_PIPE = 1, 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Any exception that is not named here is a bug, and keeps its traceback."""
    if argv is None:
        _collect_less_garbage()
    try:
        with _interruptible():
            status = _dispatch(list(sys.argv[1:] if argv is None else argv))
            sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes standard output again at exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except KeyboardInterrupt:
        print("\nkentropy: interrupted", file=sys.stderr)
        return INTERRUPTED
    except InputError as error:
        return _fail(error, BAD_INPUT)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else error, FAILED)
    except MemoryError as error:
        return _fail(f"out of memory. {error}", FAILED)
    return status


@contextmanager
def _interruptible() -> Iterator[None]:
    """Libraries such as DuckDB and numba turn Ctrl-C into errors of their own. This turns them back."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    is_usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not is_usual or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if interrupted:
            raise KeyboardInterrupt


def _collect_less_garbage() -> None:
    """Otherwise a third of a small job goes to rescanning numba's objects, as it loads and again at exit."""
    gc.set_threshold(400_000)
    atexit.register(gc.freeze)


def _fail(cause: object, status: int) -> int:
    print(f"kentropy: error: {cause}", file=sys.stderr)
    return status


def _dispatch(argv: list[str]) -> int:
    """Only the named subcommand is imported. One that sets `FORWARDS = True` gets `args.forwarded`."""
    if not argv or argv[0] not in SUBCOMMANDS:
        overview = _overview()
        overview.parse_args(argv)
        overview.print_help(sys.stderr)
        return BAD_INPUT
    name, *rest = argv
    command = import_module(f"kentropy.cli.{name}")
    parser = _parser(f"kentropy {name}", SUBCOMMANDS[name][0].upper() + SUBCOMMANDS[name][1:] + ".")
    command.add_arguments(parser)
    if getattr(command, "FORWARDS", False):
        args, forwarded = parser.parse_known_args(rest)
        args.forwarded = forwarded
        return command.run(args)
    return command.run(parser.parse_args(rest))


def _parser(prog: str, description: str) -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    return argparse.ArgumentParser(prog, description=description, formatter_class=layout, allow_abbrev=False)


def _overview() -> argparse.ArgumentParser:
    parser = _parser("kentropy", "Diverse subsets and weighted coresets by similarity-sensitive entropy.")
    parser.epilog = _EXAMPLES
    parser.add_argument("--version", action="version", version=f"kentropy {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in SUBCOMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
