"""A file gives the distances that the same objects give in Python."""

import gzip
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from scipy import io, sparse
from scipy.spatial.distance import cdist

import kentropy as ke
from kentropy.api.inputs import resolve
from kentropy.tables.objects import load
from kentropy.tables.options import Options

VECTORS = np.array([[1.5, 0, 2, 1], [0, 3.5, 1, 1], [0, 0, -1, 1], [2.5, 2, 0, 1], [4, 1, 0.5, 1]])
TEXTS = ["red fox, brown dog", "a lazy dog", "the red sky at night", "night owl", "one brown owl"]
SMILES = ["CCO", "c1ccccc1", "CC(=O)O", "CCN", "C#N"]
NAMES = ["ant", "bee", "cat", "dog", "eel"]
GRAPHS = [nx.path_graph(4), nx.star_graph(3), nx.cycle_graph(4), nx.wheel_graph(5), nx.empty_graph(2)]
# Its first row, 0 1 2 3 4, looks like a header.
LINE = np.abs(np.subtract.outer(np.arange(5.0), np.arange(5.0)))
BITS = np.random.default_rng(0).integers(2, size=(5, 16))
NODE_LINK = [nx.node_link_data(graph, edges="edges") for graph in GRAPHS]


def text(lines, encoding="utf-8", end="\n"):
    return lambda path: path.write_bytes(end.join([*lines, ""]).encode(encoding))


def csv(frame, **settings):
    return lambda path: pd.DataFrame(frame).to_csv(path, **({"index": False} | settings))


def sdf(path):
    with Chem.SDWriter(str(path)) as writer:
        for smiles in SMILES:
            writer.write(Chem.MolFromSmiles(smiles))


def distances(objects, kernel):
    objects, kernel = resolve(objects, kernel)
    space = kernel.space(objects)
    return space.distances(space)


EMBEDDINGS = {
    "array.npy": lambda path: np.save(path, VECTORS),
    "columns.csv": csv({"id": range(5), "kind": list("aabbb"), **dict(zip("pqrs", VECTORS.T, strict=True))}),
    "lists.jsonl": text(json.dumps({"year": 2000 + row[0], "vector": row}) for row in VECTORS.tolist()),
    "lists.csv": csv({"name": NAMES, "embedding": VECTORS.tolist()}),
    "printed.csv": csv({"name": NAMES, "embedding": list(VECTORS)}),
    "rows.npz": lambda path: sparse.save_npz(path, sparse.csr_array(VECTORS)),
    "rows.mtx": lambda path: io.mmwrite(path, sparse.coo_array(VECTORS)),
}
TEXT_FILES = {
    "lines.txt": text(TEXTS),
    "windows.txt": text(["", *TEXTS[:2], " ", *TEXTS[2:]], "utf-8-sig", "\r\n"),
    "lines.txt.gz": lambda path: path.write_bytes(gzip.compress("\n".join(TEXTS).encode())),
    "table.csv": csv({"name": NAMES, "body": TEXTS, "stars": range(5)}),
}
MOLECULES = {
    "bare.smi": text(SMILES),
    "named.smi": text(["# by hand", "SMILES\tName", *map("\t".join, zip(SMILES, NAMES, strict=True))]),
    "commas.smi": text(["smiles,name", *map(",".join, zip(SMILES, NAMES, strict=True))]),
    "second.smi": csv({"name": NAMES, "smiles": SMILES}),
    "table.csv": csv({"name": NAMES, "canonical_smiles": SMILES}),
    "unnamed.csv": csv({"name": NAMES, "structure": SMILES}),
    "headless.csv": text(SMILES),
    "records.sdf": sdf,
}
GRAPH_FILES = {
    "graphs.g6": lambda path: path.write_bytes(b"".join(map(nx.to_graph6_bytes, GRAPHS))),
    "graphs.s6": lambda path: path.write_bytes(b"".join(map(nx.to_sparse6_bytes, GRAPHS))),
    "links.jsonl": text(map(json.dumps, NODE_LINK)),
    "pairs.jsonl": text(json.dumps({"nodes": list(graph), "edges": list(graph.edges)}) for graph in GRAPHS),
    "cells.csv": csv({"graph": map(json.dumps, NODE_LINK)}),
}
MATRICES = {
    "array.npy": lambda path: np.save(path, LINE),
    "bare.csv": csv(LINE.astype(int), header=False),
    "header.csv": csv(pd.DataFrame(LINE, columns=NAMES)),
    "numbered.csv": csv(LINE, index=True),
    "labels.csv": csv(pd.DataFrame(LINE, NAMES), index=True, header=False),
    "both.csv": csv(pd.DataFrame(LINE, NAMES, NAMES), index=True, sep=";", decimal=","),
    "shuffled.csv": csv(pd.DataFrame(LINE, NAMES, NAMES)[NAMES[::-1]].assign(note="x"), index=True),
    "both.xlsx": lambda path: pd.DataFrame(LINE, NAMES, NAMES).to_excel(path),
}
FINGERPRINTS = {
    "bits.npy": lambda path: np.save(path, BITS),
    "bits.csv": csv(pd.DataFrame(BITS, NAMES).add_prefix("bit"), index=True),
}
KINDS = [
    (EMBEDDINGS, "cosine", VECTORS),
    (TEXT_FILES, "tfidf", TEXTS),
    (MOLECULES, "tanimoto", SMILES),
    (FINGERPRINTS, "tanimoto", BITS),
    (GRAPH_FILES, "wl", GRAPHS),
    (MATRICES, "distances", LINE),
]


