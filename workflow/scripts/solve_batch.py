from kentropy.pipeline.jobs import start_job

start_job(snakemake.log[0], snakemake.threads)

from kentropy.pipeline.solve import solve_batch  # noqa: E402

solve_batch(snakemake.input.sample, snakemake.params.task, snakemake.output[0])
