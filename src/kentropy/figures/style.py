"""The look of every figure, its layout at the config's width, and the one way to save it."""

import math
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend

from kentropy.figures.look import BLACK, GREY, Look
from kentropy.figures.names import readable_name
from kentropy.runtime.atomic import atomic_path
from kentropy.runtime.errors import InputError

# Inches. A figure below the first is one column of a page, and a panel below the second has no room.
_NARROW_BELOW, _LEAST_PANEL_WIDTH = 5.0, 1.5

# Places in the config's palette, named for the colours that they have by default.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = "C0", "C1", "C2", "C3", "C4", "C5"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK, GREY)
MARKERS = "osD^vPX*<>h"
_OWN_METHODS = {"diverse": (BLUE, "o"), "coreset": (VERMILION, "s"), "random": (GREY, "x")}
_SAVING: dict[str, dict[str, Any]] = {
    ".pdf": {"metadata": {"CreationDate": None}},
    ".svg": {"metadata": {"Date": None}},
    ".tiff": {"pil_kwargs": {"compression": "tiff_lzw"}},
}
_USUAL_LOOK = Look()
_LOOK = ContextVar("look", default=_USUAL_LOOK)


@contextmanager
def house_style(look: Look = _USUAL_LOOK) -> Iterator[None]:
    """Draw and save inside this. It ignores the user's matplotlibrc, so that the bytes repeat."""
    token = _LOOK.set(look)
    try:
        with mpl.rc_context():
            mpl.rcdefaults()
            mpl.rcParams.update(look.settings())
            yield
    finally:
        _LOOK.reset(token)


def figure_width() -> float:
    """In inches."""
    return _LOOK.get().width


def is_narrow() -> bool:
    """Whether the figure is for one column of a page, where two small panels at most fit side by side."""
    return figure_width() < _NARROW_BELOW


def display_name(code: object) -> str:
    """The label for a method, a data set or any other name from the code or the config."""
    return literal(readable_name(code, _LOOK.get().names))


def row_label(code: object) -> str:
    """A display name beside an axis, in lines that leave the panel room."""
    return textwrap.fill(display_name(code), 24 if is_narrow() else 48)


def blank_figure(height: float) -> Figure:
    """As wide as the config says, to be divided by `subfigures` or `subplot_mosaic`."""
    return Figure(figsize=(figure_width(), height), layout="constrained")


def new_figure(
    rows: int = 1, columns: int = 1, *, width: float | None = None, height: float = 2.4, **options: Any
) -> tuple[Figure, Any]:
    """A figure of that size in inches and its axes, as from `pyplot.subplots(rows, columns, **options)`."""
    figure = Figure(figsize=(width or figure_width(), height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def new_panels(
    count: int,
    *,
    columns: int = 3,
    row_height: float = 2.1,
    narrow_columns: int = 2,
    narrow_row_height: float = 1.6,
    extra_height: float = 0.0,
    **options: Any,
) -> tuple[Figure, list[Axes]]:
    """`count` panels, wrapped into rows that fit the width. `extra_height` is room for a legend."""
    if is_narrow():
        columns, row_height = min(columns, narrow_columns), narrow_row_height
    rows = math.ceil(count / min(columns, int(figure_width() / _LEAST_PANEL_WIDTH)))
    height = rows * row_height + extra_height
    figure, grid = new_figure(rows, math.ceil(count / rows), height=height, squeeze=False, **options)
    for spare in grid.flat[count:]:
        spare.remove()
    return figure, list(grid.flat[:count])


def shared_legend(
    figure: Figure, handles: Iterable[Artist], labels: Iterable[str], side: str = "upper", **options: Any
) -> Legend:
    """A legend above the panels, or below if `side` is "lower", in as few rows as fit. The figure grows."""
    handles, labels = list(handles), list(labels)
    options = {"loc": f"outside {side} center", "columnspacing": 1.2, "handletextpad": 0.5, **options}
    for columns in dict.fromkeys(math.ceil(len(labels) / rows) for rows in range(1, len(labels) + 1)):
        legend = figure.legend(handles, labels, ncols=columns, **options)
        width, height = (dots / figure.dpi for dots in legend.get_window_extent().size)
        if width <= figure.get_figwidth() - 0.05 or columns == 1:
            break
        legend.remove()
    figure.set_figheight(figure.get_figheight() + height)
    legend.set_gid(side)
    return legend


def letter_panels(panels: Iterable[Axes]) -> None:
    """Put (a), (b), … before the panels' titles, for the caption to refer to. A lone panel gets none."""
    panels = list(panels)
    for letter, axes in zip(ascii_lowercase if len(panels) > 1 else "", panels, strict=False):
        axes.set_title(f"({letter}) {axes.get_title('left')}", loc="left")


def title_above(figure: Figure, text: str) -> None:
    """Over the whole figure, which grows to hold it. It replaces any that was there."""
    size = mpl.rcParams["figure.titlesize"]
    lines = _with_room(figure, text, size)
    # The layout would put a title on top of a legend that is above the panels.
    above = [legend for legend in figure.legends if legend.get_gid() == "upper"]
    if above:
        above[0].set_title(lines, prop=FontProperties(size=size))
    else:
        figure.suptitle(lines)


def note_below(figure: Figure, text: str) -> None:
    """A finding that needs a sentence and not a panel. It takes the place of `supxlabel`."""
    size = mpl.rcParams["legend.fontsize"]
    figure.supxlabel(_with_room(figure, text, size), x=0.01, ha="left", size=size)


def _with_room(figure: Figure, text: str, size: float | str) -> str:
    """The text in lines that fit the figure, which is made taller by as many."""
    points = FontProperties(size=size).get_size_in_points()
    lines = textwrap.wrap(text, int(figure.get_figwidth() * 72 / (0.57 * points)))
    figure.set_figheight(figure.get_figheight() + len(lines) * 1.25 * points / 72)
    return "\n".join(lines)


def retitle(figure: Figure, title: Sequence[str] | str) -> None:
    """Text goes above the figure. A list replaces the panels' titles, in the order of their letters."""
    if isinstance(title, str):
        title_above(figure, literal(title))
        return
    lettered = {
        found[0]: axes for axes in figure.axes if (found := re.match(r"\([a-z]\) ", axes.get_title("left")))
    }
    panels = sorted(lettered.items()) or [("", axes) for axes in figure.axes[:1]]
    if len(title) != len(panels):
        raise InputError(f"figures.titles: {len(title)} titles were given for {len(panels)} panels")
    for (letter, axes), text in zip(panels, title, strict=True):
        axes.set_title(letter + literal(text), loc="left")


def notice(text: str) -> Figure:
    """Stands in for a figure that has nothing to show."""
    figure = Figure(figsize=(figure_width(), 0.45))
    figure.text(
        0.5, 0.5, _with_room(figure, literal(text), mpl.rcParams["font.size"]), ha="center", va="center"
    )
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


def text_colour_on(background: Any) -> str:
    """Black or white, whichever can be read there, whatever the colour map."""
    red, green, blue = to_rgb(background)
    return BLACK if 0.299 * red + 0.587 * green + 0.114 * blue > 0.5 else "white"


def literal(text: object) -> str:
    """A user's text as a label, with no part of it read as mathematics."""
    return str(text).replace("$", r"\$")


def save_figure(figure: Figure, paths: Sequence[str | Path]) -> None:
    """Write the figure in the format of each suffix, with no date in it."""
    for path in paths:
        with atomic_path(path) as partial:
            figure.savefig(partial, **_SAVING.get(partial.suffix, {}))
        # Laying out takes as long as drawing, and once is enough.
        figure.set_layout_engine("none")
