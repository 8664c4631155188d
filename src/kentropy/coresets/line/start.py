"""The search on the line: the shortest path over relaxed links, first far and wide, then close by."""

import math

import numpy as np

from kentropy.arrays import Floats, Indices
from kentropy.coresets.line.chain import Chain, line_through
from kentropy.coresets.line.paths import Links, least_costs, shortest
from kentropy.proofs.allowance import Allowance
from kentropy.requests import Effort

# Longer data are gathered into this many bins, or this many for each atom. The loss falls as their square.
_BINS, _BINS_AN_ATOM = 4096, 48
# A wide pass tries enough points between each two atoms to cost about this much counted work, within limits.
_WIDE_WORK, _FAST_WIDE_WORK = 2e8, 2e7
_LEAST_TRIED, _MOST_TRIED = 5, 32
# In a wide pass an atom may move past this many others, and a link may span this many of today's.
_DRIFT, _SPAN = 4, 3
_MOST_WIDE_PASSES = 3
# In a close pass an atom may move this many strides either way.
_STRIDES, _MOST_CLOSE_PASSES = 3, 12


def path_rows(chain: Chain, effort: Effort) -> Indices:
    """The rows of a good support, in order of position."""
    binned = _binned(chain, max(_BINS, _BINS_AN_ATOM * chain.n))
    sites = np.concatenate([[0], np.flatnonzero(binned.allowed), [binned.end]])
    # A path lists places in `sites`, with both ends.
    path = _even_path(binned, sites)
    work = _FAST_WIDE_WORK if effort.fast else _WIDE_WORK
    tried = int(np.clip(math.sqrt(work / (200 * binned.end + 4000 * chain.n)), _LEAST_TRIED, _MOST_TRIED))
    for _ in range(1 if effort.fast else _MOST_WIDE_PASSES):
        if effort.out_of_time():
            break
        path, last = _best(binned, sites, _wide_links(path, tried)), path
        # Another pass is worth its cost only if this one may have been held back.
        if (np.abs(np.searchsorted(last, path) - np.arange(len(path))) < _DRIFT - 1).all():
            break
    share = 1 / (2 * tried)
    for _ in range(_MOST_CLOSE_PASSES):
        if effort.out_of_time():
            break
        strides = np.ceil(share * (path[2:] - path[:-2]) / 2).astype(np.intp)
        path, last = _best(binned, sites, _close_links(path, strides)), path
        if (np.abs(path - last)[1:-1] < _STRIDES * strides).all():
            if strides.max() == 1:
                break
            share /= _STRIDES
    return binned.rows[sites[path[1:-1]]]


def _best(chain: Chain, sites: Indices, links: Links) -> Indices:
    links = links.take(
        (links.tails < links.heads) & ~chain.skips_kept(sites[links.tails], sites[links.heads])
    )
    costs = least_costs(chain.line, sites[links.tails], sites[links.heads], math.inf, Allowance(False, None))
    assert costs is not None
    return np.concatenate([[0], shortest(links, costs)[1], [len(sites) - 1]])


def _wide_links(path: Indices, tried: int) -> Links:
    n, end = len(path) - 2, path[-1]
    places = np.unique(
        np.interp(np.arange((n + 1) * tried + 1) / tried, np.arange(n + 2), path).astype(np.intp)
    )
    atoms, ranks = np.searchsorted(places, path), np.arange(n + 2)
    firsts = atoms[np.maximum(ranks - _DRIFT, 0)].clip(min=1)
    stops = (atoms[np.minimum(ranks + _DRIFT, n + 1)] + 1).clip(max=len(places) - 1)
    firsts[0], stops[0], firsts[-1], stops[-1] = 0, 1, len(places) - 1, len(places)
    rank, tails = _ranges(firsts[:-1], stops[:-1])
    farthest = atoms[np.minimum(np.searchsorted(atoms, tails, "right") - 1 + _SPAN, n + 1)]
    link, heads = _ranges(np.maximum(tails + 1, firsts[rank + 1]), np.minimum(farthest + 1, stops[rank + 1]))
    assert places[-1] == end
    return Links(rank[link], places[tails[link]], places[heads])


def _ranges(firsts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """Every number of every range, after the range that it belongs to."""
    counts = np.maximum(stops - firsts, 0)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (firsts - np.cumsum(counts) + counts)[owners]


def _close_links(path: Indices, strides: Indices) -> Links:
    places = path[:, None] + np.pad(strides, 1)[:, None] * np.arange(-_STRIDES, _STRIDES + 1)
    places[1:-1] = places[1:-1].clip(1, path[-1] - 1)
    ranks = np.arange(len(path) - 1)[:, None, None]
    return Links(
        *(part.ravel() for part in np.broadcast_arrays(ranks, places[:-1, :, None], places[1:, None]))
    )


def _progress(chain: Chain) -> Floats:
    """The share of the atoms due before each point. At a wide ℓ their density is the data's to the power ⅔."""
    masses = chain.line.masses[1:-1]
    due = np.cumsum(np.cbrt((masses[1:] + masses[:-1]) ** 2) * np.cbrt(np.diff(chain.line.positions[1:-1])))
    return np.append(0.0, due / max(due[-1], 1e-300))


def _even_path(chain: Chain, sites: Indices) -> Indices:
    """The kept points, and others spread as they are due."""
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
    keys = np.floor(bins * (0.75 * _progress(chain) + 0.25 * np.cumsum(allowed) / allowed.sum()))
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
