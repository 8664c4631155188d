"""Inputs that several suites share."""

import numpy as np
from scipy.spatial.distance import pdist

# (M, d, N)
CASES = {"small": (4096, 2, 64), "medium": (16384, 10, 128), "large": (65536, 10, 256)}


def clusters(rows: int, dimensions: int, seed: int = 0) -> np.ndarray:
    """Eight Gaussian clusters with masses in the ratio 0.6."""
    random = np.random.default_rng(seed)
    centres, spreads = 4 * random.normal(size=(8, dimensions)), random.uniform(0.5, 1.5, 8)
    masses = 0.6 ** np.arange(8)
    members = random.choice(8, rows, p=masses / masses.sum())
    return centres[members] + spreads[members, None] * random.normal(size=(rows, dimensions))


def half_median(points: np.ndarray) -> float:
    return float(np.median(pdist(points[:4096]))) / 2


def selection_inputs() -> dict[str, tuple[np.ndarray, int]]:
    """The three clustered cases, and awkward data from a seed that no setting was chosen on."""
    return {
        name: (clusters(rows, dimensions), n) for name, (rows, dimensions, n) in CASES.items()
    } | other_inputs(1)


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
