"""Generated data sets. Each draws `size` rows in `dimension` columns, and a label for each row or None."""

from collections.abc import Callable

import numpy as np

from kentropy.runtime.arrays import Floats, Indices

Draw = tuple[Floats, Indices | None]


def worked_example() -> Floats:
    """The essay's twenty observations, as reconstructed from its printed results."""
    hundredths = [*range(-150, -20, 10), *range(45, 95, 10), 165, 175]
    return np.array(hundredths) / 100


def gaussian(random: np.random.Generator, size: int, dimension: int) -> Draw:
    return random.standard_normal((size, dimension)), None


def uniform(random: np.random.Generator, size: int, dimension: int) -> Draw:
    return random.random((size, dimension)), None


def mixture(
    random: np.random.Generator, size: int, dimension: int, components: int = 4, population: int | None = None
) -> Draw:
    """Gaussian clusters of unequal spread, the k-th with a share in proportion to 1 / k.

    The clusters follow from the seed `population` if there is one, and else from `random`, as the rows do.
    """
    clusters = random if population is None else np.random.default_rng(population)
    centres = 4 * clusters.standard_normal((components, dimension))
    spreads = clusters.uniform(0.4, 1.2, components)
    shares = 1 / np.arange(1, components + 1)
    labels = random.choice(components, size, p=shares / shares.sum())
    return centres[labels] + spreads[labels, None] * random.standard_normal((size, dimension)), labels


def heavy_tails(random: np.random.Generator, size: int, dimension: int, freedom: float = 3.0) -> Draw:
    """A multivariate Student t with that many degrees of freedom."""
    directions = random.standard_normal((size, dimension))
    return directions / np.sqrt(random.chisquare(freedom, (size, 1)) / freedom), None


def texts(random: np.random.Generator, size: int, topics: int = 8, length: int = 30) -> Draw:
    """Made-up texts, the k-th topic with a share in proportion to 1 / k.

    Three words in ten are the topic's own, and the rest are common to all. Both follow Zipf's law.
    """
    shares = 1 / np.arange(1, topics + 1)
    labels = random.choice(topics, size, p=shares / shares.sum())
    owners = np.where(random.random((size, length)) < 0.3, labels[:, None] + 1, 0)
    numbers = 1000 * owners + (1000 ** random.random((size, length))).astype(int)
    return np.array([" ".join(f"w{number}" for number in text) for text in numbers.tolist()]), labels


GENERATORS: dict[str, Callable[..., Draw]] = {
    "gaussian": gaussian,
    "uniform": uniform,
    "mixture": mixture,
    "heavy_tails": heavy_tails,
    "texts": lambda random, size, dimension: texts(random, size),
}
