"""Each study with its figures, made again by the pipeline, beside the same functions in one process."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import ROOT, Row, cold_then_warm, command, python, quickest

CONFIGS = {"tiny config": "configs/tiny.yaml", "default config": "config.yaml"}


def run() -> Iterator[Row]:
    for case, config in CONFIGS.items():
        with tempfile.TemporaryDirectory() as scratch:
            folder, cache = Path(scratch, "run"), Path(scratch, "cache")
            folder.mkdir()
            shutil.copy(ROOT / config, folder / "config.yaml")
            cold, warm = (command(["run", *more], cache, folder) for more in ([], ["--forceall"]))
            aim = "the time aimed for", 300.0, 1.0
            yield Row("everything", "pipeline", case, warm.seconds, warm.peak_mb, cold.seconds, *aim)
            for name, records in _studies(folder).items():
                rules = [record.stem for record in records]
                allowed = ["--allowed-rules", *rules, f"{rules[0]}_part"]
                start = partial(command, ["run", *rules, "--forceall", *allowed], folder=folder)
                cold, warm = cold_then_warm(start)
                direct = quickest(partial(python, ["-m", "benchmarks.replay", *records], cache, folder))
                baseline = "its functions in one process", direct.seconds
                yield Row(name, "pipeline", case, warm.seconds, warm.peak_mb, cold.seconds, *baseline)


def _studies(folder: Path) -> dict[str, list[Path]]:
    """Each study's provenance record, and then those of the figures that start from its tables."""
    records = {
        path: json.loads(path.read_text()) for path in sorted(folder.glob("results/provenance/*.json"))
    }
    drawn = {path: record["inputs"][0] for path, record in records.items() if record["kind"] == "figure"}
    return {
        record["name"]: [path, *(figure for figure, table in drawn.items() if table in record["outputs"])]
        for path, record in records.items()
        if record["kind"] == "study"
    }
