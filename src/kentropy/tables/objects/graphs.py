"""Graphs in graph6, in sparse6 or as node-link JSON."""

import json
from typing import Any

import numpy as np

from kentropy.runtime.errors import InputError
from kentropy.runtime.extras import require
from kentropy.tables.cells import as_cells
from kentropy.tables.objects.dataset import Dataset
from kentropy.tables.objects.request import Request
from kentropy.tables.table import Table

GRAPH_SUFFIXES = (".g6", ".graph6", ".s6", ".sparse6")


def load_graphs(request: Request) -> Dataset:
    table, graphs = read_graphs(request)
    return Dataset.of(graphs, request.kernel(), table, ["graphs, by Weisfeiler-Lehman subtree patterns"])


def read_graphs(request: Request) -> tuple[Table, Any]:
    by_line = request.suffix in GRAPH_SUFFIXES or request.is_plain_lines
    table, lines = request.lines("graph") if by_line else (request.table(), [])
    places = [f"line {line}" for line in lines] or [f"row {row}" for row in range(len(table))]
    names = table.chosen(request.columns)
    linked = {"edges", "links"} & set(table.names)
    if not linked and len(names) > 1:
        raise InputError(
            f"{request.path} has no column called edges or links; name the one that holds the graphs"
        )
    cells = [dict(zip(table.names, row, strict=True)) for row in table.rows(np.arange(len(table)))]
    graphs = []
    for place, record in zip(places, cells, strict=True):
        try:
            graphs.append(_graph(record if linked else record[names[0]]))
        except (InputError, json.JSONDecodeError) as error:
            raise InputError(f"cannot read the graph at {place} of {request.path}: {error}") from None
    return table, as_cells(graphs)


def _graph(cell: Any) -> Any:
    """From a node-link record, whose lists may be JSON text; from JSON text of one; or from graph6."""
    if isinstance(cell, str) and '"' in cell:
        cell = json.loads(cell)
    if not isinstance(cell, dict):
        return _parse_graph6(str(cell))
    if cell.get("edges") is None and cell.get("links") is None:
        raise InputError("it has no list called edges or links")
    parts = {key: cell.get(key) for key in ("nodes", "edges", "links", "directed", "multigraph")}
    texts = {key: value.strip() for key, value in parts.items() if isinstance(value, str)}
    decoded = {
        key: json.loads(text if text.startswith("[") else text.lower() or "null")
        for key, text in texts.items()
    }
    return _parse_node_link(parts | decoded)


def _parse_graph6(text: str) -> Any:
    """A graph from a line of graph6 or sparse6."""
    networkx = require("networkx")
    code = text.strip().removeprefix(">>graph6<<").removeprefix(">>sparse6<<").encode()
    if not code or not all(63 <= byte <= 126 for byte in code.removeprefix(b":")):
        raise InputError("it is not graph6 or sparse6")
    if code.startswith(b":~~"):
        raise InputError("it declares more nodes than the limit of 258,047")
    try:
        return (
            networkx.from_sparse6_bytes(code) if code.startswith(b":") else networkx.from_graph6_bytes(code)
        )
    except (networkx.NetworkXError, IndexError) as error:
        raise InputError(f"it is not graph6 or sparse6 ({error})") from None


def _parse_node_link(record: dict[str, Any]) -> Any:
    """A graph as `networkx.node_link_data` writes it. A node may be just its id, and an edge just a pair."""
    networkx = require("networkx")
    kind = ("Multi" if record.get("multigraph") else "") + ("DiGraph" if record.get("directed") else "Graph")
    graph = getattr(networkx, kind)()
    try:
        for place, node in enumerate(record.get("nodes") or []):
            attributes = node if isinstance(node, dict) else {"id": node}
            graph.add_nodes_from([(str(attributes.get("id", place)), attributes)])
        for edge in record.get("edges") or record.get("links") or []:
            attributes = (
                edge if isinstance(edge, dict) else dict(zip(("source", "target"), edge, strict=False))
            )
            graph.add_edges_from([(str(attributes["source"]), str(attributes["target"]), attributes)])
    except (KeyError, TypeError):
        raise InputError(
            "its nodes and edges must be lists, with a source and a target for each edge"
        ) from None
    return graph
