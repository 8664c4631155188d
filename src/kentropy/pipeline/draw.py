"""The job that draws a figure from saved tables."""

from collections.abc import Sequence
from pkgutil import resolve_name

from kentropy.figures.style import house_style, notice, save_figure
from kentropy.store.tables import read_tables


def draw_figure(call: str, table_paths: Sequence[str], figure_paths: Sequence[str]) -> None:
    tables = read_tables(table_paths)
    with house_style():
        if all(table.empty for table in tables.values()):
            figure = notice("No data set in this config suits this figure.")
        else:
            figure = resolve_name(call)(**tables)
        save_figure(figure, figure_paths)
