import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kentropy as ke
from kentropy.committee.synthetic import generate_corpus
from kentropy.studies.active_learning import tables as active_learning
from kentropy.studies.active_learning.figure import draw
from kentropy.studies.claims.verdicts import judge
from kentropy.studies.disagreement import tables as disagreement
from kentropy.studies.disagreement.claims import claims

SCHEDULE = {"test": 8, "start": 3, "batch": 4, "rounds": 1, "members": 2}


def test_strategies_start_together_and_then_differ():
    tables = active_learning.run(
        corpus=[], label_column=None, generated_documents=30, seeds=[0, 1], **SCHEDULE
    )
    runs = tables["active_learning_runs"]
    assert len(runs) == 4 * 2 * 2
    assert (runs.documents == 3 + 4 * runs["round"]).all()
    distinct = runs.groupby(["round", "seed"]).f1.nunique()
    assert (distinct[0] == 1).all() and (distinct[1] > 1).all()
    assert [
        len(axes.lines)
        for axes in draw(tables["active_learning_curves"], tables["active_learning_corpus"]).axes
    ] == [4] * 4


def test_a_corpus_that_is_too_small_is_refused():
    with pytest.raises(ValueError, match=r"has 12 documents, .* = 15"):
        active_learning.learning_curves(generate_corpus(12), seed=0, **SCHEDULE)


def test_gains_are_paired_by_seed_and_interpolated_in_tokens():
    ends = {"jsd": [0.5, 0.7, 0.65], "random": [0.4, 0.5, 0.6]}
    rows = [
        (
            strategy,
            seed,
            step,
            1 + step,
            100 + step * (200 if strategy == "jsd" else 100),
            f1 if step else 0.2,
        )
        for strategy, own in ends.items()
        for seed, f1 in enumerate(own)
        for step in (0, 1)
    ]
    curves = active_learning.mean_curves(
        pd.DataFrame(rows, columns=["strategy", "seed", "round", "documents", "tokens", "f1"])
    ).set_index(["cost", "strategy", "labelled"])
    last = curves.loc["documents", "jsd", 2]
    assert (last.gain_low, last.gain_high) == pytest.approx(
        stats.ttest_rel(*ends.values()).confidence_interval()
    )
    assert curves.loc["tokens", "jsd", 200].f1 == pytest.approx((0.2 + np.mean(ends["jsd"])) / 2)


def failing_claims():
    table = judge(claims(), {"disagreement": disagreement.run()})
    return set(table.claim[table.verdict == "fails"])


def test_the_claims_hold_but_for_the_wrong_shortcut():
    table = judge(claims(), {"disagreement": disagreement.run()})
    (other,) = table[table.verdict != "holds"].itertuples()
    assert other.verdict == "differs" and other.claim.startswith("As a known shortcut has it")


def test_claims_fail_when_labels_lose_their_places(monkeypatch):
    def misaligned(P, weights=None, labels=None):
        return ke.jensen_shannon(np.sort(P, axis=-1), weights)

    monkeypatch.setattr(disagreement, "jensen_shannon", misaligned)
    failing = failing_claims()
    assert "JSD of (0.5, 0.5, 0) and (0, 0.5, 0.5)" in failing
    assert "JSD is exactly 0 when the members agree" not in failing
