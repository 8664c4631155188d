import sys

from kentropy.pipeline.guard import job

with job(snakemake):
    from kentropy.pipeline.verdict import failures

    sys.exit("\n".join(failures(snakemake.input)) or None)
