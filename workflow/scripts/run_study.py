from kentropy.pipeline.guard import job

with job(snakemake):
    from kentropy.pipeline.tabulate import join_parts, run_study, save_tables
    from kentropy.store.provenance import write_record

    task, inputs, outputs = snakemake.params.task, snakemake.input, snakemake.output
    tables = join_parts(inputs.parts) if inputs.parts else run_study(task, dict(inputs.items()))
    save_tables(tables, outputs.tables)
    write_record(outputs.record, task, inputs, outputs.tables)
