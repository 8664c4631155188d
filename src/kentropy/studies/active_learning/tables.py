"""Learning curves of a tagger whose training documents are chosen in four ways."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from kentropy.committee.batches import diverse_batch
from kentropy.committee.conll import read_labelled
from kentropy.committee.corpus import Corpus, Document
from kentropy.committee.entities import entity_f1
from kentropy.committee.ranking import highest_first, mean_disagreement
from kentropy.committee.synthetic import generate_corpus
from kentropy.committee.trees import Committee
from kentropy.runtime.arrays import Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import parallel_map
from kentropy.studies.intervals import mean_and_interval

STRATEGIES = ("jsd", "vote-entropy", "diverse-batch", "random")
_TOKEN_GRID_POINTS = 9


def run(
    *,
    corpus: Sequence[str],
    label_column: int | None,
    generated_documents: int,
    seeds: Sequence[int],
    **schedule: int,
) -> dict[str, pd.DataFrame]:
    """The study on the CoNLL files in `corpus`, or on generated documents if there are none."""
    documents = (
        read_labelled(corpus, None, label_column)[0] if corpus else generate_corpus(generated_documents)
    )
    runs = parallel_map(lambda seed: learning_curves(documents, seed=seed, **schedule), seeds)
    curves = pd.concat(runs, ignore_index=True)
    return {
        "active_learning_runs": curves,
        "active_learning_curves": mean_curves(curves),
        "active_learning_corpus": pd.DataFrame([{"generated": not corpus, "documents": len(documents)}]),
        "active_learning": overall_gains(curves),
    }


def learning_curves(
    documents: Sequence[Document], *, seed: int, start: int, batch: int, rounds: int, test: int, members: int
) -> pd.DataFrame:
    """Entity F1 after each round. All strategies share the seed's test set and first `start` documents."""
    needed = test + start + batch * rounds
    if len(documents) < needed:
        raise InputError(
            f"the corpus has {len(documents)} documents, but test + start + batch × rounds is "
            f"{test} + {start} + {batch} × {rounds} = {needed}"
        )
    corpus = Corpus(documents)
    held_out, first, pool = np.split(
        np.random.default_rng(seed).permutation(len(documents)), [test, test + start]
    )
    truth = corpus.labels(held_out)
    sentence_starts = np.flatnonzero(corpus.starts_sentence[corpus.positions(held_out)]).tolist()

    def train(labelled: Indices) -> tuple[Committee, float]:
        # Sorted, so that a set of documents gives one committee, whichever strategy reached it.
        committee = Committee(corpus, np.sort(labelled), members, seed)
        return committee, entity_f1(truth, committee.tag(held_out), sentence_starts)

    opening = train(first)
    rows = []
    for strategy in STRATEGIES:
        (committee, f1), labelled, remaining = opening, first, pool
        for finished in range(rounds + 1):
            if finished:
                chosen = _choose(strategy, committee, remaining, batch, seed)
                labelled, remaining = np.append(labelled, remaining[chosen]), np.delete(remaining, chosen)
                committee, f1 = train(labelled)
            rows.append((strategy, seed, finished, len(labelled), corpus.lengths[labelled].sum(), f1))
    return pd.DataFrame(rows, columns=["strategy", "seed", "round", "documents", "tokens", "f1"])


def _choose(strategy: str, committee: Committee, pool: Indices, batch: int, seed: int) -> Indices:
    if strategy == "random":
        # The pool is already shuffled.
        return np.arange(batch)
    if strategy == "diverse-batch":
        texts = [committee.corpus.documents[position].text for position in pool]
        return diverse_batch(texts, mean_disagreement(committee, pool, "jsd"), batch, seed=seed)
    return highest_first(mean_disagreement(committee, pool, strategy))[:batch]


def mean_curves(curves: pd.DataFrame) -> pd.DataFrame:
    """F1, and its gain over random choice on the same seed, against documents and against tokens labelled."""
    return _with_intervals(_on_common_costs(curves), ["cost", "strategy", "labelled"])


def overall_gains(curves: pd.DataFrame) -> pd.DataFrame:
    """The same two quantities, averaged along each curve after its shared first point."""
    points = _on_common_costs(curves)
    later = points[points.labelled > points.groupby("cost").labelled.transform("min")]
    by_seed = later.groupby(["cost", "strategy", "seed"], sort=False)[["f1", "gain"]].mean().reset_index()
    return _with_intervals(by_seed, ["cost", "strategy"])


def _on_common_costs(curves: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([points for cost in ("documents", "tokens") for points in _interpolate(curves, cost)])


def _interpolate(curves: pd.DataFrame, cost: str) -> Iterator[pd.DataFrame]:
    """Every run's F1 at the same costs. Runs differ in tokens, so only the range that all cover is used."""
    runs = curves.sort_values("round", kind="stable").groupby(["strategy", "seed"], sort=False)
    lowest, highest = runs[cost].min().max(), runs[cost].max().min()
    if highest <= lowest:
        return
    count = curves["round"].nunique() if cost == "documents" else _TOKEN_GRID_POINTS
    grid = np.unique(np.linspace(lowest, highest, count).round().astype(int))
    f1 = {key: np.interp(grid, run[cost], run.f1) for key, run in runs}
    for (strategy, seed), own in f1.items():
        gain = own - f1["random", seed]
        yield pd.DataFrame(
            {"cost": cost, "strategy": strategy, "seed": seed, "labelled": grid, "f1": own, "gain": gain}
        )


def _with_intervals(points: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    groups = points.groupby(keys, sort=False)
    means = [mean_and_interval(groups[name], name, f"{name}_") for name in ("f1", "gain")]
    return pd.concat([groups.size().rename("seeds"), *means], axis=1).reset_index()
