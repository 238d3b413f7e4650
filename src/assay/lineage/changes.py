"""How a model's columns and rows differ between two projects, and what each difference reaches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from itertools import zip_longest

from assay.lineage.graph import ColumnGraph
from assay.lineage.links import OTHERS, ROWS, ColumnId, Link
from assay.lineage.reach import Dependants, Reach
from assay.lineage.trace import Trace
from assay.project.model import Node
from assay.sql.formulas import Formula

_dependants = lru_cache(maxsize=1)(Dependants)


class Change(Enum):
    ADDED = "added"
    REMOVED = "removed"
    RETYPED = "retyped"
    COMPUTED = "computed_differently"


@dataclass(frozen=True)
class ColumnChange:
    name: str  # in lower case; "*" stands for the undeclared columns
    change: Change
    reach: Reach
    old_type: str | None = None
    new_type: str | None = None


@dataclass(frozen=True)
class RowChange:
    parts: Sequence[str]  # of "tables", "join", "filter" and "group"; none if they only changed places
    reach: Reach


@dataclass(frozen=True)
class ColumnChanges:
    columns: Sequence[ColumnChange] = ()
    rows: RowChange | None = None
    unread: str = ""  # why the two cannot be compared. The rest then says nothing.


def column_changes(old: ColumnGraph, old_model: Node, new: ColumnGraph, new_model: Node) -> ColumnChanges:
    """Make each graph once, for all the models that are compared."""
    before, after = old.trace(old_model.unique_id), new.trace(new_model.unique_id)
    if before.unread or after.unread:
        return ColumnChanges(unread=after.unread or before.unread)
    old_types, new_types = (
        {c.name.lower(): c.type for c in graph.context.schemas.from_sql(model).columns if not c.is_guess}
        for graph, model in ((old, old_model), (new, new_model))
    )
    columns = []
    for name, change in _differences(before, after):
        was, now = old_types.get(name), new_types.get(name)
        if change in (None, Change.COMPUTED) and was and now and was != now:
            change = Change.RETYPED
        if change is Change.REMOVED:
            reach = _still_naming(old, ColumnId(old_model.unique_id, name), new, new_model)
        elif change:
            reach = _reach(new, ColumnId(new_model.unique_id, name))
        else:
            continue
        columns.append(
            ColumnChange(name, change, reach, was.name if was else None, now.name if now else None)
        )
    runs = [(a, b) for a, b in _paired(before, after, ROWS) if a and b and a.digest != b.digest]
    if not runs:
        return ColumnChanges(columns)
    parts = sorted({role for one, other in runs for role, _ in one.steps ^ other.steps})
    return ColumnChanges(columns, RowChange(parts, _reach(new, ColumnId(new_model.unique_id, ROWS))))


def _paired(before: Trace, after: Trace, name: str) -> Iterator[tuple[Formula | None, Formula | None]]:
    """By run. A model that is not incremental runs the same SQL each time."""
    one, other = before.formulas(name), after.formulas(name)
    return zip_longest(one, other, fillvalue=min(one, other, key=len)[0]) if one and other else iter(())


def _differences(before: Trace, after: Trace) -> Iterator[tuple[str, Change | None]]:
    others = [OTHERS] * (before.is_open or after.is_open)
    starred = sorted(before.taken_from_stars | after.taken_from_stars)
    for name in dict.fromkeys([*after.columns, *before.columns, *starred, *others]):
        pairs = list(_paired(before, after, name))
        is_same = all((a and a.digest) == (b and b.digest) for a, b in pairs)
        # The SQL decides, since a contract may list a column that it no longer gives.
        had, has = any(a for a, _ in pairs), any(b for _, b in pairs)
        if not had and not has:
            had, has = name in before.columns, name in after.columns
        elif name not in (OTHERS, *starred) and not is_same:
            had, has = had and name in before.columns, has and name in after.columns
        if had != has:
            yield name, Change.ADDED if has else Change.REMOVED
        else:
            yield name, None if is_same else Change.COMPUTED


def _reach(graph: ColumnGraph, start: ColumnId) -> Reach:
    walk = graph.downstream([start])
    return _dependants(graph).reach([start], walk.columns, walk.gaps)


def _still_naming(old: ColumnGraph, removed: ColumnId, new: ColumnGraph, model: Node) -> Reach:
    """What read a column before it was removed, less what has been changed to do without it."""

    def is_gone(column: ColumnId) -> bool:
        return column == removed or not new.trace(column.node).may_have(column.name)

    def is_followed(link: Link) -> bool:
        if link.target.node not in new.project.nodes:
            return False
        if not is_gone(link.source) or is_gone(link.target):
            return True
        reader = new.trace(link.target.node)
        source = start if link.source == removed else link.source
        is_read = any(each.source == source for each in reader.links(link.target.name))
        return is_read or bool(reader.unread) or link.source.name in reader.unknown_names

    start = ColumnId(model.unique_id, removed.name)
    walk = old.downstream([removed], is_followed=is_followed)
    reached = [column for column in walk.columns if column != removed]
    gaps = (gap for gap in walk.gaps if gap.column.node in new.project.nodes)
    return _dependants(new).reach([start, *filter(is_gone, reached)], reached, gaps)
