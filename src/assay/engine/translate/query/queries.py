"""Whole queries: WITH, set operations and VALUES."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from sqlglot import exp

from assay.engine.translate.catalog import Known
from assay.engine.translate.dialect import TranslatedDialect
from assay.engine.translate.expression.handlers import bind_expression
from assay.engine.translate.nested import check_first_literal
from assay.engine.translate.query.arranging import arranged, sorted_output
from assay.engine.translate.query.recursion import check_step
from assay.engine.translate.query.selects import MODIFIERS, bind_select
from assay.engine.translate.query.sources import input_columns, renamed
from assay.engine.translate.query.stored_ctes import every_cell, stored_among
from assay.engine.translate.query.value_tables import gives_values, value_source
from assay.engine.translate.runtime import not_volatile
from assay.engine.translate.scope import Cte, QueryBinder, Scope, fields_at, located, outputs
from assay.engine.translate.stand_ins import holds_stand_in, is_known_as, revealed
from assay.engine.translate.typed import (
    NULL,
    Field,
    Relation,
    Typed,
    column_names,
    finished,
    is_open,
    select_list,
)
from assay.sql.constructs import Construct
from assay.sql.problems import Code, QueryProblem, SqlError, UnknownSyntax, UnsupportedSql
from assay.sql.syntax.nodes import offset_of, only, unsupported
from assay.sql.syntax.parsing import Parsed, parse
from assay.sql.tables import TableName
from assay.sql.types import UNKNOWN, Column, Kind, SqlType, Unnamed

_OPEN_STAR = "Selecting * from a value of unknown type is not supported. Declare its type."


@dataclass(frozen=True)
class Translation:
    sql: str
    columns: tuple[Column, ...]
    tables_read: frozenset[int]
    checks_without_rows: Mapping[str, bool]  # as in `Binder`
    shown: tuple[str, ...]  # SQL for the value of each column, which fails for a stand-in
    reads_zone: bool
    names: Mapping[str, tuple[str | None, Sequence[str]]]  # as in `QueryBinder`
    whole_ctes: str = ""  # a query that works out every cell of the CTEs that the warehouse stores

    @cached_property
    def columns_read(self) -> frozenset[tuple[int, int]]:
        return input_columns(self.sql + self.whole_ctes)


@lru_cache(maxsize=256)
def translate(
    sql: str,
    dialect: TranslatedDialect,
    tables: tuple[tuple[TableName, tuple[Column, ...]], ...],
    as_type: SqlType | None = None,
) -> Translation:
    """With `as_type`, the query has one column, which is cast to that type."""
    binder = QueryBinder(
        dialect,
        tables,
        expression=bind_expression,
        query=bind_query,
        own_expression=dialect.own_expression,
        own_source=dialect.own_source,
    )
    problems, columns = binder.problems, None
    try:
        relation = _whole_query(parse(sql, dialect), binder, as_type)
        columns = tuple(Column(field.name, binder.settled(field.value).type) for field in relation.fields)
    except QueryProblem as problem:
        problems.add(problem)
    except (ArithmeticError, ValueError) as error:
        problems.add(UnsupportedSql(f"A literal in the query is not supported ({error})."))
    except RecursionError:
        problems.add(UnsupportedSql("SQL that is nested this deeply is not supported."))
    if problems.found or columns is None:
        for each in problems.found:
            if isinstance(each, UnknownSyntax):
                each.quote(sql)
        worst = problems.worst()
        worst.columns = None if isinstance(worst, SqlError) else columns
        raise worst
    shown = tuple(revealed(binder, Typed(f"c{at}", column.type)).sql for at, column in enumerate(columns))
    return Translation(
        finished(relation.sql),
        columns,
        frozenset(binder.tables_read),
        binder.checks_without_rows,
        shown,
        binder.reads_zone,
        binder.names,
        every_cell(binder),
    )


def _whole_query(parsed: Parsed, binder: QueryBinder, as_type: SqlType | None) -> Relation:
    (tree, fault), scope = parsed.checked(), Scope(binder, cte_of=parsed.cte_of)
    if fault:
        # sqlglot's tree for such SQL may have holes, on which the binder trips.
        with suppress(AttributeError, LookupError, TypeError), binder.problems.stopping_at_the_first():
            bind_query(tree, scope)
        raise fault.copy()
    relation = bind_query(tree, scope)
    if gives_values(tree):
        fields = value_source("f0_", "t0", outputs(relation.fields, "t0")[0]).fields
        relation = Relation(
            f"SELECT {select_list([f.value.sql for f in fields])} FROM ({relation.sql}) AS t0", fields
        )
    if is_open(relation.fields):
        if binder.dialect.session.trusted is None:
            raise UnsupportedSql(_OPEN_STAR, offset_of(tree.find(exp.Star) or tree))
        relation = replace(relation, fields=tuple(each for each in relation.fields if not is_open([each])))
    if any(holds_stand_in(field.value.type) for field in relation.fields):
        raise UnsupportedSql("A row is not supported if it holds a value that cannot be computed offline.")
    if as_type is None:
        return relation
    value = binder.cast(outputs(relation.fields, "t0")[0], as_type, explicit=True)
    return Relation(f"SELECT {value.sql} AS c0 FROM ({relation.sql}) AS t0", (Field("", value),))


def bind_query(node: exp.Expr, scope: Scope) -> Relation:
    with located(node):
        prefix = ""
        if node.args.get("with_"):
            scope = replace(scope, ctes=dict(scope.ctes))
            prefix = _with(node.args["with_"], scope)
        if isinstance(node, exp.Select):
            relation = bind_select(node, scope)
        else:
            relation = sorted_output(_body(node, scope), node, scope)
        if prefix and relation.sql.startswith("WITH"):
            return replace(relation, sql=f"{prefix}SELECT * FROM ({relation.sql})")
        return replace(relation, sql=prefix + relation.sql)


def _body(node: exp.Expr, scope: Scope) -> Relation:
    if isinstance(node, exp.Subquery):
        only(node, "this", "alias", "joins", *MODIFIERS)
        return bind_query(node.this, scope)
    if isinstance(node, exp.SetOperation):
        return _set_operation(node, scope)
    if isinstance(node, exp.Values):
        return _values(node, scope)
    raise unsupported(node)


def _with(node: exp.Expr, scope: Scope) -> str:
    only(node, "expressions", "recursive")
    binder, is_recursive = scope.binder, False
    names = [_key(cte.args["alias"].this, scope) for cte in node.expressions]
    definitions, stored = [], stored_among(node, scope)
    for index, (name, cte) in enumerate(zip(names, node.expressions, strict=True)):
        with located(cte.args["alias"]):
            only(cte, "this", "alias", "materialized")
            if name in names[:index]:
                raise binder.dialect.refusal(f"The name '{name}' is used twice in WITH.")
            made = Cte(name, binder.new_alias(), (), gives_values(cte.this))
            may_recurse = node.args.get("recursive") or binder.dialect.recurses_without_keyword
            tables = list(filter(_is_bare_name, cte.this.find_all(exp.Table))) if may_recurse else []
            # After RECURSIVE a name of this WITH never means a stored table.
            read = {_key(table.this, scope) for table in tables if node.args.get("recursive")}
            if not read.isdisjoint(names[index + 1 :]):
                raise UnsupportedSql("A CTE that reads a later one is not supported.")
            if (reads := [table for table in tables if scope.cte_of(table) is cte]) or name in read:
                relation, is_recursive = _recursive(cte, made, reads, scope), True
            else:
                relation = bind_query(cte.this, scope)
            fields = renamed(relation.fields, cte.args["alias"].columns, scope)
            scope.ctes[id(cte)] = replace(made, fields=fields)
            definitions.append(f"{made.alias} AS {_keeping(fields, is_recursive, scope)}({relation.sql})")
            binder.definitions.append(definitions[-1])
            if id(cte) in stored:
                binder.stored_ctes.append(made.alias)
    return f"WITH {'RECURSIVE ' if is_recursive else ''}" + ",\n".join(definitions) + "\n"


def _keeping(fields: Sequence[Field], is_recursive: bool, scope: Scope) -> str:
    """DuckDB works out every column of a CTE that it keeps, even one that cannot be computed."""
    dialect = scope.binder.dialect
    if dialect.session.needed is None or is_recursive:
        return ""
    draws = any(is_known_as(field.value.type, Known.UNIQUE) for field in fields)
    return "MATERIALIZED " if draws and dialect.evaluates_ctes_once else "NOT MATERIALIZED "


def _key(identifier: exp.Expr, scope: Scope) -> str:
    return scope.syntax.name_key(scope.binder.name(identifier))


def _is_bare_name(table: exp.Table) -> bool:
    return isinstance(table.this, exp.Identifier) and not table.db


def _recursive(cte: exp.Expr, made: Cte, reads: Sequence[exp.Expr], scope: Scope) -> Relation:
    binder, node, name = scope.binder, cte.this, made.name
    if not isinstance(node, exp.Union):
        raise binder.dialect.refusal(f"The recursive query '{name}' must be a UNION.")
    only(node, "this", "expression", "distinct")
    if node.args.get("distinct"):
        binder.allow(Construct.RECURSIVE_DISTINCT, "Write UNION ALL.")
    check_step(node.expression, reads, binder)
    start = bind_query(node.this, scope)
    fields = renamed(start.fields, cte.args["alias"].columns, scope)
    # A starting column of no known type takes the one that the recursive part gives it.
    for _ in range(2):
        scope.ctes[id(cte)] = replace(made, fields=fields)
        step = bind_query(node.expression, scope)
        types = _common_types(Relation("", fields), step, scope)
        if not any(field.value.is_absent for field in fields):
            break
        fields = tuple(
            Field(f.name, Typed("", t)) if f.value.is_absent else f
            for f, t in zip(fields, types, strict=True)
        )
    for field, type_ in zip(fields, types, strict=True):
        if field.value.type != type_:
            raise binder.dialect.refusal(
                f"The column '{field.name}' of the recursive query '{name}' starts as "
                f"{field.value.type.name} but becomes {type_.name}. Cast its first value.",
                code=Code.TYPE_MISMATCH,
            )
    if node.args.get("distinct") and _has_keys(fields, scope):
        raise UnsupportedSql("A recursive UNION without ALL is not supported for these column types.")
    operator = "UNION" if node.args.get("distinct") else "UNION ALL"
    return Relation(f"({_as(start, types, scope)}) {operator} ({_as(step, types, scope)})", fields)


def _common_types(left: Relation, right: Relation, scope: Scope) -> list[SqlType]:
    gaps = [[is_open([field]) for field in side.fields] for side in (left, right)]
    if gaps[0] != gaps[1] and any(gaps[0] + gaps[1]):
        raise UnsupportedSql(_OPEN_STAR)
    if len(left.fields) != len(right.fields):
        raise SqlError(
            f"The queries that are combined have {len(left.fields)} and {len(right.fields)} columns.",
            code=Code.COLUMN_COUNT,
        )
    binder, pairs = scope.binder, [(a.value, b.value) for a, b in zip(left.fields, right.fields, strict=True)]
    return [
        UNKNOWN if binder.problems.found and (a.is_absent or b.is_absent) else binder.common_type([a, b])
        for a, b in pairs
    ]


def _as(relation: Relation, types: Sequence[SqlType], scope: Scope) -> str:
    if [field.value.type for field in relation.fields] == types:
        return relation.sql
    alias = scope.binder.new_alias()
    values = [
        scope.binder.cast(v, type_).sql
        for v, type_ in zip(outputs(relation.fields, alias), types, strict=True)
    ]
    return f"SELECT {select_list(values)} FROM ({relation.sql}) AS {alias}"


def _has_keys(fields: Sequence[Field], scope: Scope) -> bool:
    return any(scope.binder.key(field.value) != field.value.sql for field in fields_at("t0", fields))


def _aligned(left: Relation, right: Relation, node: exp.Expr, scope: Scope) -> tuple[Relation, Relation]:
    """Gives both sides of BY NAME the same columns in the same order."""
    dialect = scope.binder.dialect
    mode = (node.text("side") or node.text("kind")).upper() or dialect.union_by_name
    first, second = ({dialect.name_key(f.name): f.name for f in side.fields} for side in (left, right))
    if is_open(left.fields) or is_open(right.fields):
        raise UnsupportedSql(_OPEN_STAR)
    is_named = not any(isinstance(field.name, Unnamed) for field in (*left.fields, *right.fields))
    if not is_named or len(first) < len(left.fields) or len(second) < len(right.fields):
        raise dialect.refusal("BY NAME needs each column to have a name of its own.")
    if mode == "STRICT" and (odd := sorted(first.keys() ^ second.keys())):
        raise SqlError(f"The column '{odd[0]}' is on only one side of BY NAME.")
    if mode in ("INNER", "LEFT") and first.keys().isdisjoint(second):
        raise SqlError("The two sides of BY NAME have no column in common.")
    names = {key: name for key, name in first.items() if mode != "INNER" or key in second}
    if mode in ("FULL", "OUTER"):
        names |= {key: name for key, name in second.items() if key not in first}

    def arrange(side: Relation, keys: Iterable[str]) -> Relation:
        alias = scope.binder.new_alias()
        values = dict(zip(keys, outputs(side.fields, alias), strict=True))
        fields = tuple(Field(name, values.get(key, NULL)) for key, name in names.items())
        return Relation(
            f"SELECT {select_list([f.value.sql for f in fields])} FROM ({side.sql}) AS {alias}", fields
        )

    return arrange(left, first), arrange(right, second)


def _is_other_operation(side: exp.Expr, node: exp.Expr) -> bool:
    return isinstance(side, exp.SetOperation) and (
        side.key != node.key or bool(side.args.get("distinct")) != bool(node.args.get("distinct"))
    )


def _left_open(one: Typed, other: Typed, type_: SqlType, node: exp.Expr, scope: Scope) -> Typed:
    """A column of two queries that meet a third, which may yet give their literals a type."""
    if one == other == NULL:
        return NULL
    is_chain = isinstance(node, exp.Union) and isinstance(node.parent, exp.Union) and node.arg_key == "this"
    are_literals = all(value.untyped or value.guessed for value in (one, other))
    return Typed("", type_, guessed=is_chain and are_literals and scope.syntax.has_value_tables)


def _check_literals_become(type_: SqlType, scope: Scope) -> None:
    if type_.kind not in (*scope.binder.dialect.literal_kinds, Kind.UNKNOWN):
        raise scope.binder.dialect.refusal(
            f"Text is used as {type_.name} without a cast.", code=Code.TYPE_MISMATCH
        )


def _set_operation(node: exp.Expr, scope: Scope) -> Relation:
    binder, operator = scope.binder, node.key.upper()
    by_name = ("by_name", "side", "kind") if node.args.get("by_name") and binder.dialect.union_by_name else ()
    only(node, "this", "expression", "distinct", *by_name, *MODIFIERS)
    left, right = bind_query(node.this, scope), bind_query(node.expression, scope)
    with located(node.expression):
        if any(_is_other_operation(side, node) for side in (node.this, node.expression)):
            binder.allow(Construct.MIXED_SET_OPERATIONS, "Put brackets around one of the operations.")
        if by_name:
            left, right = _aligned(left, right, node, scope)
        types = _common_types(left, right, scope)
        for one, other, type_ in zip(left.fields, right.fields, types, strict=True):
            check_first_literal(binder, [one.value, other.value], type_)
            if isinstance(node.this, exp.Union) and one.value.guessed:
                _check_literals_become(type_, scope)
    goes_on = isinstance(node.parent, exp.SetOperation) and not binder.dialect.types_unions_in_pairs
    fields = tuple(
        Field(
            one.name, _left_open(one.value, other.value, type_, node, scope) if goes_on else Typed("", type_)
        )
        for one, other, type_ in zip(left.fields, right.fields, types, strict=True)
    )
    first, second = _as(left, types, scope), _as(right, types, scope)
    is_distinct = bool(node.args.get("distinct"))
    if (operator == "UNION" and not is_distinct) or not _has_keys(fields, scope):
        return Relation(f"({first}) {operator}{'' if is_distinct else ' ALL'} ({second})", fields)
    sql = f"({first}) UNION ALL ({second})"
    if operator != "UNION":
        alias = binder.new_alias()
        keys = not_volatile(", ".join(binder.key(field.value) for field in fields_at(alias, fields)))
        both = f"SELECT *, true AS is_left FROM ({first}) UNION ALL SELECT *, false FROM ({second})"
        # A row of the left is matched if the right has as many copies as there have been of it so far.
        copy = "1" if is_distinct else f"row_number() OVER (PARTITION BY is_left, {keys})"
        matched = f"{copy} <= count(*) FILTER (WHERE NOT is_left) OVER (PARTITION BY {keys})"
        kept = matched if operator == "INTERSECT" else f"NOT {matched}"
        sql = f"SELECT {column_names(len(fields))} FROM ({both}) AS {alias} QUALIFY is_left AND {kept}"
    unique = list(range(len(fields))) if is_distinct else []
    return arranged(Relation(sql, fields), None, scope, [], unique, len(fields))


def _values(node: exp.Expr, outer: Scope) -> Relation:
    only(node, "expressions", "alias", "joins", *MODIFIERS)
    scope = outer.inner()
    rows = [[scope.bind(cell) for cell in row.expressions] for row in node.expressions]
    if len({len(row) for row in rows}) != 1 or not rows[0]:
        raise SqlError("The rows of VALUES must all have the same length.")
    columns = [scope.binder.unified(column) for column in zip(*rows, strict=True)]
    listed = ", ".join(f"({', '.join(cell.sql for cell in row)})" for row in zip(*columns, strict=True))
    fields = tuple(
        Field(scope.binder.dialect.fold(f"column{index + 1}"), Typed("", column[0].type))
        for index, column in enumerate(columns)
    )
    return Relation(f"SELECT * FROM (VALUES {listed}) AS v({column_names(len(fields))})", fields)
