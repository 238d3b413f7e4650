"""From a resolved query to facts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from sqlglot import exp

from assay.lint.model_sql import rows
from assay.lint.model_sql.assertions import required_columns, unique_keys
from assay.lint.model_sql.columns import outputs_of
from assay.lint.model_sql.facts import Calculation, Facts, HardCoded
from assay.lint.model_sql.query import ModelQuery, start_of
from assay.sql.syntax.calls import is_word
from assay.sql.syntax.nodes import MARK, conjuncts, own_nodes

_CATALOGS = frozenset({"information_schema", "pg_catalog", "sys", "system", "__tables__"})
_SYSTEM_PREFIXES = ("pg_", "svv_", "stl_", "stv_", "svl_", "sys_", "duckdb_", "sqlite_")
_FEWEST_TERMS = 4  # a calculation with fewer is never complex


def read_facts(query: ModelQuery) -> Facts:
    nodes = list(rows.flow(query, query.root))
    extracting = {id(node) for node in nodes if rows.extracts_json(query, node)}
    steps = {step for node in nodes for step in rows.steps(query, node)}
    return Facts(
        outputs=tuple(outputs_of(query, nodes)),
        steps=tuple(sorted(steps, key=lambda step: (step.line, step.kind))),
        hard_coded=tuple(_hard_coded(query)),
        left_joins=tuple(join for node in nodes for join in rows.left_joins(query, node, extracting)),
        calculations=tuple(dict.fromkeys(each for node in nodes for each in _calculations(query, node))),
        tables=len(rows.stored_tables(query, nodes)),
        computes=any(map(rows.computes, nodes)),
        extracts_json=bool(extracting),
    )


def read_incremental(full: ModelQuery, incremental: ModelQuery, own_id: str) -> list[Any]:
    """The fields of IncrementalSql."""
    before = set(_conditions(full))
    added = [condition for condition in _conditions(incremental) if condition not in before]
    own_reads = [
        sum(query.node_of(table) == own_id for table in query.resolved.stored_tables())
        for query in (full, incremental)
    ]
    cursors = {
        column.name: incremental.line(column)
        for condition in added
        for comparison in own_nodes(condition)
        if isinstance(comparison, exp.GT | exp.GTE | exp.LT | exp.LTE | exp.Between)
        for column in own_nodes(comparison)
        if isinstance(column, exp.Column) and not is_word(column, incremental.syntax)
    }
    limits_rows = bool(added) or own_reads[1] > own_reads[0]
    always_filters = not _row_filters(full).isdisjoint(_row_filters(incremental))
    return [limits_rows, list(cursors.items()), list(_hard_coded(incremental)), always_filters]


def read_test(query: ModelQuery) -> list[Any]:
    """The fields of DataTestSql."""
    return [list(_hard_coded(query)), list(unique_keys(query)), list(required_columns(query))]


def _row_filters(query: ModelQuery) -> set[exp.Expr]:
    clauses = [node.args.get(name) for node in rows.flow(query, query.root) for name in ("where", "having")]
    conditions = (each for clause in clauses if clause for each in conjuncts(clause.this))
    return {each for each in conditions if not rows.is_always_true(each)}


def _conditions(query: ModelQuery) -> Iterator[exp.Expr]:
    for clause in query.root.find_all(exp.Where, exp.Having, exp.Qualify, exp.Join):
        condition = clause.args.get("on") if isinstance(clause, exp.Join) else clause.this
        if condition and not isinstance(clause.parent, exp.Filter):
            yield from (each for each in conjuncts(condition) if not rows.is_always_true(each))


def _hard_coded(query: ModelQuery) -> Iterator[HardCoded]:
    for table in query.resolved.stored_tables():
        names = [part.name.removesuffix(MARK) for part in table.parts]
        first, last = start_of(table.parts[0]), table.parts[-1].meta_get("end")
        start, end = query.in_file(first), query.in_file(last)
        if (start is None or end is None) and query.node_of(table):
            continue
        if _is_system_table([name.lower() for name in names]):
            continue
        if start is None or end is None or end - start != last - (first or 0):
            yield HardCoded(".".join(names), query.line_at(first), None, None)
        else:
            yield HardCoded(".".join(names), query.line_at(first), start, end + 1)


def _is_system_table(names: list[str]) -> bool:
    if len(names) == 1 and (names[0] == "dual" or names[0].startswith(_SYSTEM_PREFIXES)):
        return True
    return not _CATALOGS.isdisjoint(".".join(names).split("."))


def _calculations(query: ModelQuery, select: exp.Expr) -> Iterator[Calculation]:
    """Only what the file itself spells out counts, as a macro's name says what its output is for."""
    for item in select.expressions if isinstance(select, exp.Select) else ():
        if not isinstance(item, exp.Alias) or isinstance(item.this, exp.Column):
            continue
        terms = (each for each in item.this.find_all(exp.Column, exp.Literal) if each.name != MARK)
        leaves = [(leaf, start_of(leaf)) for leaf in terms if not is_word(leaf, query.syntax)]
        written = [(leaf, start or 0) for leaf, start in leaves if query.in_file(start) is not None]
        if len(written) >= _FEWEST_TERMS:
            line = query.line_at(min(start for _, start in written))
            depth = max(_depth(query, leaf, item) for leaf, _ in written)
            last_line = query.line(item.args["alias"])
            yield Calculation(
                item.alias, min(line, query.line(item), last_line), last_line, depth, len(written)
            )


def _depth(query: ModelQuery, leaf: exp.Expr, top: exp.Expr) -> int:
    depth, node = 0, leaf.parent
    while node is not None and node is not top:
        is_branch = isinstance(node, exp.If) and isinstance(node.parent, exp.Case)
        depth += isinstance(node, exp.Func) and not query.is_a(node, exp.Binary, exp.Cast) and not is_branch
        node = node.parent
    return depth
