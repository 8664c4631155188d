from kentropy.pipeline.jobs import start_job, write_record

start_job(snakemake.log[0], snakemake.threads)

from kentropy.pipeline.draw import draw_figure  # noqa: E402

task, outputs = snakemake.params.task, snakemake.output
figures = [outputs.pdf, outputs.svg, outputs.png]
draw_figure(task["call"], snakemake.input.tables, figures)
write_record(outputs.record, task, snakemake.input, figures)
