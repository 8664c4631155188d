"""Every figure of the tiny run, at a column's width and a page's, as a reader would see it."""

import re
from itertools import combinations
from pathlib import Path

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.text import Text
from PIL import Image

from kentropy.figures.look import Look
from kentropy.figures.style import (
    BLUE,
    VERMILION,
    display_name,
    house_style,
    letter_panels,
    new_panels,
    retitle,
    save_figure,
    shared_legend,
)
from kentropy.pipeline import draw
from kentropy.pipeline.config import load_schema, resolve_config
from kentropy.pipeline.plan import Plan
from kentropy.runtime.errors import InputError

TABLES = Path(__file__).parents[2] / "build/tiny/results/tables"
SCHEMA = load_schema()


def drawings(**section):
    return {each.name: each for each in Plan(resolve_config({"figures": section}, SCHEMA)).drawings}


def faults(figure):
    """Text that is cut off, lies on other text, or comes from the code."""
    drawn, plain_draw = {}, Text.draw

    def record(text, renderer):
        plain_draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            drawn[text] = Text.get_window_extent(text, renderer).padded(-1)

    FigureCanvasAgg(figure)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.canvas.draw()
    for text, box in drawn.items():
        if not all(figure.bbox.contains(*corner) for corner in box.corners()):
            yield f"cut off: {text.get_text()}"
        if re.search(r"\w_\w|\b(we|our)\b", re.sub(r"\$.*?\$", "", text.get_text()), re.I):
            yield f"not for a reader: {text.get_text()}"
    # A slanted label's box is far larger than its ink.
    upright = [text for text in drawn if text.get_rotation() % 90 == 0]
    for first, second in combinations(upright, 2):
        if drawn[first].overlaps(drawn[second]):
            yield f"overlap: {first.get_text()} and {second.get_text()}"


@pytest.mark.parametrize("width", [3.3, 7.0])
@pytest.mark.parametrize("name", drawings())
def test_a_figure_is_legible(name, width, monkeypatch):
    drawing = drawings(width=width)[name]
    tables = [TABLES / f"{table}.csv" for table in drawing.tables]
    if not all(path.exists() for path in tables):
        pytest.skip("needs the tables of make test-pipeline")
    seen = []
    monkeypatch.setattr(draw, "save_figure", lambda figure, _: seen.append((figure, list(faults(figure)))))
    draw.draw_figure(drawing.task(), tables, [])
    ((figure, found),) = seen
    assert found == [] and figure.get_figwidth() == width and figure.get_figheight() <= 9


def two_panels():
    figure, panels = new_panels(2)
    lines = [panels[0].plot([0, 1], color=colour)[0] for colour in (BLUE, VERMILION)]
    letter_panels(panels)
    shared_legend(figure, lines, map(display_name, ["coreset", "kde_in_sample"]))
    return figure


def test_the_look_reaches_the_figure_and_its_files(tmp_path):
    look = Look(3.3, "STIXGeneral", palette=["navy"], dpi=100, names={"coreset": "$5 a_b$"})
    with house_style(look):
        figure = two_panels()
        retitle(figure, ["One", "Two"])
        assert [to_hex(line.get_color()) for line in figure.axes[0].lines] == ["#000080", "#d55e00"]
        save_figure(figure, [tmp_path / f"a.{suffix}" for suffix in ("pdf", "tiff")])
    assert [text.get_text() for text in figure.legends[0].texts] == [r"\$5 a_b\$", "KDE, in sample"]
    assert [axes.get_title("left") for axes in figure.axes] == ["(a) One", "(b) Two"]
    assert (
        b"STIXGeneral" in (tmp_path / "a.pdf").read_bytes() and Image.open(tmp_path / "a.tiff").width == 330
    )


def test_a_long_title_wraps_and_clears_the_legend():
    with house_style(Look(3.3)):
        retitle(figure := two_panels(), "A title that is much too long for a single line of one column")
        assert list(faults(figure)) == []
        assert any("too long" in text.get_text() for text in figure.findobj(Text))


def test_a_title_or_a_width_redraws_its_own_figure_alone():
    before, after = drawings(), drawings(titles={"limits": "Limits"}, widths={"smoothing": 4})
    assert {name for name in before if before[name].task() != after[name].task()} == {"limits", "smoothing"}


@pytest.mark.parametrize(
    ("look", "message"),
    [
        (Look(font="DejaVu Serf"), "not installed. Try DejaVu Serif"),
        (Look(palette=["bleu"]), "'bleu' is not a colour"),
        (Look(palette="viridis"), "not a palette"),
        (Look(colour_map="none"), "no colour map"),
    ],
)
def test_mistakes_are_named(look, message):
    with pytest.raises(InputError, match=message), house_style(look):
        pass


def test_an_unknown_figure_is_refused():
    with pytest.raises(InputError, match="no figure 'limit'"):
        drawings(widths={"limit": 4})


@pytest.mark.parametrize(
    ("code", "shown"),
    [("my_data-2", "My data-2"), ("MyData", "MyData"), ("wine_size-20_draw-1", "UCI, size 20, draw 1")],
)
def test_display_names(code, shown):
    with house_style(Look(names={"wine": "UCI"})):
        assert display_name(code) == shown
