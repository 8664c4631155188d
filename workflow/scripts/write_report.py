from kentropy.pipeline.guard import job

with job(snakemake):
    from kentropy.pipeline.report import write_report
    from kentropy.store.provenance import write_record

    inputs, outputs = snakemake.input.results, snakemake.output
    write_report(snakemake.config, inputs, outputs.page)
    write_record(outputs.record, snakemake.params.task, inputs, [outputs.page])
