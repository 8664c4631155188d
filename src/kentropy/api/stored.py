"""Opens files or a memory map for a job: whole if that is small, and otherwise in pieces."""

import inspect
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from kentropy.api.files import Files
from kentropy.api.inputs import EncodedRows, on_table
from kentropy.api.pooling import Pooling
from kentropy.api.selection import Selection
from kentropy.api.sharded import ShardedSelection
from kentropy.kernels.base import Kernel
from kentropy.kernels.cosine import Cosine
from kentropy.kernels.molecules import Tanimoto
from kentropy.kernels.registry import PIECEWISE_KINDS, kind_of, make_kernel
from kentropy.kernels.summary import Summary
from kentropy.runtime.errors import InputError
from kentropy.runtime.validation import check_numbers, refuse_where
from kentropy.shards.heads import filled_shards
from kentropy.shards.listing import is_large, is_shard_name, refuse_beyond_memory
from kentropy.shards.maps import is_map
from kentropy.shards.source import PIECEWISE_KERNELS, Roles, open_source
from kentropy.shards.whole import Whole, learn, survey_all
from kentropy.solvers.effort import read_effort
from kentropy.tables.molecule_files import MOLECULE_SUFFIXES
from kentropy.tables.names import fold
from kentropy.tables.objects import load
from kentropy.tables.read import suffix_of
from kentropy.tables.roles import group_labels, numbers, weights_in
from kentropy.tables.table import Table


def reads_files(objects: Any, kernel: Any) -> bool:
    """For a memory map, a path or a list of paths."""
    named = isinstance(kernel, str) and kind_of(kernel) in PIECEWISE_KINDS
    if not (kernel is None or named or isinstance(kernel, PIECEWISE_KERNELS)):
        return False
    if isinstance(objects, np.ndarray):
        return is_map(objects)
    # Other strings may be SMILES, or texts that lack their kernel.
    listed = objects if isinstance(objects, list | tuple) else [objects]
    return all(
        not isinstance(name, str) or is_shard_name(Path(name)) or _is_folder(name) for name in listed
    ) or (isinstance(objects, str) and kernel is None)


def _may_hold_smiles(path: Path) -> bool:
    return is_shard_name(path) and suffix_of(path) != ".npy"


def _is_folder(name: str) -> bool:
    return 0 < len(name) < 250 and Path(name).is_dir()


class Stored:
    """Files or a memory map, with a kernel that can compare their rows."""

    def __init__(self, objects: Any, kernel: Any, summarising: bool = False) -> None:
        self.files = None if is_map(objects) else objects if isinstance(objects, Files) else Files(objects)
        self.shards = [objects] if self.files is None else self.files.paths
        is_smiles = self.files is not None and suffix_of(self.shards[0]) in MOLECULE_SUFFIXES
        kernel = kernel or ("tanimoto" if is_smiles else "summary" if summarising else "laplace")
        self.kernel = make_kernel(kernel) if isinstance(kernel, str) else kernel
        if not isinstance(self.kernel, PIECEWISE_KERNELS):
            raise InputError(f"files are compared as tables, embeddings or molecules, and not by {kernel!r}")

    def suits_pieces(self, n: Any = 1) -> bool:
        molecules = isinstance(self.kernel, Tanimoto)
        # Only there can molecules that RDKit cannot parse be left out, and the rest keep their numbers.
        has_smiles = molecules and self.files is not None and all(map(_may_hold_smiles, self.shards))
        n = int(n) if isinstance(n, np.integer) else n
        return isinstance(n, int | float) and (has_smiles or is_large(self.shards, n, molecules))

    def surveyed(self, roles: Roles) -> Whole:
        columns, options = (None, None) if self.files is None else (self.files.columns, self.files.options)
        source = open_source(self.shards, self.kernel, columns, options, _checked(roles, self.files))
        return learn(source, survey_all(source))

    def loaded(self, unmeasured: tuple[str, ...] = ()) -> tuple[Any, Kernel, Table | None]:
        """All the objects, a kernel that treats later rows alike, and their table."""
        refuse_beyond_memory(self.shards, "this job", isinstance(self.kernel, Tanimoto))
        if self.files is None:
            return np.asarray(self.shards[0]), self.kernel, None
        kernel, columns, options = self.kernel, self.files.columns, self.files.options
        options = replace(options, ignore=(*options.ignore, *unmeasured))
        kinds = (Tanimoto, "tanimoto"), (Cosine, "cosine"), (Summary, "summary"), (Kernel, "laplace")
        name = next(name for kind, name in kinds if isinstance(kernel, kind))
        data = load(filled_shards(self.shards, options, columns), name, columns, None, options)
        if data.table.smiles:
            return data.table.texts(data.table.smiles), kernel, data.table
        if data.encoding is None or data.objects is data.table.matrix:
            return data.objects, kernel, data.table
        if isinstance(kernel, Summary) and not kernel.has_learnt and kernel.columns is None:
            kernel = data.encoding.fitted(kernel)
        return data.objects.view(EncodedRows), on_table(kernel, data.encoding), data.table


