"""Time against quality for every selector, from the last run of the coresets and diversity suites."""

import json
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from benchmarks.harness import RESULTS
from benchmarks.inputs import CASES

_COLOURS = ["#0072B2", "#56B4E9", "#999999", "#D55E00", "#E69F00", "#009E73", "#CC79A7", "#000000", "#882255"]
_COLOURS += ["#117733", "#DDAA33"]
_MARKERS = "*PXs^vDo<h>"
_JOBS = {"coresets": "Coreset $D_K$ × 1000", "diversity": "Redundancy, relative to fpsample"}


def draw(destination: Path) -> None:
    figure, grid = plt.subplots(2, len(CASES), figsize=(11.5, 6.4), layout="constrained", sharex="row")
    styles: dict[str, int] = {}
    for panels, (job, measure) in zip(grid, _JOBS.items(), strict=True):
        points = json.loads((RESULTS / f"{job}_points.json").read_text())
        for panel, (case, (rows, dimensions, n)) in zip(panels, CASES.items(), strict=True):
            for method, (seconds, score) in points[case].items():
                style = styles.setdefault(method, len(styles))
                size = 11 if method.startswith("kentropy") else 6.5
                panel.plot(
                    seconds, score, _MARKERS[style], color=_COLOURS[style], markersize=size, label=method
                )
            panel.set(xscale="log", yscale="log", xlabel="Seconds")
            panel.set_title(f"M = {rows:,}, d = {dimensions}, N = {n}", fontsize=10)
            panel.margins(0.1)
            panel.yaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5, 7)))
            panel.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            for axis in panel.xaxis, panel.yaxis:
                axis.set_minor_formatter(NullFormatter())
            panel.grid(color="0.92")
        panels[0].set_ylabel(f"{measure}\n(lower is better)")
        legend = panels[0].get_legend_handles_labels()
        panels[-1].legend(*legend, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=9)
    figure.savefig(destination, dpi=130)
