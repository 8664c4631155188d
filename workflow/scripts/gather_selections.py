import sys

from kentropy.pipeline.guard import job

with job(snakemake):
    from kentropy.pipeline.solve import gather_batches

    for notice in gather_batches(snakemake.input.batches, snakemake.params.task_hash, snakemake.output[0]):
        print(notice, file=sys.__stderr__)
