from pkgutil import resolve_name

from kentropy.pipeline.guard import job

with job(snakemake):
    from kentropy.store.provenance import write_record

    task, results, outputs = snakemake.params.task, snakemake.input.results, snakemake.output
    resolve_name(task["call"])(results, outputs.files, **task["parameters"])
    write_record(outputs.record, task, results, outputs.files)
