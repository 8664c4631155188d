"""The last step: stores the selections and the picks' coordinates, and drops what no later run can use."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from kentropy.datasets.shard_files import names_within
from kentropy.kernels.molecules import Tanimoto
from kentropy.pipeline.sharded.hashes import hash_path
from kentropy.pipeline.sharded.running import LeftOut, Step
from kentropy.pipeline.sharded.surveying import Learnt
from kentropy.pipeline.solved import kept_path, remove
from kentropy.shards.rows import Rows
from kentropy.shards.whole import Whole
from kentropy.store.layout import sharded_paths
from kentropy.store.provenance import file_sha256
from kentropy.store.samples import write_sample
from kentropy.store.selections import Record, with_method, write_selections
from kentropy.tables import uses
from kentropy.tables.pieces import DELIMITED_SUFFIXES
from kentropy.tables.read import suffix_of


def gather_shards(task: Mapping[str, Any], step: Step | LeftOut) -> None:
    name, hashes = task["recipe"]["name"], {key: task[key] for key in ("source_hash", "task_hash")}
    picks_file, selections_file = sharded_paths(name)
    facts = {"name": name, "recipe": task["recipe"], **hashes}
    if isinstance(step, LeftOut):
        write_sample(picks_file, facts | {"error": step.error}, {})
        listing, records = {}, []
    else:
        (learnt,) = step.given["learnt"]
        write_sample(picks_file, facts | _described(learnt, task), _arrays(step, learnt.whole))
        listing, records = _listing(learnt), _records(step)
    header = {"dataset": name, "picks_sha256": file_sha256(picks_file), **hashes, **listing}
    write_selections(selections_file, header, records)


def _records(step: Step) -> list[Record]:
    answers = {cell: answer for pool in step.given["solved"] for cell, answer in pool.items()}
    shards = [scored for group in step.given.get("scored", []) for scored in group]
    rows, records = sum(scored.rows for scored in shards), []
    for cell, (key, record, picks) in sorted(answers.items()):
        if picks is not None:
            record = record | {"cross_entropy": math.fsum(scored.totals[key] for scored in shards) / rows}
        named = {"dataset": step.dataset, **cell._asdict(), **record}
        records.append(with_method(named, step.task["methods"][cell.method]))
    return records


def _listing(learnt: Learnt) -> Record:
    source = learnt.whole.source
    folder, names = names_within(list(source.shards))
    columns = zip(names, source.stamps, learnt.whole.sizes.tolist(), learnt.digests, strict=True)
    shards = [
        {"file": name, "bytes": stamped and stamped[0], "rows": rows, "sha256": digest}
        for name, stamped, rows, digest in columns
    ]
    return {"folder": folder, "shards": shards}


def _described(learnt: Learnt, task: Mapping[str, Any]) -> Record:
    whole = learnt.whole
    return {
        "size": len(whole),
        "kernel": learnt.kernel_name,
        "default_scale": learnt.default_scale,
        "passed_over": task["passed_over"],
        "notes": [*whole.notes, *whole.encoder.describe()],
        "packed": _is_packed(whole),
        "reading": _plain_reading(whole),
    }


def _plain_reading(whole: Whole) -> Record | None:
    """How an audit can get coordinates from cells, if that takes only arithmetic and looking up labels."""
    encoder, source = whole.encoder, whole.source
    is_text = suffix_of(source.shards[0]) in DELIMITED_SUFFIXES
    needs_care = is_text and (whole.notes or source.options.decimal == ",")
    if encoder.encoding is None or source.options.missing or needs_care or _is_packed(whole):
        return None
    if encoder.matrix:
        return {"columns": None}
    columns = [_plain_column(use) for use in encoder.encoding.measured]
    if not columns or not all(columns):
        return None
    places = {name: place for place, name in enumerate(source.header.names)}
    return {
        "columns": [column | {"place": places.get(column["name"])} for column in columns],
        "separator": {".csv": ",", ".tsv": "\t"}.get(source.header.text_format or "") if is_text else None,
    }


def _plain_column(use: uses.Use) -> Record:
    """Empty if it is not plain."""
    if use.blanks:
        return {}
    if type(use) is uses.Labels and use.kind == uses.CATEGORY:
        return {"name": use.name, "labels": use.labels, "at": (use.corners() * use.weight).tolist()}
    if type(use) is uses.Quantity and use.kind in (uses.NUMBER, uses.VECTOR) and use.spelling.mark != ",":
        return {"name": use.name, "centre": use.centre.tolist(), "unit": use.spread / use.weight}
    return {}


def _is_packed(whole: Whole) -> bool:
    return isinstance(whole.kernel, Tanimoto) and whole.kernel.packed


def _arrays(step: Step, whole: Whole) -> dict[str, Any]:
    chosen = [answer.picks for pool in step.given["solved"] for answer in pool.values() if answer.picks]
    picks = Rows.joined(chosen or [whole.sample.take(np.arange(0))])
    rows, firsts = np.unique(picks.positions, return_index=True)
    arrays = {"rows": rows, "vectors": picks.objects[firsts], **whole.kernel.learnt()}
    return {name: np.array(values, order="C") for name, values in arrays.items()}


def prune(step: Step, state_folder: Path) -> None:
    """What was kept of shards as they no longer are can be as large as what is kept of them now."""
    (learnt,), name = step.given["learnt"], step.dataset
    source = learnt.whole.source
    _keep_only([state_folder])
    _keep_only(learnt.surveys)
    _keep_only(hash_path(name, *each) for each in zip(source.shards, source.stamps, strict=True))
    for rule in ("reduce_shards", "solve_pool", "score_shards"):
        _keep_only([kept_path(rule, name, learnt.key)])


def _keep_only(siblings: Iterable[Path]) -> None:
    kept = set(siblings)
    for path in set(next(iter(kept)).parent.glob("*")) - kept:
        remove(path)
