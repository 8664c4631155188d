"""The claims hold, and a deliberate fault fails the claims about it and no others."""

import numpy as np

from kentropy.datasets.samples import Sample
from kentropy.kernels.pullback import Pullback
from kentropy.scoring.distribution import Distribution
from kentropy.studies.claims.claim import all_claims
from kentropy.studies.claims.verdicts import judge
from kentropy.studies.limits import figure as limits_figure
from kentropy.studies.limits import tables as limits
from kentropy.studies.references import concavity
from kentropy.studies.references import tables as references
from kentropy.studies.reparameterisation import figure as reparameterisation_figure
from kentropy.studies.reparameterisation import tables as reparameterisation
from kentropy.studies.typical_theory import tables as typical_theory


def measure():
    return references.run() | limits.run(10, []) | reparameterisation.run(2, 10, []) | typical_theory.run()


def with_verdict(tables, verdict="fails"):
    rows = judge([claim for claim in all_claims() if claim.cells.table in tables], tables)
    return set(rows.claim[rows.verdict == verdict])


def test_every_claim_holds_but_the_three_printed_counts():
    tables = measure()
    assert with_verdict(tables) == set()
    assert len(with_verdict(tables, "differs")) == 3
    assert len(with_verdict(tables, "holds")) > 150


def test_a_score_without_its_tangent_term_fails(monkeypatch):
    def untangented(self, other, kernel):
        return -self.mean(other.log_typicality(self.space, kernel))

    monkeypatch.setattr(Distribution, "cross_entropy", untangented)
    failed = with_verdict(references.run() | limits.run(10, []))
    assert failed >= {
        "C_K is the tangent H_K(q) + ∇H_K(q)·(p-q), taken numerically",
        "Worked example, ℓ = 0.3: D_K",
        "As ℓ → ∞, ℓ·D_K tends to the energy distance",
        "D_K is negative on three points, Gaussian kernel",
    }
    assert not failed & {"Worked example, ℓ = 0.3: H_K", "As ℓ → 0, D_K tends to the KL divergence"}


def test_an_untransported_kernel_fails(monkeypatch):
    monkeypatch.setattr(Pullback, "_mapped", lambda self, objects, name: objects)
    failed = with_verdict(reparameterisation.run(2, 10, []) | typical_theory.run())
    assert all("transported" in statement for statement in failed)
    assert sum(statement.endswith(("keeps H_K", "keeps D_K")) for statement in failed) == 12
    assert "Kernel typicality τ is kept when K is transported" in failed


def test_a_clipped_divergence_fails(monkeypatch):
    divergence = concavity.divergence
    monkeypatch.setattr(concavity, "divergence", lambda *rows, **given: max(divergence(*rows, **given), 0))
    assert len(with_verdict({"reference_stars": concavity.stars()})) == 3


def test_awkward_data_sets_are_drawn_and_decide_no_claim():
    random = np.random.default_rng(0)
    data = {
        "twenty on a line": np.append(random.normal(size=30), 1e12)[:, None],
        "$wide$": random.normal(size=(12, 300)).astype(np.float32),
        "equal": np.ones((50, 2)),
    }
    samples = [Sample({"name": name, "kernel": "laplace"}, {"points": rows}) for name, rows in data.items()]
    limit_tables, map_tables = limits.run(40, samples), reparameterisation.run(8, 40, samples)
    assert with_verdict(limit_tables | map_tables) == set()
    assert set(limit_tables["limits"].query("source == 'config'").dataset) == {"twenty on a line", "$wide$"}
    limits_figure.draw(**limit_tables).draw_without_rendering()
    del map_tables["reparameterisation_entropy"]
    reparameterisation_figure.draw(**map_tables).draw_without_rendering()
