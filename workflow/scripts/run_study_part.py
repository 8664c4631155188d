from kentropy.pipeline.jobs import start_job

start_job(snakemake.log[0], snakemake.threads)

from kentropy.pipeline.tabulate import run_study, save_part  # noqa: E402

save_part(run_study(snakemake.params.task, dict(snakemake.input.items())), snakemake.output.part)
