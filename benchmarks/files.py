"""A small and a large file of each kind, from generators or seeds that no setting was chosen on."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from benchmarks import inputs

SEED = 2027
# About half the median distance of `inputs.skewed`, for the peers and the scores that need a scale.
SCALE = 2.0


@dataclass(frozen=True)
class Source:
    """`save(path, M)` writes a file, and `load(path)` gives what a Python user would hold."""

    name: str
    suffix: str
    sizes: tuple[tuple[int, int], ...]  # (M, N)
    save: Callable[[Path, int], Any]
    load: Callable[[Path], Any] = np.load

    def path(self, folder: Path, rows: int) -> Path:
        return folder / f"{self.name.replace(' ', '_')}_{rows}{self.suffix}"

    def write(self, folder: Path, rows: int) -> Path:
        if not (path := self.path(folder, rows)).exists():
            self.save(path, rows)
        return path

    def at(self, *sizes: tuple[int, int]) -> Self:
        return replace(self, sizes=sizes)

    def large(self) -> Self:
        return self.at(self.sizes[-1])


def write_companions(folder: Path) -> None:
    """The files that commands name besides their input."""
    (folder / "mine.py").write_text(inspect.getsource(inputs.jaccard))
    (folder / "subset.csv").write_text("\n".join(map(str, range(100))))
    (folder / "kept.csv").write_text("0\n1")
    np.save(folder / "others.npy", inputs.skewed(1000))


def _array(name: str, make: Callable[[int], np.ndarray], *sizes: tuple[int, int]) -> Source:
    return Source(name, ".npy", sizes, lambda path, rows: np.save(path, make(rows)))


def _lines(name: str, suffix: str, make: Callable[[int], list[str]], *sizes: tuple[int, int]) -> Source:
    def save(path: Path, rows: int) -> None:
        path.write_text("\n".join(make(rows)))

    return Source(name, suffix, sizes, save, lambda path: path.read_text().splitlines())


def _distances(rows: int) -> np.ndarray:
    from scipy.spatial.distance import cdist

    return cdist(points := inputs.skewed(rows), points)


def _graph_lines(rows: int) -> list[str]:
    graphs = inputs.graphs(rows, 10 * SEED)
    return [json.dumps({"nodes": list(graph), "edges": list(graph.edges)}) for graph in graphs]


def _load_graphs(path: Path) -> list[Any]:
    from networkx import Graph

    graphs = []
    for record in map(json.loads, path.read_text().splitlines()):
        graphs.append(graph := Graph())
        graph.update(record["edges"], record["nodes"])
    return graphs


def _save_table(path: Path, rows: int) -> None:
    writer, options = {
        ".csv": ("to_csv", {"index": False}),
        ".jsonl": ("to_json", {"orient": "records", "lines": True}),
        ".parquet": ("to_parquet", {}),
        ".xlsx": ("to_excel", {"index": False}),
    }[path.suffix]
    getattr(inputs.frame(rows), writer)(path, **options)


def _save_blocks(path: Path, rows: int) -> None:
    inputs.frame(rows).iloc[:, :7].assign(block=np.arange(rows) // 24).to_csv(path, index=False)


def _save_corpus(path: Path, documents: int) -> None:
    """The pool, and beside it a tenth as many labelled documents."""
    from kentropy.committee.conll import format_documents
    from kentropy.committee.synthetic import generate_corpus

    corpus = generate_corpus(documents + documents // 10, SEED)
    path.write_text(format_documents(corpus[:documents]))
    path.with_suffix(".done").write_text(format_documents(corpus[documents:]))


POINTS = _array("skewed points", inputs.skewed, (4096, 64), (65_536, 256))
DISTANCES = _array("distances", _distances, (500, 20), (4000, 100))
EMBEDDINGS = _array("embeddings", lambda rows: inputs.embeddings(rows, SEED), (500, 20), (5000, 100))
PROBABILITIES = _array("tokens", lambda rows: inputs.probabilities(rows, 0.3, SEED), (2000, 0), (200_000, 0))
TEXTS = _lines("texts", ".txt", lambda rows: inputs.texts(rows, SEED), (500, 20), (5000, 100))
MOLECULES = _lines("NCI SMILES", ".smi", lambda rows: inputs.nci_smiles()[-rows:], (500, 20), (4991, 100))
GRAPHS = replace(_lines("graphs", ".jsonl", _graph_lines, (300, 20), (4000, 100)), load=_load_graphs)
BLOCKS = Source("rows in blocks", ".csv", ((8760, 12), (87_600, 120)), _save_blocks, Path)
CORPUS = Source("documents", ".conll", ((100, 10), (1000, 20)), _save_corpus, Path)
TABLES = {
    name: Source("table rows", suffix, ((1000, 10), (rows, 256)), _save_table, Path)
    for name, suffix, rows in [
        ("CSV", ".csv", 1_000_000),
        ("JSON Lines", ".jsonl", 200_000),
        ("Parquet", ".parquet", 1_000_000),
        ("Excel", ".xlsx", 30_000),
    ]
}
