from kentropy.pipeline.guard import job

with job(snakemake):
    from kentropy.datasets.build import build_sample
    from kentropy.datasets.samples import save_sample

    save_sample(build_sample(**snakemake.params.task), snakemake.output[0])
