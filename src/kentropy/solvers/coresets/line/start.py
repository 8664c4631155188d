"""The search on the line: the shortest path over relaxed links, first far and wide, then close by."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.solvers.coresets.line.chain import Chain, line_through
from kentropy.solvers.coresets.line.paths import Links, least_costs, shortest
from kentropy.solvers.effort import Effort
from kentropy.solvers.proofs.allowance import Allowance

# Longer data are gathered into this many bins, or this many for each atom. The loss falls as their square.
_BINS, _BINS_AN_ATOM = 4096, 48
# Wide passes try few points between each two atoms, and let an atom move past many others, until the atoms
# are shared out well. Then they try as many points as this much counted work allows, with little drift.
_ROUGH_TRIED, _ROUGH_DRIFT = 4, 12
_FINE_WORK, _LEAST_TRIED, _MOST_TRIED, _FINE_DRIFT = 1.5e8, 8, 32, 3
# In a wide pass a link may span this many of the last path's.
_SPAN = 3
# In a close pass an atom may move this many strides either way.
_STRIDES = 3
# Passes of one kind end at this count, or once one gains less than this share of the cost.
_MOST_PASSES, _LEAST_GAIN = 16, 2e-3


def path_rows(chain: Chain, effort: Effort) -> Indices:
    """The rows of a good support, in order of position."""
    binned = _binned(chain, max(_BINS, _BINS_AN_ATOM * chain.n))
    walk = _Walk(binned, effort)
    walk.repeat(partial(_wide_links, tried=_ROUGH_TRIED, drift=_ROUGH_DRIFT))
    tried = _ROUGH_TRIED
    if not effort.fast:
        # A pass costs the square of the points tried, for each point and for each atom.
        affordable = math.sqrt(_FINE_WORK / (200 * binned.end + 4000 * chain.n))
        tried = int(np.clip(affordable, _LEAST_TRIED, _MOST_TRIED))
        walk.repeat(partial(_wide_links, tried=tried, drift=_FINE_DRIFT))
    stride = np.diff(walk.path).max() / (2 * tried)
    for share in _STRIDES ** -np.arange(1.0 + math.ceil(math.log(max(stride, 1), _STRIDES))) / (2 * tried):
        walk.repeat(partial(_close_links, share=share))
    return binned.rows[binned.sites[walk.path[1:-1]]]


def even_rows(chain: Chain) -> Indices:
    """The rows of a fair support, found at once."""
    return chain.rows[chain.sites[_even_path(chain)[1:-1]]]


class _Walk:
    """`path` lists places in the chain's `sites`, with both ends."""

    def __init__(self, chain: Chain, effort: Effort) -> None:
        self._chain, self._effort, self._cost = chain, effort, math.inf
        self.path = _even_path(chain)

    def repeat(self, links_around: Callable[[Indices], Links]) -> None:
        chain, sites, unlimited = self._chain, self._chain.sites, Allowance(False, None)
        for _ in range(_MOST_PASSES):
            if self._effort.out_of_time():
                return
            links = links_around(self.path)
            links = links.take(
                (links.tails < links.heads) & ~chain.skips_kept(sites[links.tails], sites[links.heads])
            )
            costs = least_costs(chain.line, sites[links.tails], sites[links.heads], math.inf, unlimited)
            assert costs is not None
            through, self.path[1:-1] = shortest(links, costs)
            self._cost, last = float(through.min()), self._cost
            if last - self._cost <= _LEAST_GAIN * abs(self._cost):
                return


