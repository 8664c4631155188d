"""Runs `kentropy score --subset`: each measure of a subset, beside the same of random subsets."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from kentropy.api.coreset import coreset
from kentropy.api.purposes import Setting, setting_for
from kentropy.api.selection import Selection
from kentropy.cli.fidelity import report_fidelity
from kentropy.cli.job import Job, divergence_lines, kernel_facts, kernel_text
from kentropy.cli.selection_report import error_note
from kentropy.progress import track
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.validation import check_weights
from kentropy.scoring import estimates
from kentropy.scoring.distribution import MOMENT, SECONDS
from kentropy.scoring.estimates import Estimate
from kentropy.solvers.coresets.tuning import MOST_FITTED_AT_ONCE
from kentropy.solvers.coresets.weights import MOST_ATOMS, fit_atoms
from kentropy.tables.output import Output

_HIGHER_IS_BETTER = ("entropy", "effective_count", "closest_pair")
_HEADER = [
    "measure",
    "subset",
    "random_mean",
    "random_sd",
    "share_of_random_beaten",
    "better",
    "standard_error",
]
_LEAST_DRAWS, _MOST_DRAWS = 5, 20
_FITTED = "divergence_fitted_weights"
Estimator = Callable[[Selection], Estimate]


def beside_random(
    job: Job, summarised: Job, given: Selection, of_whole: Estimator | None
) -> tuple[Output, dict[str, Any]]:
    """Where the data is a sample, `of_whole` gives a selection's D_K from all the rows."""
    args, size, masses = job.args, len(given.indices), job.sample_weight()
    wide = setting_for(summarised.data.objects, summarised.data.kernel, masses)
    summary = Selection(wide.space, wide.kernel, given.indices, given.weights, masses=masses)
    divergences = _Divergences(summary, of_whole, masses)

    def spread(rows: Indices) -> dict[str, Estimate]:
        even = Selection(given.space, given.kernel, rows, masses=masses)
        entropy = estimates.entropy(even.chosen, even.kernel, SECONDS / _MOST_DRAWS)
        exact = {name: Estimate(getattr(even, name)) for name in ("closest_pair", "coverage_radius")}
        return {"entropy": entropy, "effective_count": entropy.exp()} | exact

    own, drawn = spread(given.indices) | divergences.own, []
    random, draws = np.random.default_rng(args.seed), args.draws or _affordable_draws(summary)
    chances = None if masses is None or np.count_nonzero(masses) < size else masses / masses.sum()
    with track("Scoring random subsets", draws) as advance:
        for _ in range(draws):
            rows = np.sort(random.choice(len(given.space), size, replace=False, p=chances))
            drawn.append(
                spread(rows) | divergences.of(Selection(wide.space, wide.kernel, rows, masses=masses))
            )
            advance(1)

    job.say(f"{size:,} row(s) beside {draws} random subsets")
    facts = report_fidelity(summarised, summary) | {
        f"divergence_{name}": fact for name, fact in kernel_facts(wide.kernel).items()
    }
    effective = own["effective_count"]
    job.say(
        f"{kernel_text(wide.kernel)}:",
        *divergence_lines(*own["divergence"]),
        *([] if _FITTED in own else [f"  weights are fitted to at most {MOST_ATOMS:,} rows, so not here"]),
        f"{kernel_text(given.kernel)}:",
        f"  effective count, at equal weights: {effective.value:.4g}{error_note(effective)}",
    )
    lines = [_compared(name, own[name], np.array([scores[name].value for scores in drawn])) for name in own]
    output = Output(_HEADER, lines)
    measures = {record.pop("measure"): record for record in output.records()}
    return output, {"n": size, "draws": draws, "seed": args.seed, "measures": measures} | facts


class _Divergences:
    """D_K of subsets of one size, as they are and with fitted weights.

    Every D_K is C_K less the data's entropy, so that is found once, and its error is common to them all.
    Past the size at which weights are fitted, C_K itself is slow, and each D_K is estimated apart.
    """

    def __init__(self, given: Selection, of_whole: Estimator | None, masses: Floats | None) -> None:
        self._masses = masses
        self._constant: Estimate | None = None
        estimate = of_whole or (lambda selection: selection.divergence_estimate(MOMENT))
        if len(given.indices) > MOST_ATOMS:
            self.own = {"divergence": estimate(given)}
            return
        fitted = _fitted(given, masses)
        # The smaller a divergence, the smaller the error of its estimate.
        divergence = estimate(fitted)
        if math.isfinite(divergence.value):
            self._constant = Estimate(fitted.cross_entropy - divergence.value, divergence.error)
        else:
            self._constant = given.data_entropy_estimate()
        own = self._one(given) if divergence.error else estimate(given)
        self.own = {"divergence": own, _FITTED: self._one(fitted)}

    def of(self, subset: Selection) -> dict[str, Estimate]:
        if self._constant is None:
            return {"divergence": subset.divergence_estimate(MOMENT)}
        return {"divergence": self._one(subset), _FITTED: self._one(_fitted(subset, self._masses))}

    def _one(self, subset: Selection) -> Estimate:
        assert self._constant is not None
        return Estimate(subset.cross_entropy - self._constant.value, self._constant.error)


def _fitted(subset: Selection, masses: Floats | None) -> Selection:
    """Newton's method costs the cube of the rows, so many are weighted as a coreset of that size is."""
    rows = subset.indices
    if len(rows) <= MOST_FITTED_AT_ONCE:
        return subset.reweighted(fit_atoms(subset.data, subset.atoms, subset.kernel).weights)
    setting = Setting(None, subset.kernel, subset.space, check_weights(masses, len(subset.space)), False)
    return coreset(setting, len(rows), keep=rows, method="search")


def _affordable_draws(subset: Selection) -> int:
    """A fit passes over every pair of a row and an atom about ten times."""
    rows, size = len(subset.space), len(subset.indices)
    pairs = rows * (10 * size if size <= MOST_ATOMS else 3 * estimates.DRAWS) + size**2
    return int(np.clip(SECONDS / 2 // (pairs * subset.space.pair_cost()), _LEAST_DRAWS, _MOST_DRAWS))


def _compared(name: str, own: Estimate, drawn: Floats) -> list[Any]:
    value, higher = own.value, name in _HIGHER_IS_BETTER
    beaten = (value > drawn if higher else value < drawn) & ~np.isclose(value, drawn, rtol=1e-9, atol=0)
    spread = float(drawn.std(ddof=1)) if np.isfinite(drawn).all() else None
    better = "higher" if higher else "lower"
    return [name, float(value), float(drawn.mean()), spread, float(beaten.mean()), better, own.error]
