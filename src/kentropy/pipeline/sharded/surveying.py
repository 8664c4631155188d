"""The steps of the first pass, which depend on the data and not on the grid."""

from pathlib import Path
from typing import NamedTuple

from kentropy.datasets.objects import reading_options
from kentropy.datasets.shard_files import shard_files
from kentropy.kernels.registry import make_kernel
from kentropy.pipeline.sharded.hashes import shard_sha256
from kentropy.pipeline.sharded.running import Step, announce
from kentropy.pipeline.sharded.sweep import state_of
from kentropy.pipeline.solved import kept_path
from kentropy.runtime.errors import InputError
from kentropy.scoring.scales import with_comparison_scale
from kentropy.shards.source import Source, open_source
from kentropy.shards.survey import Survey, merged, survey_shard
from kentropy.shards.whole import Whole, learn
from kentropy.store.provenance import signed
from kentropy.tables.objects import kernel_for


class Learnt(NamedTuple):
    """`key` is a hash of all that decides `whole`, and `surveys` are the files that it was learnt from."""

    whole: Whole
    kernel_name: str
    default_scale: float
    digests: list[str]
    surveys: list[Path]
    key: str


def open_shards(step: Step) -> Source:
    recipe = step.task["recipe"]
    paths, columns = shard_files(recipe), [str(name) for name in recipe.get("columns", [])]
    kernel = make_kernel(kernel_for(paths[0], recipe.get("kernel"), "laplace"))
    source = open_source(paths, kernel, columns or None, reading_options(recipe))
    if state_of(step.task, paths, source.stamps) != step.wildcards["state"]:
        raise InputError("its files changed after the run began; run the command again")
    return source


def survey_shards(step: Step) -> dict[int, str]:
    """Returns each shard's SHA-256."""
    (source,), digests = step.given["source"], {}
    for shard in step.shards():
        digests[shard] = shard_sha256(step.dataset, source.shards[shard], source.stamps[shard])
        path = _survey_path(step, source, shard, digests[shard])
        announce("survey", source.shards[shard], path.exists())
        if not path.exists():
            _survey(step, source, shard, path)
    return digests


def learn_shards(step: Step) -> Learnt:
    (source,) = step.given["source"]
    digests = [digest for group in step.given["surveyed"] for digest in group.values()]
    paths = [_survey_path(step, source, shard, digest) for shard, digest in enumerate(digests)]
    whole = learn(source, merged(source, (_survey(step, source, *each) for each in enumerate(paths))))
    scaled = with_comparison_scale(
        whole.kernel, whole.kernel.space(whole.sample.objects), whole.sample.masses
    )
    name = kernel_for(source.shards[0], step.task["recipe"].get("kernel"), "laplace")
    key = signed({}, [path.name for path in paths])["task_hash"]
    return Learnt(whole, name, scaled.length, digests, paths, key)


def _survey(step: Step, source: Source, shard: int, path: Path) -> Survey:
    return step.kept(path, lambda: survey_shard(source, source.pieces(shard)))


def _survey_path(step: Step, source: Source, shard: int, digest: str) -> Path:
    """A shard's place seeds its sample, and the other shards have a say only in the columns."""
    task = {**step.task, "recipe": {**step.task["recipe"], "files": None}}
    columns = repr((source.header.header, source.header.options, source.options, Survey.empty(source).size))
    return kept_path(
        "survey_shards", step.dataset, repr(task), columns, str(shard), str(source.shards[shard]), digest
    )
