"""Inputs that several suites share. Heavy imports wait, since peers that are timed whole load this too."""

from pathlib import Path
from typing import Any

import numpy as np

# (M, d, N)
CASES = {"small": (4096, 2, 64), "medium": (16384, 10, 128), "large": (65536, 10, 256)}


def clusters(rows: int, dimensions: int, seed: int = 0) -> np.ndarray:
    """Eight Gaussian clusters with masses in the ratio 0.6."""
    random = np.random.default_rng(seed)
    centres, spreads = 4 * random.normal(size=(8, dimensions)), random.uniform(0.5, 1.5, 8)
    masses = 0.6 ** np.arange(8)
    members = random.choice(8, rows, p=masses / masses.sum())
    return centres[members] + spreads[members, None] * random.normal(size=(rows, dimensions))


def skewed(rows: int, dimensions: int = 12) -> np.ndarray:
    """Correlated log-normal columns in three populations. No setting was chosen on this family."""
    random = np.random.default_rng(2027)
    mixing = random.normal(size=(3, dimensions, dimensions)) / np.sqrt(dimensions)
    shifts, members = random.normal(size=(3, dimensions)), random.choice(3, rows, p=[0.7, 0.25, 0.05])
    logs = np.einsum("gij,rj->gri", mixing, random.normal(size=(rows, dimensions)))[members, np.arange(rows)]
    return np.exp(0.5 * (logs + shifts[members]))


def frame(rows: int) -> Any:
    """An ID, eight numbers of which one has 5% blanks, and a category."""
    import pandas as pd

    random = np.random.default_rng(1)
    table = pd.DataFrame(skewed(rows, 8).round(4)).add_prefix("x")
    table["x7"] = table["x7"].mask(random.random(rows) < 0.05)
    return table.assign(
        kind=random.choice(["red", "green", "blue"], rows), name=[f"P{i}" for i in range(rows)]
    )


def embeddings(rows: int, seed: int = 0) -> np.ndarray:
    random = np.random.default_rng(seed)
    topics = random.normal(size=(40, 384))[random.integers(40, size=rows)]
    return (topics + 1.5 * random.normal(size=(rows, 384))).astype(np.float32)


def texts(rows: int, seed: int = 0, length: int = 40) -> list[str]:
    """Words by Zipf's law: the commonest are shared, and the rest depend on one of 20 topics."""
    random = np.random.default_rng(seed)
    ranks = random.zipf(1.2, (rows, length)) % 20_000
    words = np.where(ranks < 8, ranks, ranks + 1000 * random.integers(20, size=(rows, 1)))
    return [" ".join(f"w{word}" for word in text) for text in words.tolist()]


def jaccard(one: str, other: str) -> float:
    first, second = set(one.split()), set(other.split())
    return (len(first ^ second) / len(first | second)) ** 0.5


def graphs(rows: int, seed: int = 0) -> list[Any]:
    from networkx import gnm_random_graph

    return [gnm_random_graph(12 + row % 15, 14 + row % 19, row) for row in range(seed, seed + rows)]


def nci_smiles() -> list[str]:
    """The molecules of RDKit's NCI sample that it can parse."""
    from rdkit import Chem, RDConfig, rdBase

    lines = Path(RDConfig.RDDataDir, "NCI", "first_5K.smi").read_text().splitlines()
    with rdBase.BlockLogs():
        return [text for text in (line.split()[0] for line in lines) if Chem.MolFromSmiles(text)]


def probabilities(tokens: int, zero_share: float = 0.0, seed: int = 0) -> np.ndarray:
    """Of 10 members over 15 labels."""
    P = np.random.default_rng(seed).random((10, tokens, 15))
    P[..., 1:] *= P[..., 1:] >= zero_share
    return P / P.sum(axis=2, keepdims=True)


def half_median(points: np.ndarray) -> float:
    from scipy.spatial.distance import pdist

    return float(np.median(pdist(points[:4096]))) / 2


def selection_inputs() -> dict[str, tuple[np.ndarray, int]]:
    """The clustered cases, awkward data, and two families that no setting was chosen on."""
    from sklearn.datasets import make_swiss_roll

    clustered = {name: (clusters(rows, dimensions), n) for name, (rows, dimensions, n) in CASES.items()}
    roll = make_swiss_roll(4096, noise=0.3, random_state=2027)[0]
    return clustered | other_inputs(1) | {"Swiss roll": (roll, 64), "skewed": (skewed(16384), 128)}


def describe(name: str, points: np.ndarray, n: int) -> str:
    return f"{name}: {len(points):,} × {points.shape[1]}, N = {n}"


def other_inputs(seed: int) -> dict[str, tuple[np.ndarray, int]]:
    """Awkward and real data, each with its N. Compress++ needs M to be a power of 4 and N to be √M."""
    from sklearn.datasets import load_digits, load_sample_image

    random = np.random.default_rng(seed)
    photograph = load_sample_image("flower.jpg" if seed % 2 else "china.jpg").reshape(-1, 3)
    topics = random.normal(size=(40, 384))
    vectors = topics[random.integers(40, size=4096)] + 1.5 * random.normal(size=(4096, 384))
    return {
        "heavy tails": (random.normal(size=(4096, 5)) / np.sqrt(random.chisquare(2, (4096, 1)) / 2), 64),
        "duplicates": (clusters(600, 4, seed + 1)[random.zipf(1.3, 4096) % 600], 64),
        "pixels": (photograph[random.choice(len(photograph), 16384, replace=False)].astype(float), 128),
        "digits": (random.permutation(load_digits().data)[:1024], 32),
        "unit vectors": (vectors / np.linalg.norm(vectors, axis=1, keepdims=True), 64),
    }
