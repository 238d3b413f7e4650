"""All that `assay lineage` shows of one node or column."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from assay.lineage.graph import ColumnGraph, Walk
from assay.lineage.links import OTHERS, ColumnId, Gap, Link
from assay.lineage.reach import Dependants, Reach
from assay.project.model import Node


@dataclass(frozen=True)
class View:
    graph: ColumnGraph
    node: Node
    column: str | None
    starts: Sequence[ColumnId]
    upstream: Walk | None  # None if it was not asked for
    downstream: Walk | None
    reach: Reach | None

    @property
    def walks(self) -> list[Walk]:
        return [walk for walk in (self.upstream, self.downstream) if walk]

    @property
    def gaps(self) -> list[Gap]:
        return list(dict.fromkeys(gap for walk in self.walks for gap in walk.gaps))


def view_of(graph: ColumnGraph, node: Node, column: str | None, direction: str, depth: int | None) -> View:
    names = [column] if column else _columns(graph, node)
    starts = [ColumnId(node.unique_id, name) for name in names]
    upstream = graph.upstream(starts, depth) if direction != "downstream" else None
    downstream = graph.downstream(starts, depth) if direction != "upstream" else None
    reach = Dependants(graph).reach(starts, downstream.columns, downstream.gaps) if downstream else None
    graph.context.facts.memo.save()
    return View(graph, node, column, starts, upstream, downstream, reach)


def _columns(graph: ColumnGraph, node: Node) -> list[str]:
    """An open table also has the columns that its children read."""
    trace = graph.trace(node.unique_id)
    if not trace.is_open:
        return trace.columns
    children = graph.children(node.unique_id)
    read = (
        each.name for child in children for each in graph.sources_of(child) if each.node == node.unique_id
    )
    return list(dict.fromkeys([*trace.columns, *sorted(set(read) - {OTHERS}), OTHERS]))


def links_in(walk: Walk) -> list[Link]:
    return list(dict.fromkeys(link for links in walk.links.values() for link in links))
