"""The default pipeline as a newcomer first runs it, then again, one study of it, and its archive."""

import csv
import json
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import ROOT, Row, command, python, timed

_STUDY, _SLOWEST = "worked_example", 4


def run(config: str = "config.yaml") -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, cache = Path(scratch, "run"), Path(scratch, "cache")
        folder.mkdir()
        shutil.copy(ROOT / config, folder / "config.yaml")
        start = partial(command, cold=cache, folder=folder)
        first, aim = start(["run"]), ("the time aimed for", 300.0, 1.0)
        case = f"{config}, with nothing compiled"
        yield Row("everything", "pipeline", case, *first[1:], first.seconds, *aim, _slowest_steps(folder))
        yield Row("everything: nothing to do", "pipeline", config, *start(["run"])[1:])

        packed = start(["archive", "-o", Path(scratch, "run.zip")])
        zipping = partial(shutil.make_archive, str(Path(scratch, "plain")), "zip", folder / "results")
        plain = "zipping the results, in a call", timed(zipping, 1, warm=False).seconds
        yield Row("archive", "command", config, *packed[1:], None, *plain)

        records = _records(folder, _STUDY)
        rules = [record.stem for record in records]
        again = start(["run", *rules, "--forceall", "--allowed-rules", *rules])
        direct = python(["-m", "benchmarks.replay", *records], cache, folder)
        yield Row(
            _STUDY, "pipeline", config, *again[1:], None, "its functions in one process", direct.seconds
        )


def _slowest_steps(folder: Path) -> str:
    """By Snakemake's own timings, which a rule leaves in logs/RULE.tsv or under logs/RULE/."""
    seconds: dict[str, float] = {}
    for path in folder.glob("logs/**/*.tsv"):
        rule = path.relative_to(folder / "logs").parts[0].removesuffix(".tsv")
        [timing] = csv.DictReader(path.read_text().splitlines(), delimiter="\t")
        seconds[rule] = seconds.get(rule, 0.0) + float(timing["s"])
    slowest = sorted(seconds, key=lambda rule: -seconds[rule])[:_SLOWEST]
    return "slowest timed steps: " + ", ".join(f"{rule} {seconds[rule]:.0f} s" for rule in slowest)


def _records(folder: Path, study: str) -> list[Path]:
    """The study's provenance record, and then those of the figures that start from its tables."""
    records = {
        path: json.loads(path.read_text()) for path in sorted(folder.glob("results/provenance/*.json"))
    }
    [own] = (
        path for path, record in records.items() if record["kind"] == "study" and record["name"] == study
    )
    drawn = {path: record["inputs"][0] for path, record in records.items() if record["kind"] == "figure"}
    return [own, *(figure for figure, table in drawn.items() if table in records[own]["outputs"])]
