from kentropy.pipeline.guard import job

with job(snakemake) as check:
    from kentropy.pipeline.sharded.running import open_step, outcome, save
    from kentropy.runtime.user_code.loading import load_call

    step = open_step(snakemake.params.task, dict(snakemake.wildcards.items()), snakemake.input, check)
    save(outcome(load_call(f"kentropy.pipeline.sharded.{snakemake.params.call}"), step), snakemake.output[0])
