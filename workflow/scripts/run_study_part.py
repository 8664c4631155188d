from kentropy.pipeline.guard import job

with job(snakemake) as check:
    from kentropy.pipeline.tabulate import run_part, save_part

    task, inputs = snakemake.params.task, dict(snakemake.input.items())
    save_part(
        run_part(snakemake.rule, snakemake.wildcards.dataset, task, inputs, check), snakemake.output.part
    )
