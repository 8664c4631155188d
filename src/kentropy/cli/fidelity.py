"""Tells a user how well a subset stands in for their data: in random rows, and column by column."""

from typing import TYPE_CHECKING, Any

import numpy as np

from kentropy.api.selection import Selection
from kentropy.cli.job import Job
from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import parallel_map
from kentropy.runtime.validation import check_weights
from kentropy.scoring.probes import Probes, distribution_gap
from kentropy.tables.uses import POSITION
from kentropy.tables.view import column_view, comparable_values

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Objects without columns are probed by their distances to this many random ones.
_LANDMARKS = 16
_MOST_PANELS = 24


def check_plot(job: Job) -> None:
    if getattr(job.args, "plot_columns", False):
        if not job.args.plot:
            raise InputError("--plot-columns needs --plot PNG")
        if not _has_columns(job):
            raise InputError("--plot-columns needs a table with measured columns")


def report_fidelity(job: Job, selection: Selection) -> dict[str, Any]:
    """Say it, and return the same for --json."""
    points = np.asarray(job.data.objects) if _has_columns(job) else _landmark_distances(selection)
    worth = Probes(points, job.sample_weight()).worth(selection.indices, selection.weights)
    if worth < np.inf:
        amount = min(float(f"{worth:.2g}"), max(job.size, np.ceil(worth)))
        job.say(f"  worth about {amount:,.0f} random rows, judged on averages of random functions of a row")
    if not _has_columns(job):
        return {"worth_in_random_rows": worth}
    assert job.data.encoding is not None
    gaps = _gaps(job, selection)
    name = job.data.encoding.measured[job.data.encoding.columns[gaps.argmax()]].name
    job.say(
        f"  worst column: {name}, whose shares are off by at most {100 * gaps.max():.1f} percentage points"
    )
    return {"worth_in_random_rows": worth, "worst_column": name, "worst_column_gap": float(gaps.max())}


def draw_columns(job: Job, selection: Selection, name: str) -> "Figure":
    """The columns that match worst come first."""
    from kentropy.figures.columns import draw_distributions

    encoding, points = job.data.encoding, np.asarray(job.data.objects)
    assert encoding is not None
    order = np.argsort(-_gaps(job, selection), kind="stable")
    # One panel a column, and a second for a position's first coordinate, its longitude.
    panels = 2 * encoding.columns
    panels[encoding.edges[:-1]] += [use.kind == POSITION for use in encoding.measured]
    worst = order[np.sort(np.unique(panels[order], return_index=True)[1])]
    views = [column_view(points, encoding, coordinate) for coordinate in worst[:_MOST_PANELS]]
    masses = check_weights(job.sample_weight(), len(points))
    return draw_distributions(views, masses, selection.indices, selection.weights, name, len(worst), job.size)


def _has_columns(job: Job) -> bool:
    return job.data.encoding is not None and bool(job.data.encoding.measured)


def _landmark_distances(selection: Selection) -> Floats:
    space = selection.space
    distances = space.distances(space.take(np.random.default_rng(0).permutation(len(space))[:_LANDMARKS]))
    return np.minimum(distances, 2 * distances.max(initial=0.5, where=distances < np.inf))


def _gaps(job: Job, selection: Selection) -> Floats:
    """One for each coordinate. For a label or a mark of blanks, that is the error in its share."""
    points, encoding = np.asarray(job.data.objects), job.data.encoding
    assert encoding is not None
    masses = check_weights(job.sample_weight(), len(points))

    def gap(coordinate: int) -> float:
        values = comparable_values(points, encoding, coordinate)
        return distribution_gap(values, masses, selection.indices, selection.weights)

    return np.array(parallel_map(gap, range(points.shape[1]), threaded=len(points) > 10_000))
