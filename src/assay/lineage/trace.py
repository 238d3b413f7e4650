"""The links from one node's parents to its own columns and rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from assay.core.errors import AssayError
from assay.execution.context import RunContext
from assay.lineage.links import OTHERS, ROWS, ColumnId, Gap, Kind, Link
from assay.project.model import Node
from assay.render.interface import Overrides
from assay.render.names import table_name
from assay.sql.formulas import UNLISTED, Formula, Formulas, Read
from assay.sql.problems import Code
from assay.sql.query import Resolved
from assay.sql.shapes import ROW
from assay.sql.tables import PLACEHOLDER, TableName

_RUNS = ("first", "incremental")


class Trace:
    """`renamed` gives the unique id under which a parent is compared."""

    def __init__(self, context: RunContext, node: Node, renamed: Mapping[str, str]) -> None:
        self._context, self.node = context, node
        self.unread = ""  # why its SQL, or that of one run, cannot be read
        self._was_queried = False
        self._runs: list[tuple[Resolved, Formulas]] = []
        self._tables: dict[TableName, Node] = {}
        self._found: dict[str, tuple[list[Link], list[Gap]]] = {}
        if node.resource_type not in ("seed", "source"):
            try:
                self._read(renamed)
            except AssayError as error:
                self.unread = f"Its SQL cannot be read: {error.message.splitlines()[0]}"
            except RecursionError:
                self.unread, self._runs = "Its SQL is nested too deeply.", []

    def _read(self, renamed: Mapping[str, str]) -> None:
        node, project, schemas = self.node, self._context.project, self._context.schemas
        for is_incremental in (False, True) if node.materialized == "incremental" else (False,):
            rendered, was_queried = schemas.listed(node, Overrides({"is_incremental": is_incremental}))
            self._was_queried |= was_queried
            keys = (*node.parents, *rendered.reads, *[node.unique_id] * is_incremental)
            self._tables |= {table_name(project, project.nodes[key]): project.nodes[key] for key in keys}
            inputs = tuple((name, schemas.of(each)) for name, each in self._tables.items())
            query = Resolved(rendered.sql, schemas.engine.dialect, inputs)
            if query.parsed.tree is None:
                raise query.parsed.problem or AssayError("It is not a query.")
            names = {name: renamed.get(each.unique_id, each.unique_id) for name, each in self._tables.items()}
            formulas = Formulas(query, names | {table_name(project, node): "this"})
            formulas.rows()
            for column in query.shape.columns:
                formulas.column(column.name.lower())
            self._runs.append((query, formulas))

    @cached_property
    def columns(self) -> list[str]:
        """Those that are known, in lower case."""
        names = [column.name.lower() for column in self._context.schemas.of(self.node).columns]
        names += [
            each.name.lower() for query, _ in self._runs for each in query.shape.columns if each.named_by
        ]
        return [name for name in dict.fromkeys(names) if PLACEHOLDER not in name]

    @property
    def is_open(self) -> bool:
        return self._context.schemas.of(self.node).is_open

    def may_have(self, name: str) -> bool:
        lacks = self._context.schemas.of(self.node).lacks
        return name in (*self.columns, ROWS) or (self.is_open and name not in lacks)

    @cached_property
    def unknown_names(self) -> set[str]:
        """The columns that its SQL names, and its parents lack."""
        problems = (problem for query, _ in self._runs for problem in query.problems)
        return {problem.name.lower() for problem in problems if problem.code is Code.UNKNOWN_COLUMN}

    @property
    def taken_from_stars(self) -> set[str]:
        """The columns that it leaves out of a star, or replaces there."""
        return {name for query, _ in self._runs for rest in query.shape.rests for name in rest.hidden}

    @property
    def lacking(self) -> str:
        names = ", ".join(sorted(self.unknown_names))
        return names and f"Its SQL names columns that its parents lack: {names}."

    @property
    def limits(self) -> list[str]:
        """Why any of its columns may have more links."""
        queried = "Its SQL depends on rows in the warehouse, and was read as if there were none."
        return [self.unread] if self.unread else [queried] * self._was_queried

    def formulas(self, name: str) -> list[Formula | None]:
        """One for each run. It is None where the SQL gives no such column."""
        return [self._formula(name, *run) for run in self._runs]

    def _formula(self, name: str, query: Resolved, formulas: Formulas) -> Formula | None:
        shape, key = query.shape, UNLISTED if name == OTHERS else name
        if name == ROWS:
            return formulas.rows()
        if shape.has(key) or shape.may_have(key):
            return formulas.column(key)
        place = self.columns.index(name) if name in self.columns else len(shape.items)
        is_unnamed = not shape.rests and place < len(shape.items) and not shape.columns[place].named_by
        return formulas.column(place) if is_unnamed else None  # the warehouse names it

    def links(self, name: str) -> Sequence[Link]:
        return self._follow(name)[0]

    def gaps(self, name: str) -> Sequence[Gap]:
        return self._follow(name)[1]

    def _follow(self, name: str) -> tuple[list[Link], list[Gap]]:
        if name in self._found:
            return self._found[name]
        target, reasons = ColumnId(self.node.unique_id, name), list(self.limits)
        runs: list[set[Link]] = []
        for (query, _), formula in zip(self._runs, self.formulas(name), strict=True):
            runs.append(set())
            for read, is_certain in _reads(query, formula, name) if formula else ():
                if read.table in self._tables:
                    runs[-1].update(self._linked(read, target, is_certain))
                elif read.table:
                    reasons.append(f"It reads {'.'.join(read.table.parts)}, which is no ref() or source().")
                else:
                    reasons.append(self.lacking or "It reads a file, or SQL that is not followed.")
            if formula is None and self.node.resource_type == "snapshot":
                continue  # dbt adds the column
            if formula is None:
                reasons.append("Its SQL does not show where the column comes from.")
        links = [
            link if all(link in other for other in runs) else replace(link, run=run)
            for run, found in zip(_RUNS, runs, strict=False)
            for link in found
        ]
        links = sorted(set(links), key=lambda link: (link.source, link.field, link.kind.value, link.run))
        self._found[name] = links, [Gap(target, reason) for reason in sorted(set(reasons))]
        return self._found[name]

    def _linked(self, read: Read, target: ColumnId, is_certain: bool) -> Iterator[Link]:
        assert read.table
        parent = self._tables[read.table]
        names = [OTHERS if read.column == UNLISTED or PLACEHOLDER in read.column else read.column]
        if read.column == ROW:
            schema = self._context.schemas.of(parent)
            names = [column.name.lower() for column in schema.columns] + [OTHERS] * schema.is_open
        kind = Kind.UNCHANGED if read.is_copy else Kind.COMPUTED
        kind = Kind(read.role or "filter") if target.name == ROWS else kind
        yield from (Link(ColumnId(parent.unique_id, n), target, kind, read.field, is_certain) for n in names)


def _reads(query: Resolved, formula: Formula, name: str) -> Iterator[tuple[Read, bool]]:
    """Each with whether it is certain. The resolver also knows the other tables that a name may be of."""
    read = {(each.table, each.column) for each in formula.reads}
    origins = query.shape.filtered_by if name == ROWS else query.shape.origins(name.replace(OTHERS, UNLISTED))
    if listed := [each for each in query.shape.columns if name and each.name.lower() == name]:
        origins = listed[0].made_from  # not also that of whatever else may have the name
    namesakes = {each.column: each for each in sorted(formula.reads, key=str)}

    def is_listed(table: TableName | None, column: str) -> bool:
        found = query.inputs[table].find(column) if table and table in query.inputs else None
        return found is not None and found.is_listed

    doubted = set()
    for table, column, _ in origins:
        if not table or not column or (table, column) in read or (table, ROW) in read:
            continue
        if column in namesakes or is_listed(table, column):
            doubted.add(column)
            yield namesakes.get(column, Read(table, column))._replace(table=table), False
    has_foreign = any(each.table not in (None, *query.inputs) for each in formula.reads)
    for each in formula.reads:
        if each.table or not has_foreign:  # the table's name says more than that the way is lost
            yield each, each.column not in doubted or is_listed(each.table, each.column)
