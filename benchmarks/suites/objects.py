"""Embeddings, texts, sparse rows, molecules, graphs, matrices and the user's own function."""

import inspect
import json
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from rdkit import Chem, RDConfig, rdBase
from rdkit.Chem import rdFingerprintGenerator
from rdkit.SimDivFilters.rdSimDivPickers import MaxMinPicker
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

import kentropy as ke
from benchmarks.harness import Row, command, peak_mb, timed
from benchmarks.inputs import clusters

N = 100
NCI = Path(RDConfig.RDDataDir, "NCI", "first_5K.smi")


def jaccard(one: str, other: str) -> float:
    first, second = set(one.split()), set(other.split())
    return (len(first ^ second) / len(first | second)) ** 0.5


def embeddings(rows: int) -> np.ndarray:
    random = np.random.default_rng(0)
    topics = random.normal(size=(40, 384))[random.integers(40, size=rows)]
    return (topics + 1.5 * random.normal(size=(rows, 384))).astype(np.float32)


def texts(rows: int) -> list[str]:
    """Forty words each, by Zipf's law: the commonest are shared, and the rest depend on one of 20 topics."""
    random = np.random.default_rng(0)
    ranks = random.zipf(1.2, (rows, 40)) % 20_000
    words = np.where(ranks < 8, ranks, ranks + 1000 * random.integers(20, size=(rows, 1)))
    return [" ".join(f"w{word}" for word in text) for text in words.tolist()]


def graphs(rows: int) -> list[nx.Graph]:
    return [nx.gnm_random_graph(12 + seed % 15, 14 + seed % 19, seed) for seed in range(rows)]


def tfidf(documents: list[str]) -> Any:
    return TfidfVectorizer(sublinear_tf=True).fit_transform(documents)


def subtree_vectors(collection: list[nx.Graph]) -> Any:
    warnings.filterwarnings("ignore", "The hashes produced")
    hashes = (nx.weisfeiler_lehman_subgraph_hashes(graph, iterations=3).values() for graph in collection)
    return normalize(DictVectorizer().fit_transform(Counter(chain(*nodes)) for nodes in hashes))


@dataclass
class Kind:
    """`make(M)` gives objects, `unit_rows` is a library's route to vectors, and `save` writes a file."""

    name: str
    kernel: str
    suffix: str
    sizes: tuple[int, int]
    make: Callable[[int], Any]
    save: Callable[[Path, Any], Any]
    library: str = ""
    unit_rows: Callable[[Any], Any] | None = None


def _save_lines(path: Path, lines: list[str]) -> None:
    path.write_text("\n".join(lines))


def _save_graphs(path: Path, collection: list[nx.Graph]) -> None:
    _save_lines(
        path, [json.dumps({"nodes": list(graph), "edges": list(graph.edges)}) for graph in collection]
    )


def _distances(rows: int) -> np.ndarray:
    return cdist(points := clusters(rows, 10), points)


KINDS = [
    Kind("embeddings", "cosine", ".npy", (2000, 30_000), embeddings, np.save, "NumPy", normalize),
    Kind("texts", "tfidf", ".txt", (2000, 30_000), texts, _save_lines, "scikit-learn's TF-IDF", tfidf),
    Kind("sparse rows", "laplace", ".npz", (2000, 30_000), lambda rows: tfidf(texts(rows)), sparse.save_npz,
         "SciPy", lambda matrix: matrix),
    Kind("graphs", "wl", ".jsonl", (500, 4000), graphs, _save_graphs, "NetworkX's hashes", subtree_vectors),
    Kind("distance matrix", "distances", ".npy", (500, 4000), _distances, np.save),
    Kind("own function", "mine.py:jaccard", ".txt", (150, 500), texts, _save_lines),
]  # fmt: skip


