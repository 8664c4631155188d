"""The claims hold, the audit recomputes the evidence of each, and a deliberate fault fails the right ones."""

import json
import shutil

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.spatial.distance import cdist
from scipy.stats import norm

from kentropy.audit.run import audit
from kentropy.datasets.samples import Sample
from kentropy.scoring.distribution import Distribution
from kentropy.store.tables import write_table
from kentropy.studies.claims.claim import all_claims
from kentropy.studies.claims.verdicts import judge
from kentropy.studies.convergence import tables as convergence
from kentropy.studies.coordinate_maps import MAPS, CoordinateMap
from kentropy.studies.disagreement import tables as disagreement
from kentropy.studies.dpp_behaviour import tables as dpp_behaviour
from kentropy.studies.limits import figure as limits_figure
from kentropy.studies.limits import tables as limits
from kentropy.studies.references import concavity, essay, identities
from kentropy.studies.references import tables as references
from kentropy.studies.reparameterisation import figure as reparameterisation_figure
from kentropy.studies.reparameterisation import tables as reparameterisation
from kentropy.studies.smoothing import tables as smoothing
from kentropy.studies.typical_theory import tables as typical_theory
from kentropy.studies.witnesses import tabulate


@pytest.fixture(scope="module")
def tables():
    found = references.run() | limits.run(10, []) | reparameterisation.run(2, 10, []) | typical_theory.run()
    found |= smoothing.run([1.0]) | dpp_behaviour.run(50, 5, 0.15, 50, 2, 0) | convergence.run()
    return found | {"disagreement": disagreement.run()}


def with_verdict(tables, verdict="fails"):
    rows = judge([claim for claim in all_claims() if claim.cells.table in tables], tables)
    return set(rows.claim[rows.verdict == verdict])


def audited(folder, tables):
    """The findings about tables. There is no manifest, so those about hashes are left out."""
    shutil.rmtree(folder / "tables", ignore_errors=True)
    for name, table in tables.items():
        write_table(table, folder / f"tables/{name}.csv")
    ledger = audit(folder)
    return [str(each) for each in ledger.failures if each.file.startswith("tables/")], ledger


def test_every_claim_holds_but_the_six_errors_of_sources(tables):
    assert with_verdict(tables) == set()
    assert len(with_verdict(tables, "differs")) == 6
    assert len(with_verdict(tables, "holds")) == len(all_claims()) - 6


def test_the_audit_recomputes_the_evidence_of_every_claim(tables, tmp_path):
    needed = {claim.cells.table for claim in all_claims()} | {"typical_meanings_points"}
    stored = {name: tables[name] for name in needed} | {"claims": judge(all_claims(), tables)}
    failures, ledger = audited(tmp_path, stored)
    assert failures == []
    assert ledger.agreed["claims judged again from their cells"] == len(all_claims())
    assert [reason for file, reason in ledger.unchecked if "not recomputed" in reason] == []


@pytest.mark.parametrize(
    ("name", "quantity", "key"),
    [
        ("reference_scores", "cost_over_k_medoids", "rows"),
        ("reference_scales", "closest_pair_at_default", "farthest"),
        ("disagreement", "sparse_error", "found"),
        ("dpp_identities", "single", "found"),
    ],
)
def test_a_witness_that_does_not_give_its_value_fails_the_audit(tables, tmp_path, name, quantity, key):
    table = tables[name].copy()
    row = table.iloc[:, 0] == quantity
    witness = json.loads(table.witness[row].item())
    witness[key][0] += 1
    table.loc[row, "witness"] = json.dumps(witness)
    assert len(audited(tmp_path, {name: table})[0]) == 1


def test_a_score_without_its_tangent_term_fails(monkeypatch):
    def untangented(self, other, kernel):
        return -self.mean(other.log_typicality(self.space, kernel))

    monkeypatch.setattr(Distribution, "cross_entropy", untangented)
    measured = {"reference_scores": tabulate(identities.measure()), "reference_essay": essay.measure()}
    failed = with_verdict(measured | limits.run(10, []))
    assert failed >= {
        "C_K is the tangent H_K(q) + ∇H_K(q)·(p-q), taken numerically",
        "Reconstructed worked example, ℓ = 0.3: D_K",
        "As ℓ → ∞, ℓ·D_K tends to the energy distance",
    }
    assert "Reconstructed worked example, ℓ = 0.3: H_K" not in failed


def test_an_untransported_kernel_fails(monkeypatch):
    monkeypatch.setattr(CoordinateMap, "distances", lambda self, image: cdist(image, image))
    monkeypatch.setattr(
        reparameterisation,
        "MAPS",
        {key: MAPS[key] for key in ("cubic", "rescaling", "exponential", "logistic")},
    )
    failed = with_verdict(reparameterisation.run(2, 10, []))
    assert sum("written in the new coordinates" in statement for statement in failed) == 5


@pytest.mark.parametrize("name", MAPS)
def test_each_maps_distance_and_jacobian_are_right(name):
    rows, change = np.random.default_rng(0).normal(size=(30, 3)), MAPS[name]
    assert change.distances(change.forward(rows)) == pytest.approx(cdist(rows, rows), abs=1e-12)
    slopes = [(change.forward(rows + step) - change.forward(rows - step)) / 2e-6 for step in 1e-6 * np.eye(3)]
    assert change.log_jacobian(rows) == pytest.approx(np.linalg.slogdet(np.stack(slopes, 1))[1], abs=1e-7)


def test_the_divergence_from_a_normal_distribution_is_that_of_nested_quadrature():
    def under_p(x):
        return sum(
            quad(lambda y: np.exp(-abs(x - y) - y * y / 2), *ends)[0] for ends in ((-12, x), (x, 12))
        ) / np.sqrt(2 * np.pi)

    def ratio(x):
        return under_p(x) / (weights @ np.exp(-np.abs(x - atoms)))

    atoms, weights = np.array([-0.83, 0.41]), np.array([0.3, 0.7])
    mean = quad(lambda x: norm.pdf(x) * np.log(ratio(x)), -9, 9, points=atoms)[0]
    expected = 1 + mean - weights @ [*map(ratio, atoms)]
    assert convergence.divergence_from_normal(atoms, weights) == pytest.approx(expected, rel=1e-7)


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
    described = {"kernel": "laplace", "recipe": {}}
    samples = [Sample(described | {"name": name}, {"points": rows}) for name, rows in data.items()]
    limit_tables, map_tables = limits.run(40, samples), reparameterisation.run(8, 40, samples)
    assert with_verdict(limit_tables | map_tables) == set()
    assert set(limit_tables["limits"].query("source == 'config'").dataset) == {"twenty on a line", "$wide$"}
    limits_figure.draw(limit_tables["limits"], limit_tables["limits_tangent"]).draw_without_rendering()
    del map_tables["reparameterisation_entropy"]
    reparameterisation_figure.draw(**map_tables).draw_without_rendering()
