"""From what a user typed to a node and its columns."""

from __future__ import annotations

from collections.abc import Iterator

from assay.core.errors import AssayError
from assay.core.names import name_key
from assay.core.suggest import did_you_mean
from assay.lineage.graph import ColumnGraph
from assay.lineage.links import OTHERS
from assay.project.model import REFABLE, Node, Project


def find(graph: ColumnGraph, typed: str) -> tuple[Node, str | None]:
    """The node, and the column if one is named."""
    project, text = graph.project, typed.strip().removeprefix("source:")
    by_name: dict[str, list[Node]] = {}
    for node in project.nodes.values():
        for name in _names(node):
            by_name.setdefault(name.lower(), []).append(node)
    parts = text.split(".")
    for length in range(len(parts), 0, -1):
        if nodes := by_name.get(".".join(parts[:length]).lower()):
            node, column = _one_of(nodes, project), name_key(".".join(parts[length:]))
            return node, _column(graph, node, column) if column else None
    if any(node.name == parts[0] for node in project.disabled):
        raise AssayError(f"'{parts[0]}' is disabled.")
    is_source = any(node.source_name == parts[0] for node in project.nodes.values())
    name = ".".join(parts[: 1 + is_source])
    labels = (node.title for nodes in by_name.values() for node in nodes)
    raise AssayError(f"There is no model, seed, snapshot or source '{name}'.{did_you_mean(name, labels)}")


def _names(node: Node) -> Iterator[str]:
    if node.resource_type in (*REFABLE, "source"):
        own = {node.title} | ({f"{node.name}.v{node.version}"} if node.version else set())
        own |= {node.name} if node.version and node.version == node.latest_version else set()
        yield from {*own, *(f"{node.package}.{name}" for name in own), node.unique_id}


def _one_of(nodes: list[Node], project: Project) -> Node:
    nodes = [node for node in nodes if node.package == project.name] or nodes
    if len(nodes) > 1:
        raise AssayError(f"That name is ambiguous. Use one of: {', '.join(n.unique_id for n in nodes)}.")
    return nodes[0]


def _column(graph: ColumnGraph, node: Node, name: str) -> str:
    trace = graph.trace(node.unique_id)
    if name in trace.columns or (trace.is_open and name == OTHERS):
        return name
    if (struct := name.partition(".")[0]) != name and trace.may_have(struct):
        whole = f"{node.title}.{struct}"
        raise AssayError(f"Ask for the whole column, '{whole}'. Its lineage names the fields that are read.")
    if not trace.may_have(name):
        raise AssayError(f"{node.title} has no column '{name}'.{did_you_mean(name, trace.columns)}")
    return name
