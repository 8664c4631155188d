from kentropy.pipeline.jobs import start_job, write_record

start_job(snakemake.log[0], snakemake.threads)

from kentropy.pipeline.tabulate import join_parts, run_study, save_tables  # noqa: E402

task, inputs, outputs = snakemake.params.task, snakemake.input, snakemake.output
tables = join_parts(inputs.parts) if inputs.parts else run_study(task, dict(inputs.items()))
save_tables(tables, outputs.tables)
write_record(outputs.record, task, inputs, outputs.tables)
