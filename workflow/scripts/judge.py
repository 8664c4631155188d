import sys

from kentropy.pipeline.jobs import start_job

start_job(snakemake.log[0], snakemake.threads)

from kentropy.pipeline.verdict import failures  # noqa: E402

sys.exit("\n".join(failures(snakemake.input)) or None)
