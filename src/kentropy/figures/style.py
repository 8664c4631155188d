"""The look of every figure, and the one way to save it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from kentropy.runtime.atomic import atomic_path

# Inches, for one column and for the full width of a printed page.
COLUMN_WIDTH, PAGE_WIDTH = 3.4, 7.0

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, BLACK, GREY = "#CC79A7", "#56B4E9", "#000000", "#8C8C8C"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK, GREY)
MARKERS = "osD^vPX*<>h"
_OWN_METHODS = {"diverse": (BLUE, "o"), "coreset": (VERMILION, "s"), "random": (GREY, "x")}

_SETTINGS: dict[Any, Any] = {
    "axes.labelsize": 8,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 8.5,
    "figure.labelsize": 8,
    "figure.titlesize": 9,
    "font.size": 8,
    "image.cmap": "viridis",
    "legend.fontsize": 7,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
    "svg.hashsalt": "kentropy",
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
}
_UNDATED: dict[str, dict[str, Any]] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


@contextmanager
def house_style() -> Iterator[None]:
    """Draw and save inside this. It ignores the user's matplotlibrc, so that the bytes repeat."""
    with mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams.update(_SETTINGS)
        yield


def new_figure(
    rows: int = 1, columns: int = 1, *, width: float = PAGE_WIDTH, height: float = 2.4, **options: Any
) -> tuple[Figure, Any]:
    """A figure of that size in inches and its axes, as from `pyplot.subplots(rows, columns, **options)`."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def new_panels(
    count: int, *, columns: int = 3, row_height: float = 2.1, **options: Any
) -> tuple[Figure, list[Axes]]:
    """`count` panels, wrapped into rows of at most `columns`."""
    rows = math.ceil(count / columns)
    columns = math.ceil(count / rows)
    width = COLUMN_WIDTH if columns == 1 else PAGE_WIDTH
    figure, grid = new_figure(rows, columns, width=width, height=rows * row_height, squeeze=False, **options)
    for spare in grid.flat[count:]:
        spare.remove()
    return figure, list(grid.flat[:count])


def letter_panels(panels: Iterable[Axes]) -> None:
    """Put (a), (b), … before the panels' titles, for the caption to refer to. A lone panel gets none."""
    panels = list(panels)
    for letter, axes in zip(ascii_lowercase if len(panels) > 1 else "", panels, strict=False):
        axes.set_title(f"({letter}) {axes.get_title('left')}", loc="left")


def notice(text: str) -> Figure:
    """Stands in for a figure that has nothing to show."""
    figure = Figure(figsize=(PAGE_WIDTH, 0.6))
    figure.text(0.5, 0.5, literal(text), ha="center", va="center")
    return figure


def method_styles(methods: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Options of `plot` for each method. Diverse, coreset and random look the same in every figure."""
    others = [method for method in dict.fromkeys(methods) if method not in _OWN_METHODS]
    colours, markers = PALETTE[2:-1], MARKERS[2:]
    looks = {method: {"color": colour, "marker": marker} for method, (colour, marker) in _OWN_METHODS.items()}
    for at, method in enumerate(others):
        looks[method] = {"color": colours[at % len(colours)], "marker": markers[at % len(markers)]}
        # A colour's second use is told apart by its line.
        looks[method]["linestyle"] = "-" if at < len(colours) else ":"
    return {method: looks[method] for method in methods}


def literal(text: object) -> str:
    """A user's text as a label, with no part of it read as mathematics."""
    return str(text).replace("$", r"\$")


def save_figure(figure: Figure, paths: Sequence[str | Path]) -> None:
    """Write the figure in the format of each suffix, with no date in it."""
    for path in paths:
        with atomic_path(path) as partial:
            figure.savefig(partial, metadata=_UNDATED.get(partial.suffix))
        # Laying out takes as long as drawing, and once is enough.
        figure.set_layout_engine("none")
