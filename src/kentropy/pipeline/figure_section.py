"""What the config's `figures` section says of each figure. Planning needs this, so it loads no matplotlib."""

from collections.abc import Collection, Mapping
from typing import Any

from kentropy.runtime.errors import InputError

_SHARED = ("font", "font_size", "palette", "colour_map", "dpi", "names")


def look_of(figure: str, section: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of its `Look`. Another figure's width or title is left out, so as not to redraw this one."""
    own = {"width": section["widths"].get(figure, section["width"]), "title": section["titles"].get(figure)}
    return {key: section[key] for key in _SHARED} | own


def formats_of(section: Mapping[str, Any]) -> list[str]:
    return sorted({*section["formats"], "png"})


def check_figure_names(section: Mapping[str, Any], figures: Collection[str]) -> None:
    for key in ("widths", "titles"):
        if unknown := [name for name in section[key] if name not in figures]:
            known = ", ".join(sorted(figures))
            raise InputError(f"config.figures.{key}: there is no figure {unknown[0]!r}. There are: {known}.")
