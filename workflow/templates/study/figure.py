"""Coverage against N, one panel an entry of the config's data sets."""

from kentropy.figures.style import display_name, letter_panels, method_styles, new_panels, shared_legend


def draw(my_study):
    """Each table comes as an argument of its name. Return a matplotlib figure."""
    styles, lines = method_styles(my_study.method.unique()), {}
    figure, panels = new_panels(my_study.family.nunique())
    for axes, (family, rows) in zip(panels, my_study.groupby("family", sort=False), strict=True):
        for method, cells in rows.groupby("method", sort=False):
            (lines[display_name(method)],) = axes.plot(cells.groupby("n").coverage.mean(), **styles[method])
        axes.set(title=display_name(family), xlabel="$N$", ylabel="Coverage")
        axes.locator_params("x", integer=True)
    letter_panels(panels)
    shared_legend(figure, lines.values(), lines)
    return figure
