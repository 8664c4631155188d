"""Runs studies and figures again from their provenance records, without Snakemake or stored output."""

import json
import sys
import tempfile
from pathlib import Path

from kentropy.pipeline.tabulate import run_study, save_tables

with tempfile.TemporaryDirectory() as scratch:
    for record in (json.loads(Path(path).read_text()) for path in sys.argv[1:]):
        inputs: dict[str, list[str]] = {"samples": [], "selections": [], "tables": []}
        for name in record["inputs"]:
            inputs[Path(name).parent.name].append(f"results/{name}")
        outputs = [str(Path(scratch, Path(name).name)) for name in record["outputs"]]
        if record["kind"] == "study":
            save_tables(run_study(record, inputs), outputs)
        else:
            from kentropy.pipeline.draw import draw_figure

            draw_figure(record, inputs["tables"], outputs)
