"""The jobs of a data set in shards, run one after another in this process."""

from kentropy.pipeline.sharded import gathering, solving, surveying
from kentropy.pipeline.sharded.running import Step
from kentropy.pipeline.sharded.sweep import ShardedSweep
from kentropy.store.layout import sharded_paths
from kentropy.store.sharded import read_sharded

GRID = {
    "methods": ["diverse", "coreset"],
    "scales": [1.0],
    "scale_unit": "relative",
    "sizes": [5],
    "seeds": [0],
    "batch_seconds": 30,
}


def run_steps(grid=(), **entry):
    """In the working folder, whose `shards/` is the data set unless `files` is given."""
    sweep = ShardedSweep({"name": "big", "files": "shards"} | entry, GRID | dict(grid))
    given = {}

    def run(body, **wildcards):
        wildcards |= {"dataset": "big", "state": sweep.state}
        return body(Step(sweep.task_for(wildcards), wildcards, given, lambda: None))

    cells = sweep.cells_hash
    given["source"] = [run(surveying.open_shards)]
    given["surveyed"] = [run(surveying.survey_shards, group=group) for group in sweep.groups]
    given["learnt"] = [run(surveying.learn_shards)]
    for group in sweep.groups:
        run(solving.reduce_shards, group=group, cells=cells)
    given["solved"] = [run(solving.solve_pool, pool=pool, cells=cells) for pool in sweep.pools]
    given["scored"] = [run(solving.score_shards, group=group, cells=cells) for group in sweep.groups]
    gathering.gather_shards(sweep.task, Step(sweep.task, {"dataset": "big"}, given, lambda: None))
    return read_sharded(sharded_paths("big"))[0]
