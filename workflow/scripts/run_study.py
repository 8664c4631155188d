from kentropy.pipeline.guard import job

with job(snakemake):
    from kentropy.pipeline.jobs import write_record
    from kentropy.pipeline.tabulate import join_parts, run_study, save_tables

    task, inputs, outputs = snakemake.params.task, snakemake.input, snakemake.output
    tables = join_parts(inputs.parts) if inputs.parts else run_study(task, dict(inputs.items()))
    save_tables(tables, outputs.tables)
    write_record(outputs.record, task, inputs, outputs.tables)
