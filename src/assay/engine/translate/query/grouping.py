"""GROUP BY. The groups are made in an inner query, which the rest of the SELECT then reads."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from sqlglot import exp

from assay.engine.translate.binder import Binder
from assay.engine.translate.runtime import not_volatile
from assay.engine.translate.scope import Scope, located
from assay.engine.translate.typed import REFERENCE, Typed, reference
from assay.sql.constructs import Clause
from assay.sql.problems import SqlError, UnsupportedSql
from assay.sql.syntax.nodes import offset_of, only, unbracketed

_SETS: dict[type[exp.Expr], str] = {exp.Rollup: "ROLLUP", exp.Cube: "CUBE", exp.GroupingSets: "GROUPING SETS"}


def _without_total_of_no_rows(binder: Binder) -> str:
    if binder.dialect.totals_no_rows is None:
        doubt = UnsupportedSql("ROLLUP, CUBE or GROUPING SETS over no rows is not supported.")
        return f" HAVING CASE WHEN count(*) > 0 THEN true ELSE {binder.failure(doubt)} END"
    return "" if binder.dialect.totals_no_rows else " HAVING count(*) > 0"


class Grouping:
    def __init__(self, scope: Scope, node: exp.Expr | None, meaning: Callable[[exp.Expr], Typed]) -> None:
        self._scope, self._meaning = scope, meaning
        self._keys: dict[str, str] = {}  # each grouped value, and its comparison key
        self._has_sets = False
        self._clause = ""
        if node is not None:
            only(node, "expressions")
            with scope.binding(Clause.GROUP_BY):
                self._clause = " GROUP BY " + ", ".join(self._element(item) for item in node.expressions)
            if any(type(item) in _SETS for item in node.expressions):
                self._clause += _without_total_of_no_rows(scope.binder)
            scope.group_keys = list(self._keys.values())

    def _element(self, node: exp.Expr) -> str:
        node = unbracketed(node)
        is_struct = self._scope.binder.dialect.has_structs and isinstance(node.parent, exp.Group)
        if type(node) in _SETS or (isinstance(node, exp.Tuple) and not (is_struct and node.expressions)):
            self._has_sets = True
            return (
                f"{_SETS.get(type(node), '')} ({', '.join(self._element(item) for item in node.expressions)})"
            )
        with located(node):
            value = self._scope.binder.settled(self._meaning(node))
            key = self._scope.binder.key(value)
        if not REFERENCE.search(key):  # DuckDB refuses, or takes for a position, a bare literal
            if self._has_sets:
                raise UnsupportedSql("A constant in a grouping set is not supported.", offset_of(node))
            key = f"CAST({key} AS VARCHAR)"
        self._keys.setdefault(value.sql, key)
        return key

    def source(self, rows: str) -> str:
        """A FROM clause with a row for each group, given one with the rows to be grouped."""
        columns = [
            f"{self._shown(sql, key)} AS g{index}" for index, (sql, key) in enumerate(self._keys.items())
        ]
        columns += [f"{sql} AS {name}" for sql, name in self._scope.aggregates.items()]
        listed = ", ".join(columns) or "count(*)"
        return f" FROM (SELECT {listed}{rows}{self._clause}) AS {self._scope.group_alias}"

    def _shown(self, sql: str, key: str) -> str:
        if sql == key:
            return sql
        return f"CASE WHEN grouping({key}) = 0 THEN first({sql}) END" if self._has_sets else f"first({sql})"

    def check_each_read(self, wholes: Sequence[tuple[exp.Expr, Typed]]) -> None:
        """Where a key's expression is known only if it is all of one of these items, as in BigQuery."""
        keyed = {id(part) for node, value in wholes if value.sql in self._keys for part in node.walk()}
        for node, sql in self._scope.loose_reads:
            if id(node) in keyed:
                continue
            try:
                self.per_group(sql)
            except SqlError as error:
                advice = (
                    "A GROUP BY expression cannot be part of another expression. "
                    "Use its alias, or an outer query."
                )
                raise SqlError(f"{error.message} {advice}", offset_of(node)) from None

    def per_group(self, sql: str) -> str:
        """Makes an expression read the groups instead of the rows."""
        scope = self._scope
        for index, value in sorted(enumerate(self._keys), key=lambda entry: -len(entry[1])):
            if REFERENCE.search(value):
                for spelling in {value, not_volatile(value)}:  # the second is in a window's keys
                    sql = sql.replace(spelling, reference(scope.group_alias, f"g{index}"))
        own = {source.alias: source for source in scope.sources}
        for match in REFERENCE.finditer(sql):
            if match[1] in own:
                if any("(SELECT " in value for value in self._keys):
                    raise UnsupportedSql("A subquery in GROUP BY is not supported. Group by its position.")
                source = own[match[1]]
                name = next(
                    (f.name for f in source.fields if match[0] in f.value.sql and f.value.sql in sql),
                    source.name,
                )
                used = scope.reads.get(match[0])
                raise SqlError(
                    f"The column '{name}' must be in GROUP BY or be used in an aggregate.",
                    offset_of(used) if used else None,
                )
        return sql
