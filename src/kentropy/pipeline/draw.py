"""The job that draws a figure from saved tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from kentropy.figures.look import Look
from kentropy.figures.style import house_style, notice, retitle, save_figure
from kentropy.runtime.user_code.loading import load_call
from kentropy.store.tables import read_tables


def draw_figure(task: Mapping[str, Any], table_paths: Sequence[str], figure_paths: Sequence[str]) -> None:
    tables, look = read_tables(table_paths), Look(**task["look"])
    with house_style(look):
        if all(table.empty for table in tables.values()):
            figure = notice("No data set in this config suits this figure.")
        else:
            figure = load_call(task["call"])(**tables, **task["parameters"])
            if look.title is not None:
                retitle(figure, look.title)
        save_figure(figure, figure_paths)
