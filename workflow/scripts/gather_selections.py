from kentropy.pipeline.jobs import start_job

start_job(snakemake.log[0], snakemake.threads)

from kentropy.pipeline.solve import gather_batches  # noqa: E402

gather_batches(snakemake.input.batches, snakemake.params.task_hash, snakemake.output[0])
