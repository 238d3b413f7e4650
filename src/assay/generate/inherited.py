"""The description and the marks for personal data that a column takes from upstream."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from assay.core.names import name_key
from assay.execution.context import RunContext
from assay.generate.plan import Data
from assay.lineage.graph import ColumnGraph
from assay.lineage.links import ColumnId, Kind
from assay.personal.marks import Marks
from assay.project.model import Node
from assay.project.places import Places, entries, is_version, name_of


@dataclass(frozen=True)
class _Said:
    description: str | None = None
    marked: tuple[Data, ...] = ()  # the YAML entries of the nearest columns that are marked as personal


class Inherited:
    """Everything is copied as it is written, so that a doc() or a var() stays one."""

    def __init__(self, context: RunContext, places: Places) -> None:
        self._graph, self._places, self._nodes = ColumnGraph(context), places, context.project.nodes
        self._marks = Marks(context.project.settings.personal_tags)
        self._said: dict[ColumnId, _Said] = {}
        self._written: dict[str, dict[str, Data]] = {}

    def of(self, versions: Sequence[Node], name: str) -> Data:
        """The keys to add to a column that all these versions of a model have."""
        columns = [ColumnId(node.unique_id, name.lower()) for node in versions]
        self._settle(columns)
        said, own = _joined(self._said[column] for column in columns), self._entry(columns[0])
        added: Data = {"description": said.description} if said.description else {}
        if all(self._marks.verdict(self._entry(column)) is None for column in columns):
            for key, value in self._marks_in(said.marked).items():
                holder = added if key == "policy_tags" or key in own else added.setdefault("config", {})
                holder[key] = value
        return added

    def _settle(self, starts: Sequence[ColumnId]) -> None:
        """A loop, since a chain of models may be deeper than Python's stack."""
        waiting = [(column, False) for column in starts]
        while waiting:
            column, is_ready = waiting.pop()
            if is_ready:
                self._said[column] = self._work_out(column)
            elif column not in self._said:
                self._said[column] = _Said()
                waiting += [(column, True), *((source, False) for source in self._copied(column))]

    def _copied(self, column: ColumnId) -> list[ColumnId]:
        links = self._graph.trace(column.node).links(column.name)
        return [link.source for link in links if link.kind is Kind.UNCHANGED and link.source != column]

    def _work_out(self, column: ColumnId) -> _Said:
        above, own = _joined(self._said[each] for each in self._copied(column)), self._entry(column)
        description, verdict = own.get("description"), self._marks.verdict(own)
        if not isinstance(description, str) or not description.strip():
            description = above.description if self._is_only_a_copy(column) else None
        return _Said(description, above.marked if verdict is None else (own,) * verdict)

    def _is_only_a_copy(self, column: ColumnId) -> bool:
        trace = self._graph.trace(column.node)
        return (
            all(link.kind is Kind.UNCHANGED and link.is_certain for link in trace.links(column.name))
            and all(each and each.reads and not each.has_constant for each in trace.formulas(column.name))
            and not trace.gaps(column.name)
        )

    def _entry(self, column: ColumnId) -> Data:
        if column.node not in self._written:
            self._written[column.node] = dict(self._entries(self._nodes[column.node]))
        return self._written[column.node].get(column.name, {})

    def _entries(self, node: Node) -> Iterator[tuple[str, Data]]:
        """A version's own come last."""
        if entry := self._places.entry(node):
            versions = (each for each in entries(entry.mapping, "versions") if is_version(each, node))
            for holder in (entry, *versions):
                for column in entries(holder.mapping, "columns"):
                    yield name_key(name_of(column) or ""), column.mapping.value()

    def _marks_in(self, marked: Sequence[Data]) -> Data:
        """Other tags and meta, such as an owner, say nothing of the values."""
        tags, meta, policies = list[str](), dict[str, Any](), None
        for holder in (each for entry in marked for each in (entry, entry.get("config") or {})):
            listed = holder.get("tags") or []
            tags += listed if isinstance(listed, list) else [listed]
            meta |= {k: v for k, v in (holder.get("meta") or {}).items() if self._is_mark("meta", {k: v})}
            policies = policies or holder.get("policy_tags")  # BigQuery allows a column only one
        tags = [tag for tag in dict.fromkeys(tags) if self._is_mark("tags", tag)]
        return {
            key: value for key, value in (("tags", tags), ("meta", meta), ("policy_tags", policies)) if value
        }

    def _is_mark(self, key: str, value: object) -> bool:
        return bool(self._marks.verdict({key: value}))


def _joined(origins: Iterable[_Said]) -> _Said:
    """A description needs all origins to agree. One marked origin makes the column personal."""
    every = list(origins)
    is_agreed = len({(each.description or "").strip() for each in every}) == 1
    marked = {id(entry): entry for each in every for entry in each.marked}
    return _Said(every[0].description if is_agreed else None, tuple(marked.values()))
