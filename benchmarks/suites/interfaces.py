"""Every feature through each interface that offers it, cold and warm, small and large, beside its peer."""

import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import files
from benchmarks.feature import Feature
from benchmarks.features import FEATURES
from benchmarks.harness import Row, Run, command, python, quicker


def run(features: Iterable[Feature] = FEATURES) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files.write_companions(folder)
        asked = quicker(partial(command, ["diverse", "--help"]))
        yield Row(
            "--help", "command", "diverse", asked.seconds, asked.peak_mb, None, "the time aimed for", 0.3, 1
        )
        (folder / "empty.smk").write_text('rule empty:\n    shell: "true"\n')
        snakemake = quicker(partial(python, ["-m", "snakemake", "-c1", "-s", "empty.smk"], folder=folder))
        for feature in features:
            for rows, n in feature.source.sizes:
                yield from _rows(feature, feature.source.write(folder, rows), rows, n, snakemake.seconds)


def _rows(feature: Feature, path: Path, rows: int, n: int, snakemake_seconds: float) -> Iterator[Row]:
    def one_call(side: str, cold: bool = False) -> Run:
        arguments = ["-m", "benchmarks.one_call", side, str(FEATURES.index(feature)), path, str(n)]
        return python(arguments, cold, path.parent)

    def row(interface: str, start: Callable[..., Run], seconds: float, memory: float, *peer: Any) -> Row:
        case = f"{rows:,} {feature.source.name}" + (f", N = {n:,}" if n else "")
        is_cold = interface in feature.cold and rows == feature.source.sizes[0][0]
        cold, aim = start(cold=True).seconds if is_cold else None, feature.cold_aim
        verdict = (f"aim for the first call: {aim:g} s", cold <= aim) if cold and aim else ()
        return Row(feature.name, interface, case, seconds, memory, cold, *peer, feature.target, *verdict)

    peer, name = one_call("peer"), feature.peer.name
    peer_call, _, repeating = json.loads(peer.output.splitlines()[-1])
    if feature.work:
        seconds, memory, _ = json.loads(one_call("ours").output.splitlines()[-1])
        yield row("Python", partial(one_call, "ours once"), seconds, memory, name, peer_call)

    script = peer.seconds - repeating
    script = min(script, one_call("peer once").seconds) if script < 1.5 else script
    fields = {"file": path.name, "done": path.with_suffix(".done").name, "n": n}
    start = partial(command, feature.command.format(**fields).split(), folder=path.parent)
    yield row("command", start, *quicker(start)[1:], f"{name}, as a script", script)
    if feature.pipeline:
        start = partial(_one_cell, feature.pipeline, path, n)
        as_rule = f"{name}, as a Snakemake rule", script + snakemake_seconds
        # The small file has had all of the code compiled.
        done = quicker(start) if rows == feature.source.sizes[0][0] else start()
        yield row("pipeline", start, *done[1:], *as_rule)


def _one_cell(settings: dict[str, Any], path: Path, n: int, cold: bool = False) -> Run:
    """From the file to its stored selection, in a new folder."""
    dataset = {"name": "it", "file": str(path), **settings}
    grid = {"methods": [dataset.pop("method")], "scales": [1], "sizes": [n], "seeds": [0]}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(json.dumps({"datasets": [dataset], "grid": grid}))
        return command(["run", "results/selections/it.jsonl"], cold, Path(folder))