def run() -> Iterator[Row]:
    yield from _molecule_rows()
    with tempfile.TemporaryDirectory() as scratch:
        folder, datasets = Path(scratch), [{"name": "molecules", "file": str(NCI)}]
        (folder / "mine.py").write_text(inspect.getsource(jaccard))
        yield _command_row("molecules", "NCI, M = 4,991", NCI, "tanimoto")
        for kind in KINDS:
            kernel = str(folder / kind.kernel) if ".py" in kind.kernel else kind.kernel
            for rows in kind.sizes:
                objects, path = kind.make(rows), folder / f"{kind.name.replace(' ', '_')}_{rows}{kind.suffix}"
                kind.save(path, objects)
                if kind.unit_rows:
                    yield _diverse_row(kind, objects, rows)
                if rows <= 4000:
                    for method in "search", "fast":
                        yield _coreset_row(kind, kernel, objects, rows, method)
                if rows == kind.sizes[0]:
                    yield _exact_row(kind.name, kernel, kind.make(40))
                    datasets.append({"name": path.stem, "file": str(path), "kernel": kernel})
            yield _command_row(kind.name, f"M = {rows:,}", path, kernel)
        yield _pipeline_row(folder, datasets)
    yield _selector_row()


def _farthest_points(unit_rows: Any) -> np.ndarray:
    picks, closest = [0], np.full(unit_rows.shape[0], -np.inf)
    for _ in range(N - 1):
        latest = unit_rows[picks[-1]]
        latest = latest.toarray().ravel() if sparse.issparse(latest) else latest
        picks.append(int(np.maximum(closest, unit_rows @ latest, out=closest).argmin()))
    return np.array(picks)


def _diverse_row(kind: Kind, objects: Any, rows: int) -> Row:
    work = partial(ke.diverse, objects, N, kernel=kind.kernel, method="fast")
    ours = timed(work, 3, 0.5, warm=rows == kind.sizes[0])
    theirs = timed(lambda: _farthest_points(kind.unit_rows(objects)), 3, 0.5, warm=False)
    rival = ke.Selection.of(objects, theirs.result, kernel=ours.result.kernel)
    pairs, share = (ours.result.closest_pair, rival.closest_pair), ours.result.redundancy / rival.redundancy
    return Row(
        f"{kind.name}: diverse, fast", "Python", f"M = {rows:,}, N = {N}", ours.seconds, peak_mb(work),
        baseline=f"{kind.library}, farthest points", baseline_seconds=theirs.seconds, target=2,
        quality=f"closest pair {pairs[0]:.4f} against {pairs[1]:.4f}; {share:.2g} of its redundancy",
        quality_met=pairs[0] >= pairs[1] - 1e-9 and share <= 1,
    )  # fmt: skip


def _medoids(kind: Kind, objects: Any) -> tuple[np.ndarray, np.ndarray]:
    from kmedoids import fasterpam

    if kind.unit_rows:
        vectors = kind.unit_rows(objects)
        cosines = vectors @ vectors.T
        matrix = np.sqrt(np.maximum(2 - 2 * (cosines.toarray() if sparse.issparse(cosines) else cosines), 0))
    elif kind.kernel == "distances":
        matrix = objects
    else:
        matrix = np.zeros((len(objects), len(objects)))
        for row, one in enumerate(objects):
            matrix[row, :row] = matrix[:row, row] = [jaccard(one, other) for other in objects[:row]]
    found = fasterpam(matrix, N, random_state=0)
    return found.medoids.astype(int), np.bincount(found.labels.astype(int), minlength=N)


def _coreset_row(kind: Kind, kernel: str, objects: Any, rows: int, method: str) -> Row:
    work = partial(ke.coreset, objects, N, kernel=kernel, method=method)
    ours = timed(work, 3, 0.5, warm=rows == kind.sizes[0])
    theirs = timed(partial(_medoids, kind, objects), 3, 0.5, warm=rows == kind.sizes[0])
    scores = ours.result.divergence, ke.Selection.of(objects, *theirs.result, kernel=kernel).divergence
    return Row(
        f"{kind.name}: coreset, {method}", "Python", f"M = {rows:,}, N = {N}", ours.seconds,
        baseline=f"{kind.library or 'the matrix'}, FasterPAM", baseline_seconds=theirs.seconds, target=2,
        quality=f"D_K {scores[0]:.4f} against {scores[1]:.4f}", quality_met=scores[0] <= scores[1],
    )  # fmt: skip


