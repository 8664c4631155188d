from pathlib import Path

from kentropy.pipeline.guard import job

with job(snakemake) as check:
    from kentropy.pipeline.sharded.gathering import gather_shards, prune
    from kentropy.pipeline.sharded.running import Step, open_step

    step = open_step(snakemake.params.task, dict(snakemake.wildcards.items()), snakemake.input, check)
    gather_shards(snakemake.params.task, step)
    if isinstance(step, Step):
        prune(step, Path(snakemake.input.learnt).parent)
