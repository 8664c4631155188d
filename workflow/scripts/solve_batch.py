import json

from kentropy.pipeline.batches import Cell
from kentropy.pipeline.jobs import start_job
from kentropy.pipeline.layout import selections_path

start_job(snakemake.log[0], snakemake.threads)

from kentropy.pipeline.solve import solve_batch  # noqa: E402

params = snakemake.params
cells = [Cell(*fields) for fields in json.loads(params.cells)]
earlier = selections_path(snakemake.wildcards.dataset)
solve_batch(
    snakemake.input.sample, cells, params.source_hash, params.method_hashes, earlier, snakemake.output[0]
)
