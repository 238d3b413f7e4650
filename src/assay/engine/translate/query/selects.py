"""One SELECT."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from assay.engine.translate.catalog import Role
from assay.engine.translate.expression.constructors import implied_name
from assay.engine.translate.expression.correlation import check_correlation
from assay.engine.translate.expression.ordering import bind_window, window_name
from assay.engine.translate.query.arranging import (
    arranged,
    bare_name,
    distinct_columns,
    order_items,
    ordinal,
    sorted_column,
)
from assay.engine.translate.query.grouping import Grouping
from assay.engine.translate.query.sources import bind_from
from assay.engine.translate.query.stars import expanded
from assay.engine.translate.scope import Item, Joined, Scope, located
from assay.engine.translate.typed import OPEN, REFERENCE, Field, Relation, Typed, select_list
from assay.sql.constructs import Clause, Construct
from assay.sql.problems import Code, SqlError, UnsupportedSql
from assay.sql.syntax.nodes import offset_of, only, star_of

MODIFIERS = ("with_", "order", "limit", "offset")
_CLAUSES = ("expressions", "distinct", "from_", "joins", "where", "group", "having", "qualify", "windows")


def bind_select(node: exp.Expr, outer: Scope) -> Relation:
    binder, scope, args = outer.binder, outer.inner(), node.args
    only(
        node,
        *_CLAUSES,
        *binder.dialect.own_clauses,
        *MODIFIERS,
        *(["kind"] if binder.dialect.has_value_tables else []),
    )
    written, earlier_reads = _written_items(node, scope), binder.table_reads
    scope.group_alias = binder.new_alias()
    rows = ""
    if args.get("from_"):
        joined = bind_from(args["from_"].this, args.get("joins") or (), scope, Joined())
        scope.sources, scope.fields, rows = list(joined.sources), list(joined.fields), f" FROM {joined.sql}"
    reads_a_table = binder.table_reads > earlier_reads
    for window in args.get("windows") or ():
        if scope.windows.setdefault(window_name(window.this, scope), window) is not window:
            raise binder.dialect.refusal(f"The window '{window.name}' is defined twice.", offset_of(window))
    items = _items(node, written, scope)
    if args.get("where"):
        with scope.binding(Clause.WHERE):
            rows += f" WHERE {scope.condition(args['where'].this)}"
    grouping = _grouping(args.get("group"), items, scope)

    with scope.binding(Clause.SELECT, *scope.ANY_CALL):
        fields = [Field(item.name, item.bind(scope)) for item in items]
    if binder.problems.found and binder.dialect.calls_give_columns:
        for at, item in enumerate(items):
            if (
                isinstance(item.node, exp.Anonymous)
                and item.node.parent is node
                and fields[at].value.is_absent
            ):
                fields[at] = OPEN
    is_summary = bool(args.get("group") or scope.aggregates)
    with scope.binding(Clause.ORDER_BY, *scope.ANY_CALL):
        columns = list(fields)
        sorted_by = [sorted_column(item.this, columns, len(fields), scope) for item in order_items(node)]
        distinct = distinct_columns(node, columns, len(fields), sorted_by, scope)
    if scope.windows and binder.dialect.checks_unused_windows:
        aside = replace(scope, aggregates={}, calls=[], loose_reads=[])
        with aside.binding(Clause.WINDOW, Role.AGGREGATE):
            for window in scope.windows.values():
                bind_window(aside, window)
    if scope.aggregates and not is_summary:
        binder.allow(Construct.AGGREGATE_ONLY_IN_ORDER)
    conditions = ""
    if args.get("having"):
        with scope.binding(Clause.HAVING, Role.AGGREGATE):
            conditions += f" WHERE {scope.condition(args['having'].this)}"
    if args.get("qualify"):
        with located(args["qualify"]), scope.binding(Clause.QUALIFY, Role.AGGREGATE, Role.WINDOW):
            binder.allow(Construct.QUALIFY)
            if not node.find(exp.Window):
                raise SqlError("QUALIFY needs a window function, in its condition or in the select list.")
            conditions += f" QUALIFY {scope.condition(args['qualify'].this)}"

    if args.get("having") and not is_summary:
        binder.allow(Construct.HAVING_ALONE)
    if not args.get("from_") and (scope.calls or any(map(args.get, ("distinct", "where", "group", "order")))):
        binder.allow(Construct.CLAUSES_WITHOUT_FROM, "Add FROM (SELECT 1).")

    if position := _array_order(node, scope):
        sorted_by = [len(columns)]
        columns.append(Field("", position))
    if args.get("kind") and args["kind"] != "STRUCT" and len(fields) != 1:
        raise SqlError("SELECT AS VALUE must give one column.")

    listed = select_list([column.value.sql for column in columns])
    if args.get("group") or args.get("having") or scope.aggregates:
        listed, conditions = grouping.per_group(listed), grouping.per_group(conditions)
        if not binder.dialect.finds_keys_in_expressions:
            wholes = [(item.node, field) for item, field in zip(items, fields, strict=True)]
            wholes += [(item, columns[at]) for item, at in zip(order_items(node), sorted_by, strict=False)]
            grouping.check_each_read([(written, field.value) for written, field in wholes if written])
        rows = grouping.source(rows)
    relation = Relation(f"SELECT {listed}{rows}{conditions}", tuple(columns))
    check_correlation(node, relation.sql, scope, reads_a_table)
    return arranged(relation, node, outer, sorted_by, distinct, len(fields))


def _written_items(node: exp.Expr, scope: Scope) -> dict[int, Item]:
    """All but the stars, which must wait for FROM."""
    binder, items = scope.binder, {}
    for place, written in enumerate(node.expressions):
        if isinstance(written, exp.Alias):
            items[place] = item = Item(binder.name(written.args["alias"]), written.this, place)
            first = scope.items.setdefault(binder.dialect.name_key(item.name), item)
            first.is_repeated = first is not item
        elif not star_of(written):
            items[place] = Item("", written, place)
    return items


def _items(node: exp.Expr, written: dict[int, Item], scope: Scope) -> list[Item]:
    dialect, items = scope.binder.dialect, []
    for place, entry in enumerate(node.expressions):
        if star := star_of(entry):
            with located(entry):
                items += expanded(entry, star, scope)
            continue
        item = written[place]
        if not isinstance(entry, exp.Alias):
            name = implied_name(entry, scope) if dialect.has_structs else ""
            item.name = name or ("" if node.args.get("kind") else dialect.output_name(entry, len(items)))
            if name or (dialect.alias_clauses and isinstance(entry, exp.Column)):
                scope.items.setdefault(dialect.name_key(item.name), item)
        items.append(item)
    if not items:
        raise UnsupportedSql("A SELECT of no columns is not supported.")
    return items


def _grouping(node: exp.Expr | None, items: Sequence[Item], scope: Scope) -> Grouping:
    if node is None or not (node.args.get("all") and scope.binder.dialect.groups_by_all):
        return Grouping(scope, node, lambda key: _group_key(key, items, scope))
    only(node, "all")
    with scope.binding(Clause.SELECT, *scope.ANY_CALL):
        values = [item.bind(scope) for item in items]
    keys = [
        exp.Literal.number(index + 1)
        for index, (item, value) in enumerate(zip(items, values, strict=True))
        if not item.calls and (REFERENCE.search(value.sql) or item.node is None or item.node.find(exp.Column))
    ]
    return Grouping(scope, exp.Group(expressions=keys) if keys else None, lambda k: values[int(k.name) - 1])


def _array_order(node: exp.Expr, scope: Scope) -> Typed | None:
    """A plain query of one array keeps the array's order, on which ARRAY(subquery) commonly relies."""
    is_plain = not (
        scope.aggregates or any(node.args.get(part) for part in ("order", "group", "having", "distinct"))
    )
    return scope.sources[0].position if is_plain and len(scope.sources) == 1 else None