def _wide_links(path: Indices, tried: int, drift: int) -> Links:
    n, ranks = len(path) - 2, np.arange(len(path))
    places = np.unique(np.interp(np.arange((n + 1) * tried + 1) / tried, ranks, path).astype(np.intp))
    atoms = np.searchsorted(places, path)
    firsts = atoms[np.maximum(ranks - drift, 0)].clip(min=1)
    stops = (atoms[np.minimum(ranks + drift, n + 1)] + 1).clip(max=len(places) - 1)
    firsts[0], stops[0], firsts[-1], stops[-1] = 0, 1, len(places) - 1, len(places)
    rank, tails = _ranges(firsts[:-1], stops[:-1])
    farthest = atoms[np.minimum(np.searchsorted(atoms, tails, "right") - 1 + _SPAN, n + 1)]
    link, heads = _ranges(np.maximum(tails + 1, firsts[rank + 1]), np.minimum(farthest + 1, stops[rank + 1]))
    return Links(rank[link], places[tails[link]], places[heads])


def _ranges(firsts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """Every number of every range, after the range that it belongs to."""
    counts = np.maximum(stops - firsts, 0)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (firsts - np.cumsum(counts) + counts)[owners]


def _close_links(path: Indices, share: float) -> Links:
    """A stride is `share` of the way to an atom's neighbours."""
    strides = np.ceil(share * (path[2:] - path[:-2]) / 2).astype(np.intp)
    places = path[:, None] + np.pad(strides, 1)[:, None] * np.arange(-_STRIDES, _STRIDES + 1)
    places[1:-1] = places[1:-1].clip(1, path[-1] - 1)
    ranks = np.arange(len(path) - 1)[:, None, None]
    return Links(
        *(part.ravel() for part in np.broadcast_arrays(ranks, places[:-1, :, None], places[1:, None]))
    )


def _progress(chain: Chain) -> Floats:
    """The share of the atoms due before each point. A short link costs about mass² × length / τ_p."""
    masses, typical = chain.line.masses[1:-1], np.exp(chain.line.log_typical[1:-1])
    pairs = masses[1:] + masses[:-1]
    shares = pairs / (typical[1:] + typical[:-1] + 1e-300)
    due = np.cumsum(np.cbrt(pairs * shares) * np.cbrt(np.diff(chain.line.positions[1:-1])))
    return np.append(0.0, due / max(due[-1], 1e-300))


def _even_path(chain: Chain) -> Indices:
    """The kept points, and others spread as they are due."""
    sites = chain.sites
    kept, free = np.flatnonzero(chain.kept[sites]), np.flatnonzero((chain.allowed & ~chain.kept)[sites])
    order = np.arange(chain.n - len(kept))
    wanted = np.searchsorted(_progress(chain)[sites[free] - 1], (order + 0.5) / len(order))
    distinct = np.minimum(np.maximum.accumulate(wanted - order), len(free) - len(order)) + order
    return np.sort(np.concatenate([[0, len(sites) - 1], kept, free[distinct]]))


def _binned(chain: Chain, bins: int) -> Chain:
    """Each bin's mass at its mean, for which the nearest allowed row stands. A kept point is its own bin."""
    if chain.end <= bins:
        return chain
    positions, masses, allowed, kept = (
        part[1:-1] for part in (chain.line.positions, chain.line.masses, chain.allowed, chain.kept)
    )
    # Counting the allowed points too leaves enough bins, even if one far value takes all the progress.
    keys = np.floor(bins / 4 * (3 * _progress(chain) + np.cumsum(allowed) / allowed.sum()))
    fresh = np.append(True, (np.diff(keys) > 0) | kept[1:] | kept[:-1])
    firsts, owners = np.flatnonzero(fresh), np.cumsum(fresh) - 1
    totals = np.add.reduceat(masses, firsts)
    offsets = np.add.reduceat(masses * (positions - positions[firsts][owners]), firsts) / np.maximum(
        totals, 1e-300
    )
    means = np.minimum(positions[firsts] + offsets, np.maximum.reduceat(positions, firsts))
    distances = np.where(allowed, np.abs(positions - means[owners]), np.inf)
    nearest = np.flatnonzero(distances == np.minimum.reduceat(distances, firsts)[owners])
    points = np.pad(nearest[np.searchsorted(nearest, firsts)] + 1, 1)
    line = line_through(means, totals, chain.line.scale)
    return Chain(line, chain.n, chain.rows[points], chain.allowed[points], chain.kept[points])
