from kentropy.pipeline.guard import job

with job(snakemake) as check:
    from kentropy.pipeline.solve import solve_batch

    inputs = snakemake.input
    solve_batch(inputs.sample, inputs.entropies, snakemake.params.task, snakemake.output[0], check)
