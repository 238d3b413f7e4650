"""Follows columns from node to node. A node's SQL is read only when a walk comes to it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from assay.execution.context import RunContext
from assay.lineage.links import OTHERS, ROWS, ColumnId, Gap, Kind, Link
from assay.lineage.trace import Trace
from assay.project.model import REFABLE


@dataclass
class Walk:
    """Each column is in it once, however many ways lead there."""

    links: dict[ColumnId, list[Link]] = field(default_factory=dict)  # by the end that is nearer to the start
    gaps: list[Gap] = field(default_factory=list)
    cut: list[ColumnId] = field(default_factory=list)  # at the greatest depth, so not followed

    @property
    def columns(self) -> list[ColumnId]:
        return [*self.links, *self.cut]


class ColumnGraph:
    """`renamed` maps unique ids to those that the nodes have in a project with which this is compared."""

    def __init__(self, context: RunContext, renamed: Mapping[str, str] | None = None) -> None:
        self.context, self.project, self._renamed = context, context.project, renamed or {}
        self._traces: dict[str, Trace] = {}
        self._by_source: dict[str, dict[ColumnId, list[Link]]] = {}

    def trace(self, key: str) -> Trace:
        if key not in self._traces:
            self._traces[key] = Trace(self.context, self.project.nodes[key], self._renamed)
        return self._traces[key]

    def label(self, column: ColumnId) -> str:
        title = self.project.nodes[column.node].title
        return title if column.name == ROWS else f"{title}.{column.name}"

    def upstream(self, starts: Iterable[ColumnId], depth: int | None = None) -> Walk:
        """What the values are made from, and the columns that decide the rows of each node on the way."""
        walk = _walk(starts, depth, lambda c: self.trace(c.node).links(c.name), lambda link: link.source)
        for key in dict.fromkeys(column.node for column in walk.links):
            walk.links[ColumnId(key, ROWS)] = list(self.trace(key).links(ROWS))
        walk.gaps = [gap for column in walk.links for gap in self.trace(column.node).gaps(column.name)]
        walk.cut = [column for column in walk.cut if self.project.nodes[column.node].parents]
        return walk

    def downstream(
        self,
        starts: Iterable[ColumnId],
        depth: int | None = None,
        is_followed: Callable[[Link], bool] = lambda link: True,
    ) -> Walk:
        """It ends at a node's rows, since those reach everything below the node."""
        walk = _walk(starts, depth, lambda c: filter(is_followed, self._readers(c)), lambda link: link.target)
        ends = [column for column in walk.cut if column.name == ROWS or not self.children(column.node)]
        walk.links |= {column: [] for column in ends}
        walk.cut = [column for column in walk.cut if column not in walk.links]
        for key in dict.fromkeys(column.node for column in walk.links if column.name != ROWS):
            for child in map(self.trace, self.children(key)):
                whole = ColumnId(child.node.unique_id, ROWS)
                walk.gaps += [Gap(whole, reason) for reason in (*child.limits, child.lacking) if reason]
        walk.gaps = list(dict.fromkeys(walk.gaps))
        return walk

    def children(self, key: str) -> list[str]:
        nodes = self.project.nodes
        return sorted(each for each in self.project.children[key] if nodes[each].resource_type in REFABLE)

    def below(self, keys: Iterable[str]) -> list[str]:
        """These nodes, and all that are built from them."""
        found = dict.fromkeys(keys)
        waiting = list(found)
        for key in waiting:
            waiting += (new := [child for child in self.children(key) if child not in found])
            found |= dict.fromkeys(new)
        return waiting

    def _readers(self, column: ColumnId) -> Iterator[Link]:
        if column.name != ROWS:
            is_incremental = self.project.nodes[column.node].materialized == "incremental"
            for child in self.children(column.node) + [column.node] * is_incremental:
                yield from self.reads_of(column, child)

    def sources_of(self, reader: str) -> Mapping[ColumnId, list[Link]]:
        """Each column that a node reads, with its links."""
        if reader not in self._by_source:
            trace, self._by_source[reader] = self.trace(reader), {}
            for name in (*trace.columns, *[OTHERS] * trace.is_open, ROWS):
                for link in trace.links(name):
                    self._by_source[reader].setdefault(link.source, []).append(link)
        return self._by_source[reader]

    def reads_of(self, column: ColumnId, reader: str) -> list[Link]:
        trace, by_source = self.trace(reader), self.sources_of(reader)
        listed, found = self.trace(column.node).columns, list(by_source.get(column, ()))
        if column.name == OTHERS:
            unlisted = (c for c in by_source if c.node == column.node and c.name not in (*listed, OTHERS))
            links = (link for each in unlisted for link in by_source[each])
            found += [replace(link, source=column, is_certain=False) for link in links]
        elif column.name not in listed:  # a whole row has it too
            whole = by_source.get(replace(column, name=OTHERS), ())
            found += [replace(link, source=column) for link in whole if link.kind is not Kind.UNCHANGED]
        if column.name not in (*trace.columns, OTHERS) and trace.may_have(column.name):
            found += [link for link in trace.links(column.name) if link.source == column]
        if trace.unread and reader != column.node:
            found.append(Link(column, ColumnId(reader, ROWS), Kind.UNKNOWN, is_certain=False))
        return list(dict.fromkeys(found))


def _walk(
    starts: Iterable[ColumnId],
    depth: int | None,
    links_of: Callable[[ColumnId], Iterable[Link]],
    far_end: Callable[[Link], ColumnId],
) -> Walk:
    walk, steps = Walk(), 0
    level: Sequence[ColumnId] = list(starts)
    while level and steps != depth:
        walk.links |= {column: list(links_of(column)) for column in level}
        ends = dict.fromkeys(far_end(link) for column in level for link in walk.links[column])
        level, steps = [column for column in ends if column not in walk.links], steps + 1
    walk.cut = list(level)
    return walk
