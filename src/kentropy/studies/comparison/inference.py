"""Intervals, paired tests and rankings. Every array has a row for each entrant and a column for each draw."""

import numpy as np
from scipy.stats import false_discovery_control, t

from kentropy.runtime.arrays import Floats, Indices
from kentropy.studies.comparison.measures import LEVEL, TIED


def spread(values: Floats, sizes: Floats) -> Floats:
    """Each row's standard deviation. It is NaN, and supports no interval, if it is nothing beside `sizes`."""
    if values.shape[-1] < 2:
        return np.full(values.shape[:-1], np.nan)
    deviations = values.std(axis=-1, ddof=1)
    return np.where(deviations > TIED * sizes, deviations, np.nan)


def means_and_intervals(values: Floats, deviations: Floats) -> tuple[Floats, Floats, Floats]:
    """Student's t, at 95%."""
    means, draws = values.mean(axis=-1), values.shape[-1]
    reach = t.isf(LEVEL / 2, max(draws - 1, 1)) * deviations / np.sqrt(draws)
    return means, means - reach, means + reach


def first_least(losses: Floats) -> Indices:
    """In each column, the first row that ties for the least."""
    least = losses.min(axis=0)
    return np.argmax(losses <= least + TIED * np.abs(least), axis=0)


def tuned(losses: Floats) -> Floats:
    """For each draw but the first, the loss of the setting that was best on the draws before it.

    Choosing on all the other draws would make the results depend on each other, and the t-test too bold.
    """
    draws = np.arange(1, losses.shape[1])
    return losses[first_least(losses.cumsum(axis=1)[:, :-1] / draws), draws]


class Pairs:
    """Paired t-tests between every two entrants. Entry (i, j) is about how far i is ahead of j.

    The p-values are adjusted by Benjamini and Hochberg's method over all pairs, and not only over those that
    hold the winner, since the same draws chose the winner.
    """

    def __init__(self, losses: Floats) -> None:
        draws, sizes = losses.shape[1], np.abs(losses).mean(axis=1)
        sizes = np.maximum.outer(sizes, sizes)
        leads = losses[None] - losses[:, None]
        leads[np.abs(leads).max(axis=2) <= TIED * sizes] = 0
        deviations = spread(leads, sizes)
        self.lead, self.low, self.high = means_and_intervals(leads, deviations)
        self.is_ahead = self.lead > TIED * sizes
        self.effect_size = self.lead / deviations
        self.p_value = 2 * t.sf(np.abs(self.effect_size) * np.sqrt(draws), max(draws - 1, 1))
        adjusted, upper = np.zeros_like(sizes), np.triu_indices(len(losses), 1)
        adjusted[upper] = false_discovery_control(np.nan_to_num(self.p_value[upper], nan=1.0))
        self.p_adjusted = np.where(np.isnan(self.p_value), np.nan, adjusted + adjusted.T)
        self.is_significant = self.p_adjusted < LEVEL
        both = np.abs(losses)[None] + np.abs(losses)[:, None]
        self.percentages = 200 * leads / np.where(both > 0, both, 1)
