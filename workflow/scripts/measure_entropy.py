from kentropy.pipeline.guard import job

with job(snakemake) as check:
    from kentropy.pipeline.solve import measure_entropies

    measure_entropies(snakemake.input.sample, snakemake.params.task, snakemake.output[0], check)
