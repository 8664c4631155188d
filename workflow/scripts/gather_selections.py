import sys

from kentropy.pipeline.jobs import start_job

start_job(snakemake.log[0], snakemake.threads)

from kentropy.pipeline.solve import gather_batches  # noqa: E402

for notice in gather_batches(snakemake.input.batches, snakemake.params.task_hash, snakemake.output[0]):
    print(notice, file=sys.__stderr__)