def _exact_row(name: str, kernel: Any, objects: Any) -> Row:
    jobs = (ke.diverse, ke.coreset)
    both = timed(lambda: [job(objects, 3, kernel=kernel, method="exact") for job in jobs], 3, 0.3)
    proved = all(selection.exhaustive for selection in both.result)
    return Row(
        f"{name}: both jobs, exact", "Python", "M = 40, N = 3", both.seconds,
        quality="exhaustive" if proved else "not exhaustive", quality_met=proved,
    )  # fmt: skip


def _molecule_rows() -> Iterator[Row]:
    """RDKit's picker on RDKit's bit vectors. Its first pick is random, so it gets its best of five seeds."""
    morgan, kernel = rdFingerprintGenerator.GetMorganGenerator(2, fpSize=2048), ke.Tanimoto(packed=True)
    smiles = [line.split()[0] for line in NCI.read_text().splitlines()]
    packed, parsed = kernel.fingerprints(smiles)
    smiles = [text for text, fine in zip(smiles, parsed, strict=True) if fine]

    def bit_vectors() -> Any:
        with rdBase.BlockLogs():
            return morgan.GetFingerprints(list(map(Chem.MolFromSmiles, smiles)), numThreads=0)

    def pick(vectors: Any, n: int, seed: int = 0) -> list[int]:
        return list(MaxMinPicker().LazyBitVectorPick(vectors, len(vectors), n, seed=seed))

    vectors = bit_vectors()
    cases = [("packed bits", packed, lambda: vectors, n) for n in (20, 100, 1000)]
    cases += [("RDKit bit vectors", vectors, lambda: vectors, N), ("SMILES", smiles, bit_vectors, N)]
    for source, objects, prepare, n in cases:
        ours = timed(partial(ke.diverse, objects, n, kernel=kernel, method="fast"), 9, 0.7)
        theirs = timed(lambda prepare=prepare, n=n: pick(prepare(), n), 9, 0.7, warm=False)
        best = max(
            ke.Selection.of(packed, pick(vectors, n, seed), kernel=kernel).closest_pair for seed in range(5)
        )
        yield Row(
            "molecules: diverse, fast", "Python", f"NCI from {source}, M = {len(smiles):,}, N = {n:,}",
            ours.seconds, baseline="RDKit MaxMinPicker", baseline_seconds=theirs.seconds, target=2,
            quality=f"highest similarity {1 - ours.result.closest_pair**2:.4f} against {1 - best**2:.4f}",
            quality_met=ours.result.closest_pair >= best,
        )  # fmt: skip
    yield _exact_row("molecules", kernel, packed[:40])


def _command_row(name: str, case: str, path: Path, kernel: str) -> Row:
    done = command(["coreset", path, "-n", str(N), "--kernel", kernel])
    return Row(f"{name}: coreset", "command", f"{case}, N = {N}", done.seconds, done.peak_mb)


def _pipeline_row(folder: Path, datasets: list[dict[str, str]]) -> Row:
    grid = {"methods": ["diverse", "coreset"], "scales": [1], "sizes": [20], "seeds": [0]}
    (folder / "config.yaml").write_text(json.dumps({"datasets": datasets, "grid": grid}))
    done = command(["run", "sweep"], folder=folder)
    case = f"{len(datasets)} files, one of each kind, N = 20"
    return Row("other objects: both jobs", "pipeline", case, done.seconds, done.peak_mb)


def _selector_row() -> Row:
    points = clusters(4096, 10)
    direct, fitted = (
        timed(lambda: ke.coreset(points, N), 3),
        timed(lambda: ke.CoresetSelector(N).fit(points), 3),
    )
    return Row(
        "scikit-learn selector", "Python", f"M = 4,096, N = {N}", fitted.seconds,
        baseline="kentropy.coreset", baseline_seconds=direct.seconds,
    )  # fmt: skip
