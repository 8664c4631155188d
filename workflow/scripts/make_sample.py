from kentropy.pipeline.jobs import start_job

start_job(snakemake.log[0], snakemake.threads)

from kentropy.datasets.build import build_sample  # noqa: E402
from kentropy.datasets.samples import save_sample  # noqa: E402

save_sample(build_sample(**snakemake.params.task), snakemake.output[0])
