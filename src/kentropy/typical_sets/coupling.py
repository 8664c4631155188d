"""Affine coupling layers (Dinh, Sohl-Dickstein and Bengio, 2017), with their gradient written out.

A layer keeps half of the coordinates, and shifts and scales the rest by a small network of those. Its
Jacobian is triangular. Rows are held as columns, `(coordinates, rows)`, so that loops run in vector lanes.
"""

from typing import NamedTuple, Self

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import jit

_MEAN_MEMORY, _SQUARE_MEMORY = 0.9, 0.99
_WEIGHT_DECAY = 0.3


class Layers(NamedTuple):
    """For each layer: its coordinates, kept ones first, and two matrices whose last columns are biases."""

    orders: Indices
    inner: Floats
    outer: Floats

    @classmethod
    def identity(cls, dimension: int, pairs: int, width: int, random: np.random.Generator) -> Self:
        """Pairs of layers that together move every coordinate, and as yet change none."""
        orders = [random.permutation(dimension) for _ in range(pairs)]
        kept = dimension // 2
        inner = random.normal(size=(2 * pairs, width, kept + 1))
        inner[:, :, :-1] /= np.sqrt(max(kept, 1))
        outer = np.zeros((2 * pairs, 2 * (dimension - kept), width + 1))
        return cls(np.array([way for order in orders for way in (order, order[::-1])]), inner, outer)

    def copy_as(self, dtype: type) -> Self:
        return type(self)(self.orders, self.inner.astype(dtype), self.outer.astype(dtype))

    def workspace(self, depth: int, rows: int) -> tuple[Floats, Floats, Floats]:
        """Room for the inputs, hidden units and outputs of `depth` layers. The ones meet the biases."""
        inputs, hidden, outputs = (
            np.ones((depth, size, rows), self.inner.dtype)
            for size in (self.inner.shape[2], self.outer.shape[2], self.outer.shape[1])
        )
        return inputs, hidden, outputs

    def apply(self, rows: Floats, undo: bool = False) -> tuple[Floats, Floats]:
        """The rows' images, or with `undo` their origins, and log |det J| of the forward map."""
        state, log_jacobians = np.array(rows.T, self.inner.dtype, order="C"), np.zeros(len(rows))
        (inputs,), (hidden,), (outputs,) = self.workspace(1, len(rows))
        for order, inner, outer in list(zip(*self, strict=True))[:: -1 if undo else 1]:
            _couple(state, order, inner, outer, inputs, hidden, outputs, undo)
            log_jacobians += 2 * np.arctanh(outputs[: len(outputs) // 2] / 2).sum(axis=0)
        return state.T, log_jacobians


@jit
def _squash(values: Floats) -> None:
    """x / (1 + |x|). Bounded units keep a layer tame beyond the rows that it was trained on."""
    one = values.dtype.type(1)
    for unit in range(len(values)):
        for row in range(values.shape[1]):
            values[unit, row] /= one + abs(values[unit, row])


@jit
def _couple(
    state: Floats,
    order: Indices,
    inner: Floats,
    outer: Floats,
    inputs: Floats,
    hidden: Floats,
    outputs: Floats,
    undo: bool,
) -> None:
    """One layer, in place. An output u in (-1, 1) gives the scale (2 + u) / (2 - u); then come the shifts."""
    kept, moved, two = len(inputs) - 1, len(outputs) // 2, state.dtype.type(2)
    for place in range(kept):
        values = state[order[place]]
        for row in range(len(values)):
            inputs[place, row] = values[row]
    _squash(np.dot(inner, inputs, hidden[:-1]))
    _squash(np.dot(outer, hidden, outputs)[:moved])
    for place in range(moved):
        values = state[order[kept + place]]
        for row in range(len(values)):
            scale = (two + outputs[place, row]) / (two - outputs[place, row])
            shift = outputs[moved + place, row]
            values[row] = values[row] / scale - shift if undo else (values[row] + shift) * scale


@jit
def find_gradients(
    state: Floats, layers: Layers, workspace: tuple[Floats, Floats, Floats], gradients: Layers
) -> None:
    """Fill `gradients` with those of the total negative log-likelihood of `state`, which is overwritten."""
    (orders, inner, outer), (inputs, hidden, outputs) = layers, workspace
    kept, moved, rows = inputs.shape[1] - 1, outputs.shape[1] // 2, state.shape[1]
    one, two = state.dtype.type(1), state.dtype.type(2)
    for at in range(len(orders)):
        _couple(state, orders[at], inner[at], outer[at], inputs[at], hidden[at], outputs[at], np.bool_(False))
    by_state, by_hidden = state.copy(), np.empty_like(hidden[0])
    for at in range(len(orders) - 1, -1, -1):
        # The outputs give way to the gradient in them, and the state goes back to the layer's input.
        by_outputs, units = outputs[at], hidden[at]
        for place in range(moved):
            values, by_values = state[orders[at, kept + place]], by_state[orders[at, kept + place]]
            for row in range(rows):
                output = by_outputs[place, row]
                scale = (two + output) / (two - output)
                slope = (two * (one - abs(output))) ** 2 / ((two + output) * (two - output))
                by_outputs[place, row] = (by_values[row] * values[row] - one) * slope
                values[row] = values[row] / scale - by_outputs[moved + place, row]
                by_values[row] = by_outputs[moved + place, row] = by_values[row] * scale
        np.dot(by_outputs, units.T, gradients.outer[at])
        np.dot(outer[at].T, by_outputs, by_hidden)
        for unit in range(len(units)):
            for row in range(rows):
                by_hidden[unit, row] *= (one - abs(units[unit, row])) ** 2
        np.dot(by_hidden[:-1], inputs[at].T, gradients.inner[at])
        by_inputs = np.dot(inner[at].T, by_hidden[:-1])
        for place in range(kept):
            by_values = by_state[orders[at, place]]
            for row in range(rows):
                by_values[row] += by_inputs[place, row]


@jit
def adam_step(weights: Floats, gradient: Floats, moments: Floats, step: int, rate: float) -> None:
    """Adam with decoupled weight decay, on flat arrays. `moments` has two rows."""
    number = weights.dtype.type
    pace = number(rate * np.sqrt(1 - _SQUARE_MEMORY**step) / (1 - _MEAN_MEMORY**step))
    for at in range(len(weights)):
        moments[0, at] += number(1 - _MEAN_MEMORY) * (gradient[at] - moments[0, at])
        moments[1, at] += number(1 - _SQUARE_MEMORY) * (gradient[at] * gradient[at] - moments[1, at])
        weights[at] -= pace * moments[0, at] / (np.sqrt(moments[1, at]) + number(1e-8))
        weights[at] -= number(rate * _WEIGHT_DECAY) * weights[at]