def _group_key(node: exp.Expr, items: Sequence[Item], scope: Scope) -> Typed:
    if (position := ordinal(node, len(items), scope)) is not None:
        return items[position].bind(scope)
    dialect, name = scope.binder.dialect, bare_name(node, scope)
    named = [item for item in items if name and dialect.name_key(item.name) == dialect.name_key(name)]
    if not (name and named):
        return scope.bind(node)
    if scope.matching(name, scope.fields) and Clause.GROUP_BY not in dialect.aliases_before_columns:
        is_shared = len(scope.matching(name, scope.fields)) > 1
        if is_shared and len(named) == 1 and not named[0].is_renaming and dialect.alias_clauses:
            return named[0].bind(scope)
        if not (dialect.is_complete or Clause.GROUP_BY in dialect.alias_clauses) and named[0].bind(
            scope
        ) != scope.bind(node):
            raise UnsupportedSql(f"'{name}' in GROUP BY as both a column and an alias is not supported.")
        return scope.bind(node)
    if len(named) > 1 and (dialect.has_value_tables or len({item.bind(scope) for item in named}) > 1):
        raise SqlError(f"'{name}' in GROUP BY is ambiguous.", code=Code.AMBIGUOUS_NAME, name=name)
    scope.binder.allow(Construct.ALIAS_IN_GROUP_BY, "Write its position.")
    return named[0].bind(scope)
