"""Embeddings, texts, sparse rows, molecules, graphs, matrices and the user's own function, with quality."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from scipy.spatial.distance import cdist

import kentropy as ke
from benchmarks.harness import Row, peak_mb, timed
from benchmarks.inputs import clusters, embeddings, graphs, jaccard, nci_smiles, texts
from benchmarks.peers import objects as peer
from benchmarks.peers.coresets import medoids_of
from benchmarks.peers.spread import farthest_directions

N = 100


class Kind(NamedTuple):
    """`make(M)` gives objects, and `convert` is a library's route to unit rows or else to distances."""

    name: str
    kernel: Any
    sizes: tuple[int, int]
    make: Callable[[int], Any]
    library: str
    convert: Callable[[Any], Any]


def _distances(rows: int) -> Any:
    return cdist(points := clusters(rows, 10), points)


VECTORS = [
    Kind("embeddings", "cosine", (2000, 30_000), embeddings, "NumPy", peer.unit_rows),
    Kind("texts", "tfidf", (2000, 30_000), texts, "scikit-learn's TF-IDF", peer.tfidf),
    Kind("sparse rows", "laplace", (2000, 30_000), lambda m: peer.tfidf(texts(m)), "SciPy", lambda X: X),
    Kind("graphs", "wl", (500, 4000), graphs, "NetworkX's hashes", peer.subtree_vectors),
]
MATRICES = [
    Kind("distance matrix", "distances", (500, 4000), _distances, "the matrix", lambda X: X),
    Kind("own function", jaccard, (150, 500), texts, "the matrix", partial(peer.all_pairs, distance=jaccard)),
]


def run() -> Iterator[Row]:
    yield from _molecule_rows()
    for kind in VECTORS + MATRICES:
        for rows in kind.sizes:
            objects = kind.make(rows)
            if kind in VECTORS:
                yield _diverse_row(kind, objects, rows)
            if rows <= 4000:
                yield from _coreset_rows(kind, objects, rows)


def _diverse_row(kind: Kind, objects: Any, rows: int) -> Row:
    work = partial(ke.diverse, objects, N, kernel=kind.kernel, method="fast")
    ours, theirs = timed(work, 9, 1.0), timed(lambda: farthest_directions(kind.convert(objects), N), 9, 1.0)
    rival = ke.Selection.of(objects, theirs.result, kernel=ours.result.kernel)
    pairs, share = (ours.result.closest_pair, rival.closest_pair), ours.result.redundancy / rival.redundancy
    return Row(
        f"{kind.name}: diverse, fast", "Python", f"M = {rows:,}, N = {N}", ours.seconds, peak_mb(work),
        baseline=f"{kind.library}, farthest points", baseline_seconds=theirs.seconds, target=2,
        quality=f"closest pair {pairs[0]:.4f} against {pairs[1]:.4f}; {share:.2g} of its redundancy",
        quality_met=pairs[0] >= pairs[1] - 1e-9 and share <= 1,
    )  # fmt: skip


def _coreset_rows(kind: Kind, objects: Any, rows: int) -> Iterator[Row]:
    def medoids() -> Any:
        converted = kind.convert(objects)
        return medoids_of(peer.chords(converted) if kind in VECTORS else converted, N)

    theirs = timed(medoids, 9, 1.0)
    bar = ke.Selection.of(objects, *theirs.result, kernel=kind.kernel).divergence
    for method in "search", "fast":
        work = partial(ke.coreset, objects, N, kernel=kind.kernel, method=method)
        ours, seconds = timed(work, 9, 1.0)
        yield Row(
            f"{kind.name}: coreset, {method}", "Python", f"M = {rows:,}, N = {N}", seconds, peak_mb(work),
            baseline=f"{kind.library}, FasterPAM", baseline_seconds=theirs.seconds, target=2,
            quality=f"D_K {ours.divergence:.4f} against {bar:.4f}", quality_met=ours.divergence <= bar,
        )  # fmt: skip


def _molecule_rows() -> Iterator[Row]:
    """RDKit's picker on RDKit's bit vectors. Its first pick is random, so it gets its best of five seeds."""
    smiles, kernel = nci_smiles(), ke.Tanimoto(packed=True)
    packed, vectors = kernel.fingerprints(smiles)[0], peer.bit_vectors(smiles)
    cases = [("packed bits", packed, lambda: vectors, n) for n in (20, 100, 1000)]
    cases += [("RDKit bit vectors", vectors, lambda: vectors, N)]
    cases += [("SMILES", smiles, partial(peer.bit_vectors, smiles), N)]
    for source, objects, prepare, n in cases:
        work = partial(ke.diverse, objects, n, kernel=kernel, method="fast")
        ours, theirs = timed(work, 9, 0.7), timed(lambda get=prepare, n=n: peer.max_min(get(), n), 9, 0.7)
        picks = (peer.max_min(vectors, n, seed) for seed in range(5))
        best = max(ke.Selection.of(packed, rows, kernel=kernel).closest_pair for rows in picks)
        yield Row(
            "molecules: diverse, fast", "Python", f"NCI from {source}, M = {len(smiles):,}, N = {n:,}",
            ours.seconds, peak_mb(work), None, "RDKit MaxMinPicker", theirs.seconds, target=2,
            quality=f"highest similarity {1 - ours.result.closest_pair**2:.4f} against {1 - best**2:.4f}",
            quality_met=ours.result.closest_pair >= best,
        )  # fmt: skip
