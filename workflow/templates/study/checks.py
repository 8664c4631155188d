"""For `kentropy audit`: the table again, from the stored samples and selections, by other code."""

import numpy as np

from kentropy.audit.cells import accept_settings, check_table

CELL = ["dataset", "method", "grid_scale", "n", "seed"]


def check_coverage(table, evidence):
    most_rows, rows = evidence.parameters("my_study")["most_rows"], []
    for name, cells in evidence.cells.items():
        for cell in cells:
            row = {key: cell[key] for key in CELL}
            # The audit lists as not checked what a sample holds too little to recompute.
            if (data := evidence.samples[name].at_scale(cell["scale"])) is not None:
                nearest = data.distances(np.array(cell["indices"]))[:most_rows].min(axis=1)
                row["coverage"] = np.exp(-data.exponents(nearest, cell["scale"])).mean()
            rows.append(row)
    check_table(table, CELL, rows, evidence.ledger)
    accept_settings(table, *(column for column in table.columns if column != "coverage"))


CHECKS = {"my_study": check_coverage}
