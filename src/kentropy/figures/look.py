"""The config's `figures` section, as it applies to one figure and to matplotlib."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import matplotlib as mpl
from matplotlib.colors import ListedColormap, is_color_like, to_hex
from matplotlib.rcsetup import cycler

from kentropy.runtime.errors import InputError

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
_USUAL_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9")
BLACK, GREY = "#000000", "#8C8C8C"
_MATH_FONTS = {"DejaVu Sans": "dejavusans", "DejaVu Serif": "dejavuserif", "STIXGeneral": "stix"}
_FIXED: dict[Any, Any] = {
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,
    "svg.hashsalt": "kentropy",
}
_POINTS_OVER_LABELS = {
    "font.size": 0,
    "axes.labelsize": 0,
    "figure.labelsize": 0,
    "axes.titlesize": 0.5,
    "figure.titlesize": 1,
    "legend.fontsize": -1,
    "legend.title_fontsize": -1,
    "xtick.labelsize": -1,
    "ytick.labelsize": -1,
}


@dataclass(frozen=True)
class Look:
    """workflow/schemas/figures.schema.yaml explains each field."""

    width: float = 7.0
    font: str = "DejaVu Sans"
    font_size: float = 8.0
    palette: Sequence[str] | str = _USUAL_COLOURS
    colour_map: str = "viridis"
    dpi: int = 200
    names: Mapping[str, str] = field(default_factory=dict)
    title: Sequence[str] | str | None = None

    def settings(self) -> dict[Any, Any]:
        """For `matplotlib.rcParams`."""
        if self.colour_map not in mpl.colormaps:
            raise InputError(f"figures.colour_map: matplotlib has no colour map {self.colour_map!r}")
        sizes = {key: self.font_size + more for key, more in _POINTS_OVER_LABELS.items()}
        colours = {"axes.prop_cycle": cycler(color=self._colours()), "image.cmap": self.colour_map}
        return _FIXED | sizes | colours | self._fonts() | {"savefig.dpi": self.dpi}

    def _colours(self) -> list[str]:
        if isinstance(self.palette, str):
            named = mpl.colormaps.get(self.palette)
            if not isinstance(named, ListedColormap) or named.N > 20:
                raise InputError(f"figures.palette: {self.palette!r} is not a palette such as Dark2 or tab10")
            given = [to_hex(named(at)) for at in range(named.N)]
        elif unknown := [colour for colour in self.palette if not is_color_like(colour)]:
            raise InputError(f'figures.palette: {unknown[0]!r} is not a colour such as navy or "#0072B2"')
        else:
            given = [to_hex(colour) for colour in self.palette]
        spare = [colour for colour in _USUAL_COLOURS if to_hex(colour) not in given]
        return [*[*given, *spare[len(given) - len(_USUAL_COLOURS) :]][: len(_USUAL_COLOURS)], BLACK, GREY]

    def _fonts(self) -> dict[str, Any]:
        from matplotlib.font_manager import get_font_names

        # Left to itself, matplotlib would draw in another font and carry on.
        if self.font not in (installed := sorted(get_font_names())):
            near = get_close_matches(self.font, installed, n=3) or list(_MATH_FONTS)
            raise InputError(f"figures.font: {self.font!r} is not installed. Try {', '.join(near)}.")
        # The second family supplies the symbols that the first one lacks.
        fonts: dict[str, Any] = {"font.family": list(dict.fromkeys([self.font, "DejaVu Sans"]))}
        if self.font in _MATH_FONTS:
            return fonts | {"mathtext.fontset": _MATH_FONTS[self.font]}
        family = self.font.replace("-", r"\-")
        faces = {"rm": "", "it": ":italic", "bf": ":bold", "bfit": ":italic:bold", "cal": ":italic"}
        fonts |= {f"mathtext.{face}": family + variant for face, variant in faces.items()}
        return fonts | {"mathtext.fontset": "custom", "mathtext.fallback": "stix"}
