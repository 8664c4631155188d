"""One affine coupling layer (Dinh, Sohl-Dickstein and Bengio, 2017), with its gradient written out."""

from collections.abc import Callable

import numpy as np

from kentropy.arrays import Floats, Indices

# From the loss's gradient in a layer's output: its gradient in the input, and in each parameter.
Backward = Callable[[Floats], tuple[Floats, list[Floats]]]


class Coupling:
    """Keeps half of the coordinates, and scales and shifts the rest by a small network of those.

    The Jacobian is triangular, so its log-determinant is the sum of the log-scales. It starts at zero.
    """

    def __init__(self, kept: Indices, moved: Indices, width: int, random: np.random.Generator) -> None:
        self.kept, self.moved = kept, moved
        self.parameters: list[Floats] = [
            random.normal(size=(len(kept), width)) / np.sqrt(max(len(kept), 1)),
            random.normal(size=width),
            np.zeros((width, 2 * len(moved))),
            np.zeros(2 * len(moved)),
        ]

    def _network(self, kept_values: Floats) -> tuple[Floats, Floats, Floats]:
        first_weights, first_biases, second_weights, second_biases = self.parameters
        # Bounded units keep the layer tame beyond the rows that it was trained on.
        hidden = np.tanh(kept_values @ first_weights + first_biases)
        outputs = hidden @ second_weights + second_biases
        return hidden, np.tanh(outputs[:, : len(self.moved)]), outputs[:, len(self.moved) :]

    def forward(self, rows: Floats) -> tuple[Floats, Floats, Backward]:
        """The image, log |det J|, and the backward pass of a loss that includes minus its sum."""
        kept_values = rows[:, self.kept]
        hidden, log_scales, shifts = self._network(kept_values)
        scales = np.exp(log_scales)
        moved_values = (rows[:, self.moved] + shifts) * scales
        image = rows.copy()
        image[:, self.moved] = moved_values

        def backward(by_image: Floats) -> tuple[Floats, list[Floats]]:
            by_moved = by_image[:, self.moved]
            by_shifts = by_moved * scales
            by_outputs = np.hstack([(by_moved * moved_values - 1) * (1 - log_scales**2), by_shifts])
            by_hidden = (by_outputs @ self.parameters[2].T) * (1 - hidden**2)
            by_rows = by_image.copy()
            by_rows[:, self.moved] = by_shifts
            by_rows[:, self.kept] += by_hidden @ self.parameters[0].T
            return by_rows, [
                kept_values.T @ by_hidden,
                by_hidden.sum(0),
                hidden.T @ by_outputs,
                by_outputs.sum(0),
            ]

        return image, log_scales.sum(axis=1), backward

    def inverse(self, image: Floats) -> Floats:
        _, log_scales, shifts = self._network(image[:, self.kept])
        rows = image.copy()
        rows[:, self.moved] = image[:, self.moved] * np.exp(-log_scales) - shifts
        return rows
