"""Graphs, compared by the Weisfeiler-Lehman subtree patterns that they hold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.sequences import as_list
from kentropy.kernels.sparse import SparseSpace, hashed, tally
from kentropy.runtime.errors import InputError

Colours = NDArray[np.uint64]


class WeisfeilerLehman(Kernel):
    """Laplace on √(2 − 2k), k being the normalised subtree kernel of Shervashidze et al. (2011).

    A node starts with the colour of its `node_label` attribute; each of `iterations` rounds recolours it by
    its own colour and those of its neighbours, with each edge's `edge_label` and direction. k is the cosine
    between two graphs' counts of colours. A missing attribute is a label of its own; `None` ignores labels.
    """

    def __init__(
        self,
        scale: float | None = None,
        *,
        iterations: int = 3,
        node_label: str | None = "label",
        edge_label: str | None = "label",
    ) -> None:
        super().__init__(scale)
        if not isinstance(iterations, int | np.integer) or iterations < 0:
            raise InputError(f"iterations must be a whole number, 0 or more, not {iterations!r}")
        self.iterations = int(iterations)
        self.node_label, self.edge_label = node_label, edge_label

    def space(self, objects: Any, name: str = "X") -> Space:
        if hasattr(objects, "adjacency"):
            raise InputError(f"{name} must be a list of graphs, not a single graph")
        graphs = as_list(objects, name, "graphs")
        sizes = []
        node_labels: list[Any] = []
        edge_labels: list[Any] = []
        tails: list[int] = []
        heads: list[int] = []
        for position, graph in enumerate(graphs):
            if not hasattr(graph, "adjacency"):
                raise InputError(f"{name}[{position}] is {graph!r:.60}, not a NetworkX graph")
            numbers = {}
            for node, attributes in graph.nodes(data=True):
                numbers[node] = len(node_labels)
                node_labels.append(attributes.get(self.node_label))
            sizes.append(len(numbers))
            directed, multiple = graph.is_directed(), graph.is_multigraph()
            for node, neighbours in graph.adjacency():
                for neighbour, edges in neighbours.items():
                    for attributes in edges.values() if multiple else (edges,):
                        tails.append(numbers[node])
                        heads.append(numbers[neighbour])
                        edge_labels.append(attributes.get(self.edge_label))
                        if directed:
                            tails.append(numbers[neighbour])
                            heads.append(numbers[node])
                            edge_labels.append(("incoming", attributes.get(self.edge_label)))
        self._check_present(node_labels, self.node_label, "node", name)
        self._check_present(edge_labels, self.edge_label, "edge", name)

        rounds = [_colours(node_labels)]
        edge_colours, (receivers, senders) = _colours(edge_labels), np.array([tails, heads], dtype=np.intp)
        for _ in range(self.iterations):
            # A sum of hashes identifies a multiset, whatever its order.
            gathered = _mix(~rounds[-1])
            np.add.at(gathered, receivers, _mix(_mix(rounds[-1][senders]) ^ edge_colours))
            rounds.append(_mix(gathered))
        owners = np.tile(np.repeat(np.arange(len(graphs)), sizes), len(rounds))
        keys, codes = np.unique(np.concatenate(rounds).view(np.int64), return_inverse=True)
        owners, codes, counts = tally(owners, codes)
        return SparseSpace.of_directions(owners, keys[codes], counts, len(graphs))

    @staticmethod
    def _check_present(labels: list[Any], attribute: str | None, part: str, name: str) -> None:
        """A misspelt attribute would otherwise compare the graphs as if they had no labels."""
        absent = (None, ("incoming", None))
        if attribute not in (None, "label") and labels and all(label in absent for label in labels):
            raise InputError(f"no {part} in {name} has the attribute {attribute!r}")

    def __repr__(self) -> str:
        return f"WeisfeilerLehman(scale={self.scale!r}, iterations={self.iterations})"


def _colours(labels: list[Any]) -> Colours:
    """Labels are equal when they print alike."""
    places: dict[str, int] = {}
    codes = [places.setdefault(label, len(places)) for label in map(str, labels)]
    return hashed(places).view(np.uint64)[np.array(codes, dtype=np.intp)]


def _mix(colours: Colours) -> Colours:
    """The SplitMix64 finaliser: a one-to-one scrambling of 64 bits."""
    colours = (colours ^ (colours >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    colours = (colours ^ (colours >> 27)) * np.uint64(0x94D049BB133111EB)
    colours ^= colours >> 31
    return colours