@pytest.mark.parametrize(
    ("name", "write", "kernel", "objects"),
    [
        pytest.param(name, write, kernel, objects, id=f"{kernel}-{name}")
        for files, kernel, objects in KINDS
        for name, write in files.items()
    ],
)
def test_a_file_gives_its_objects(tmp_path, name, write, kernel, objects):
    write(tmp_path / name)
    dataset, expected = load(tmp_path / name, kernel, scale=0.5), distances(objects, kernel)
    np.testing.assert_allclose(distances(dataset.objects, dataset.kernel), expected, atol=1e-14)
    np.testing.assert_allclose(distances(dataset.take([3, 1]), dataset.kernel)[0, 1], expected[3, 1])
    assert (len(dataset.table), dataset.rows.tolist(), dataset.kernel.scale) == (5, [0, 1, 2, 3, 4], 0.5)
    assert dataset.coordinates().shape == (5, 2)


def test_unparsable_molecules_are_named_and_the_rest_keep_their_rows(tmp_path):
    text(["CCO a", "", "C1CC b", "CCN c", "CO d"])(tmp_path / "some.smi")
    dataset = load(tmp_path / "some.smi")
    assert dataset.rows.tolist() == [0, 2, 3]
    assert dataset.table.rows(dataset.rows[1:2]) == [["CCN", "c"]]
    assert "line 3 (C1CC)" in dataset.description[-1]


def test_a_matrix_keeps_its_labels_and_may_be_infinite(tmp_path):
    text([",a,b,c", "a,0,1,inf", "b,1,0,Inf", "c,inf,inf,0"])(tmp_path / "parts.csv")
    dataset = load(tmp_path / "parts.csv", "distances", scale=1.0)
    assert dataset.table.rows([0, 2]) == [["a"], ["c"]]
    np.testing.assert_allclose(dataset.kernel(dataset.objects)[0], [1, np.exp(-1), 0])


def test_a_weight_column_is_not_part_of_the_matrix(tmp_path):
    csv(pd.DataFrame(np.exp(-LINE), NAMES, NAMES).assign(mass=1), index=True)(tmp_path / "K.csv")
    dataset = load(tmp_path / "K.csv", "precomputed", options=Options(ignore=("mass",)))
    np.testing.assert_allclose(dataset.kernel(dataset.objects), np.exp(-LINE))
    assert "mass" in dataset.table.names


def test_a_function_gets_cells_records_or_rows(tmp_path):
    source = tmp_path / "mine.py"
    source.write_text(
        "import math\ndef cell(a, b): return math.fabs(len(a) - len(b))\n"
        "def record(a, b): return 0.5 ** (abs(a['x'] - b['x']) + (a['body'] != b['body']))\n"
        "def row(a, b): return abs(a - b).max()\n"
    )
    csv({"body": TEXTS, "x": range(5)})(tmp_path / "table.csv")
    np.save(tmp_path / "array.npy", VECTORS)
    lengths = np.array([[len(body)] for body in TEXTS])
    for name, function, columns, expected in [
        ("table.csv", "cell", "body", cdist(lengths, lengths)),
        ("table.csv", "record", None, np.log(2) * (LINE + 1 - np.eye(5))),
        ("array.npy", "row", None, cdist(VECTORS, VECTORS, "chebyshev")),
    ]:
        dataset = load(tmp_path / name, f"{source}:{function}", columns)
        assert isinstance(dataset.kernel, ke.Custom)
        np.testing.assert_allclose(distances(dataset.objects, dataset.kernel), expected)


@pytest.mark.parametrize(
    ("name", "lines", "kernel", "message"),
    [
        ("a.smi", ["alpha", "beta", "CC"], None, r"not SMILES.*line 1 \(alpha\)"),
        ("a.smi", [], None, "no data rows"),
        ("a.smi", ["CC"], "cosine", "needs the kernel tanimoto"),
        ("a.g6", ["Ch", "C h"], None, "line 2"),
        ("a.jsonl", ['{"edges": [[0, 1]]}', '{"edges": [[0]]}'], "wl", "row 1.*a source and a target"),
        ("a.s6", [":~~~~~~~~"], None, "more nodes than the limit"),
        ("a.csv", ["smiles", "CC", "CO", "CN"], None, "use the kernel tanimoto"),
        ("a.csv", ["vector", '"[1, 2]"', '"[3, 4]"', '"[5, 6]"'], None, "use the kernel cosine"),
        (
            "a.jsonl",
            ['{"edges": [[0, 1]]}', '{"edges": []}', '{"edges": [[1, 2]]}'],
            None,
            "use the kernel wl",
        ),
        ("a.npz", ["1,2"], None, "as a sparse matrix"),
        ("a.csv", ["0,1,2,3", "1,0,1,2"], "distances", "2 rows and 4 columns"),
        ("a.csv", ["0,1,2", "1,0,1", "2,5,0"], "distances", "symmetric"),
        ("a.csv", ["a,b,c"], "distances", "a header but no data rows"),
        ("a.csv", ["id,stars", "1,5", "2,3"], "tfidf", "holds words"),
        ("a.csv", ["[1.5, 2, 3]", "[4, 5.5, 6]"], "cosine", "split across columns"),
        ("a.sdf", [], None, "no data rows"),
        ("a.csv", ["kind", "a", "b", "a"], "cosine", "no embeddings"),
        ("a.csv", ["x", "1", "2"], "absent.py:f", "absent.py does not exist"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, name, lines, kernel, message):
    text(lines)(tmp_path / name)
    with pytest.raises(ValueError, match=message):
        load(tmp_path / name, kernel)
