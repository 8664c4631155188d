from kentropy.pipeline.jobs import start_job, write_record

start_job(snakemake.log[0], snakemake.threads)

from kentropy.pipeline.report import write_report  # noqa: E402

inputs, outputs = snakemake.input.results, snakemake.output
write_report(snakemake.config, inputs, outputs.page)
write_record(outputs.record, snakemake.params.task, inputs, [outputs.page])
