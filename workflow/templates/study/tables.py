"""How similar a sample's rows are to their nearest pick, in each cell of the grid."""

import numpy as np
import pandas as pd

from kentropy.studies.axes import with_axes

CELL = ["dataset", "method", "grid_scale", "n", "seed"]


def run(samples, selections, most_rows):
    """`selections` has one row a cell. Return a table, or a dict from name to table."""
    by_name, coverage = {sample.name: sample for sample in samples}, []
    for cell in selections.itertuples():
        sample = by_name[cell.dataset]
        kernel = sample.kernel.with_scale(cell.scale)
        space = kernel.space(sample.objects)
        similarities = kernel.block(space.take(slice(most_rows)), space.take(np.array(cell.indices)))
        coverage.append(similarities.max(axis=1).mean())
    table = pd.DataFrame(selections, columns=CELL).assign(coverage=coverage)
    return with_axes(table, samples, selections)
