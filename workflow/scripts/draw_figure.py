from kentropy.pipeline.guard import job

with job(snakemake):
    from kentropy.pipeline.draw import draw_figure
    from kentropy.store.provenance import write_record

    task, outputs = snakemake.params.task, snakemake.output
    figures = [*outputs.others, outputs.png]
    draw_figure(task, snakemake.input.tables, figures)
    write_record(outputs.record, task, snakemake.input, figures)