def _checked(roles: Roles, files: Files | None) -> Roles:
    checked = {}
    for name, role in zip(roles._fields, roles, strict=True):
        if role is None or (isinstance(role, str) and files is not None):
            continue
        checked[name] = given = _labels(role) if name == "groups" else check_numbers(role, name)
        if given.ndim != 1:
            raise InputError(f"{name} must have one entry for each row, but has shape {given.shape}")
        if name == "sample_weight":
            refuse_where(given < 0, given, name, "weights cannot be negative")
    return roles._replace(**checked)


def _labels(groups: Any) -> Any:
    return groups if isinstance(groups, np.ndarray) else np.asarray(groups, dtype=object)


def _groups_in(table: Table, name: str) -> Any:
    labels, codes = group_labels(table, name)
    return np.array(labels, object)[codes]


def with_roles(table: Table | None, options: dict[str, Any]) -> dict[str, Any]:
    """The options, with each column's name replaced by its values."""
    readers: dict[str, Callable[[Table, str], Any]] = {
        "sample_weight": weights_in,
        "quality": numbers,
        "groups": _groups_in,
        "units": Table.texts,
    }
    named = {key: name for key, name in options.items() if key in readers and isinstance(name, str)}
    return options if table is None else options | {key: readers[key](table, named[key]) for key in named}


def select_stored(job: Callable[..., Selection], X: Any, *counts: Any, **given: Any) -> Selection:
    """`job` is `diverse` or `coreset` on objects in memory."""
    options = inspect.signature(job).bind(X, *counts, **given).arguments
    del options["X"]
    read_effort(options.get("method", "auto"), options.get("seed", 0), options.get("time_limit"))
    summarising = job.__name__ == "coreset" and options.get("purpose", "summary") == "summary"
    stored = Stored(X, options.pop("kernel", None), summarising)
    if isinstance(options.get("groups"), str) and isinstance(quotas := options.get("quotas"), dict):
        options["quotas"] = {fold(str(name)).rstrip("."): count for name, count in quotas.items()}
    needs_all = options.get("method") == "exact" or any(
        options.get(name) is not None for name in ("units", "min_distance")
    )
    if needs_all or not stored.suits_pieces(options.get("n")):
        names = (options.get(role) for role in ("sample_weight", "quality", "units"))
        objects, kernel, table = stored.loaded(tuple(name for name in names if isinstance(name, str)))
        return located(job(objects, kernel=kernel, **with_roles(table, options)), stored, table)
    whole = stored.surveyed(Roles(*(options.pop(role, None) for role in Roles._fields)))
    options = {name: value for name, value in options.items() if value is not None}
    if "unlike" in options:
        options["unlike"] = _objects_like(whole, options["unlike"])
    return _taking_frames(Pooling(job, whole, **options).run())


def score_stored(X: Any, indices: Any, weights: Any, kernel: Any, sample_weight: Any) -> Selection:
    """`Selection.of`."""
    stored = Stored(X, kernel)
    if stored.suits_pieces():
        return _taking_frames(ShardedSelection.given(stored.surveyed(Roles(sample_weight)), indices, weights))
    objects, kernel, table = stored.loaded((sample_weight,) * isinstance(sample_weight, str))
    masses = with_roles(table, {"sample_weight": sample_weight})
    return located(Selection.of(objects, indices, weights, kernel, **masses), stored, table)


def located(selection: Selection, stored: Stored, table: Table | None) -> Selection:
    if table is not None:
        selection.files = dict(
            zip(table.files or map(str, stored.shards), table.parts or [len(table)], strict=False)
        )
    return selection


def _objects_like(whole: Whole, others: Any) -> Any:
    from kentropy.tables.frames import as_table, is_frame

    encoder = whole.encoder
    if encoder.smiles and isinstance(encoder.kernel, Tanimoto) and not is_frame(others):
        return encoder.kernel.space(others, "unlike").words if len(others) else None
    if not (encoder.matrix or is_frame(others)):
        raise InputError("X is a table, so unlike must be a DataFrame with its columns")
    return encoder(whole.source.measurable(as_table(others)))[0] if is_frame(others) else others


def _taking_frames(selection: ShardedSelection) -> Selection:
    """As for a frame, the kernel that the user gets encodes any rows as the data's were."""
    encoder = selection.whole.encoder
    if encoder.encoding is None or encoder.matrix:
        return selection
    outward = copy(selection)
    outward.kernel = on_table(selection.kernel, encoder.encoding)
    return outward
