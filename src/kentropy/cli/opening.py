"""Opens the command's files: whole, or in pieces if they are large and the job allows it."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kentropy.kernels.cosine import Cosine
from kentropy.kernels.molecules import Tanimoto
from kentropy.kernels.registry import PIECEWISE_KINDS, kind_of, make_kernel
from kentropy.shards.heads import filled_shards
from kentropy.shards.listing import is_large, refuse_beyond_memory
from kentropy.shards.source import Roles, open_source
from kentropy.tables.objects import kernel_for, load
from kentropy.tables.objects.dataset import Dataset
from kentropy.tables.options import Options
from kentropy.tables.write import PIECEWISE_FORMATS

if TYPE_CHECKING:
    from kentropy.shards.whole import Whole


def open_data(
    args: argparse.Namespace, paths: list[Path], table_kernel: str, in_pieces: bool
) -> tuple[Dataset, "Whole | None"]:
    """Without `in_pieces`, the job needs every row at once."""
    options, name = reading_options(args), kernel_for(paths[0], args.kernel, table_kernel)
    if (kind := kind_of(name)) in PIECEWISE_KINDS:
        hindrance = _hindrance(args) if in_pieces else "this command"
        if not hindrance and is_large(paths, getattr(args, "n", 1), kind == "molecules"):
            from kentropy.shards.whole import learn, survey_all

            roles = Roles(*(getattr(args, role, None) for role in Roles._fields))
            source = open_source(paths, make_kernel(name, args.scale), args.columns or None, options, roles)
            whole = learn(source, survey_all(source))
            return sampled_dataset(whole), whole
        refuse_beyond_memory(paths, hindrance or "so large a share", kind == "molecules")
        paths = filled_shards(paths, options, args.columns or None)
    return load(paths, args.kernel, args.columns, args.scale, options, table_kernel), None


def sampled_dataset(whole: "Whole") -> Dataset:
    from kentropy.shards.table import ShardedTable

    encoder, sample, table = whole.encoder, whole.sample, ShardedTable(whole)
    notes = [*encoder.describe(), "read in pieces, since it is large"]
    is_table = not isinstance(whole.kernel, Cosine | Tanimoto)
    columns = (
        [encoder.smiles]
        if encoder.smiles
        else [use.name for use in encoder.encoding.measured]
        if encoder.encoding
        else []
    )
    return Dataset(
        sample.objects,
        whole.kernel,
        table,
        notes,
        sample.positions,
        encoder.encoding if is_table else None,
        columns,
    )


def _hindrance(args: argparse.Namespace) -> str | None:
    """The option, if any, that needs every row in memory."""
    for option in ("unit", "min_distance", "transpose"):
        if getattr(args, option, None):
            return "--" + option.replace("_", "-")
    if getattr(args, "method", "auto") not in ("auto", "search", "fast"):
        return f"--method {args.method}"
    written = filter(None, (getattr(args, option, None) for option in ("rest", "assign")))
    return next((f"writing {path}" for path in written if path.suffix.lower() not in PIECEWISE_FORMATS), None)


def reading_options(args: argparse.Namespace) -> Options:
    # A column with a role is not also a coordinate, unless --columns names it.
    roles = filter(None, (getattr(args, role, None) for role in ("sample_weight", "quality", "unit")))
    given = {option.name: getattr(args, option.name) for option in fields(Options)}
    converted: dict[str, Any] = {
        "missing": tuple(args.missing),
        "ignore": (*args.ignore, *roles),
        "position": None if args.position is None else tuple(args.position),
        "circular": dict(args.circular),
        "column_weights": dict(args.column_weights),
    }
    return Options(**given | converted)
