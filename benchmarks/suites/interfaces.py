"""Every feature through each interface that offers it, cold and warm, small and large, beside its peer."""

import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import files
from benchmarks.features import FEATURES, Feature
from benchmarks.harness import Row, Run, cold_then_warm, command, python, quickest


def run(features: Iterable[Feature] = FEATURES) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files.write_companions(folder)
        cold, warm = cold_then_warm(partial(command, ["diverse", "--help"]))
        aim = "the time aimed for", 0.3, 1
        yield Row("--help", "command", "diverse", warm.seconds, warm.peak_mb, cold.seconds, *aim)
        (folder / "empty.smk").write_text('rule empty:\n    shell: "true"\n')
        empty_run = ["-m", "snakemake", "-c1", "-s", "empty.smk"]
        snakemake = quickest(partial(python, empty_run, folder=folder))
        for feature in features:
            for rows, n in feature.source.sizes:
                yield from _rows(feature, feature.source.write(folder, rows), rows, n, snakemake.seconds)


def _rows(feature: Feature, path: Path, rows: int, n: int, snakemake_seconds: float) -> Iterator[Row]:
    def one_call(side: str, cold: bool = False) -> Run:
        arguments = ["-m", "benchmarks.one_call", side, str(FEATURES.index(feature)), path, str(n)]
        return python(arguments, cold, path.parent)

    case = f"{rows:,} {feature.source.name}" + (f", N = {n}" if n else "")
    row = partial(Row, feature.name, case=case, target=feature.target)
    peer = one_call("peer")
    peer_call, _, repeating = json.loads(peer.output.splitlines()[-1])
    if feature.work:
        ours = one_call("ours", cold=True)
        seconds, memory, later = json.loads(ours.output.splitlines()[-1])
        yield row(
            "Python", seconds=seconds, peak_mb=memory, cold_seconds=ours.seconds - later,
            baseline=feature.peer.name, baseline_seconds=peer_call,
        )  # fmt: skip

    script = peer.seconds - repeating
    if feature.command and script < 2:
        script = min(script, quickest(partial(one_call, "peer once"), 1.0).seconds)
    starts = []
    if feature.command:
        fields = {"file": path.name, "done": path.with_suffix(".done").name, "n": n}
        start = partial(command, feature.command.format(**fields).split(), folder=path.parent)
        starts.append(("command", start, "as a script", script))
    if feature.pipeline:
        start = partial(_one_cell, feature.pipeline, path, n)
        starts.append(("pipeline", start, "as a Snakemake rule", script + snakemake_seconds))
    for interface, start, manner, peer_seconds in starts:
        cold, warm = cold_then_warm(start)
        yield row(
            interface, seconds=warm.seconds, peak_mb=warm.peak_mb, cold_seconds=cold.seconds,
            baseline=f"{feature.peer.name}, {manner}", baseline_seconds=peer_seconds,
        )  # fmt: skip


def _one_cell(settings: dict[str, str], path: Path, n: int, cache: Path) -> Run:
    """From the file to its stored selection, in a new folder."""
    dataset = {"name": "it", "file": str(path), **settings}
    grid = {"methods": [dataset.pop("method")], "scales": [1], "sizes": [n], "seeds": [0]}
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(path.parent / "mine.py", folder)
        Path(folder, "config.yaml").write_text(json.dumps({"datasets": [dataset], "grid": grid}))
        return command(["run", "results/selections/it.jsonl"], cache, Path(folder))
