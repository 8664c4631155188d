"""Real data that comes with installed packages."""

import numpy as np

from kentropy.datasets.generators import Draw

_PHOTOGRAPHS = ("china", "flower")


def load_bundled(name: str) -> Draw:
    """Pixels keep their common unit. Tables of mixed units are standardised."""
    from sklearn import datasets

    if name in _PHOTOGRAPHS:
        return datasets.load_sample_image(f"{name}.jpg").reshape(-1, 3) / 255, None
    points, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
    if name != "digits":
        points = (points - points.mean(axis=0)) / points.std(axis=0)
    return np.ascontiguousarray(points), None if name == "diabetes" else labels
