from kentropy.pipeline.guard import job

with job(snakemake):
    from kentropy.pipeline.timing import write_timings

    inputs = snakemake.input
    write_timings(snakemake.params.task, inputs.samples, inputs.selections, snakemake.output.figures)
