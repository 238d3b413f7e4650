"""The FROM clause."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlglot import exp

from assay.core.suggest import did_you_mean, nearest
from assay.engine.translate.catalog import Role
from assay.engine.translate.expression.predicates import compare
from assay.engine.translate.expression.user_calls import bind_arguments, is_trusted, names_in
from assay.engine.translate.overloads import apply, declared, emit, resolve
from assay.engine.translate.query.full_joins import check_equality
from assay.engine.translate.query.pivots import pivoted
from assay.engine.translate.query.value_tables import elements_query, gives_values, unnested, value_source
from assay.engine.translate.scope import Joined, Scope, Source, fields_at, located
from assay.engine.translate.stand_ins import read_again
from assay.engine.translate.typed import ABSENT, NULL, OPEN, Field, Typed, is_open, reference, select_list
from assay.sql.constructs import Construct
from assay.sql.problems import Code, MissingTable, SqlError, UnsupportedSql
from assay.sql.syntax.nodes import MARK, function_name, offset_of, only, unsupported
from assay.sql.tables import TableName
from assay.sql.types import UNKNOWN


def input_name(index: int) -> str:
    return f"input{index}"


def input_columns(sql: str) -> frozenset[tuple[int, int]]:
    """The places of the inputs and columns that translated SQL may read. It names each through an alias.

    One that is named in another way, as the row above in a hierarchy is, may be of any input.
    """
    named: dict[str, set[int]] = defaultdict(set)
    for alias, column in set(re.findall(r"(t\d+)?\.c(\d{1,9})", sql)):
        named[alias].add(int(column))
    reads = re.findall(r"input(\d{1,9}) AS (t\d+)", sql)
    return frozenset((int(index), column) for index, alias in reads for column in named[alias] | named[""])


def bind_from(first: exp.Expr, joins: Sequence[exp.Expr], scope: Scope, before: Joined) -> Joined:
    """`before` is what stands to the left, which only a lateral item may read."""
    listed, current = Joined(), _item(first, scope, before)
    for join in joins:
        with located(join):
            only(join, "this", "on", "using", "side", "kind", "method")
            if any(value for part, value in join.args.items() if part != "this"):
                current = _join(current, join, scope, before.beside(listed))
            else:  # a comma, which binds less tightly than JOIN
                listed = _crossed(listed, current)
                current = _item(join.this, scope, before.beside(listed))
    joined = _crossed(listed, current)
    names = [(source.name, source.table) for source in joined.sources if source.name]
    if repeated := [name for name in names if names.count(name) > 1]:
        scope.binder.allow(Construct.REPEATED_TABLE_NAME, "Give each its own alias.")
        raise scope.binder.dialect.refusal(f"The table name '{repeated[0][0]}' is used twice in FROM.")
    return joined


def _crossed(left: Joined, right: Joined) -> Joined:
    return left.beside(right, f"{left.sql}, {right.sql}") if left.sql else right


def _join(left: Joined, join: exp.Expr, scope: Scope, before: Joined) -> Joined:
    binder = scope.binder
    side, kind, method = (join.text(part).upper() for part in ("side", "kind", "method"))
    is_semi = kind in ("SEMI", "ANTI") and side in ("", "LEFT") and binder.dialect.has_semi_joins
    if (kind not in ("", "INNER", "OUTER", "CROSS") and not is_semi) or method not in ("", "NATURAL"):
        raise UnsupportedSql(f"{method or kind} JOIN is not supported.")
    right = _item(join.this, scope, before.beside(left))
    left = _optional(left) if side in ("RIGHT", "FULL") else left
    right = _optional(right) if side in ("LEFT", "FULL") else right
    both, is_lateral = left.beside(right), right.sql.startswith("LATERAL")
    if kind == "CROSS":
        only(join, "this", "kind")
        return left.beside(right, f"{left.sql} CROSS JOIN {right.sql}")

    def joined(condition: str, fields: Sequence[Field]) -> Joined:
        if is_semi:
            return replace(left, sql=f"{left.sql} {kind} JOIN {right.sql} ON {condition}")
        item = right.sql
        if is_lateral and side == "LEFT" and condition != "true":  # DuckDB takes only simple conditions there
            item, condition = (
                f"LATERAL (SELECT * FROM {item} WHERE {condition}) AS {right.sources[0].alias}",
                "true",
            )
        return Joined(f"{left.sql} {side or 'INNER'} JOIN {item} ON {condition}", both.sources, tuple(fields))

    if on := join.args.get("on"):
        inside = scope.seeing(both.sources, both.fields)
        condition = inside.condition(on)
        if side == "FULL" and binder.dialect.full_joins_need_equality and on.find(exp.Column):
            check_equality(on, (left.sources, right.sources), inside)
        return joined(condition, both.fields)
    if method:
        names = [field.name for field in left.fields if scope.matching(field.name, right.fields)]
    elif join.args.get("using"):
        names = [binder.name(n.this if isinstance(n, exp.Column) else n) for n in join.args["using"]]
    elif binder.dialect.joins_without_condition in ("any", "lateral" if is_lateral else "any"):
        names = []
    else:
        raise binder.dialect.refusal("Syntax error: this JOIN needs ON or USING.")
    if len(set(map(binder.dialect.name_key, names))) < len(names):
        raise UnsupportedSql("Naming a column twice in USING is not supported.")
    tests, merged, rest = [], [], list(both.fields)
    for name in names:
        pair = [_shared(name, half, scope) for half in (left, right)]
        tests.append(compare(binder, "=", pair[0].value, pair[1].value).sql)
        first, second = binder.unified([field.value for field in pair])
        sql = {"RIGHT": second.sql, "FULL": f"coalesce({first.sql}, {second.sql})"}.get(side, first.sql)
        merged.append(Field(pair[0].name, Typed(sql, first.type)))
        rest = [field for field in rest if field not in pair]
    result = joined(" AND ".join(tests) or "true", (*merged, *rest))
    if not (merged and binder.dialect.hides_using_columns):
        return result
    gone = [field for field in both.fields if field not in rest]
    kept = [replace(each, fields=tuple(f for f in each.fields if f not in gone)) for each in result.sources]
    return replace(result, sources=(*kept, Source(None, None, kept[0].alias, tuple(merged))))


def _optional(side: Joined) -> Joined:
    return replace(side, sources=tuple(replace(source, is_optional=True) for source in side.sources))


def _shared(name: str, half: Joined, scope: Scope) -> Field:
    found = scope.matching(name, half.fields)
    if not found and is_open(half.fields):
        return Field(name, ABSENT)
    if not found:
        hint = did_you_mean(name, [field.name for field in half.fields])
        raise SqlError(
            f"The column '{name}' in USING does not exist on both sides of the join.{hint}",
            code=Code.UNKNOWN_COLUMN,
            name=name,
        )
    if len(found) > 1:
        raise SqlError(
            f"The column name '{name}' in USING is ambiguous.", code=Code.AMBIGUOUS_NAME, name=name
        )
    return found[0]


def _item(node: exp.Expr, scope: Scope, before: Joined) -> Joined:
    with located(node):
        pivots = node.args.get("pivots") if scope.binder.dialect.pivot_names else None
        if pivots:  # the tree is shared, so they are left out of a shallow copy
            parts, node = node.args, type(node)()
            node.args = {**parts, "pivots": None}
        item = _single_item(node, scope, before)
        for pivot in pivots or ():
            relation = pivoted(
                pivot, item.sql, scope.seeing((), ()).inner().seeing(item.sources, item.fields)
            )
            item = _aliased(f"({relation.sql})", relation.fields, pivot, scope)
        if not (joins := node.args.get("joins")):
            return item
        for join in joins:
            item = _join(item, join, scope, before)
        return Joined(f"({item.sql})", item.sources, item.fields)


def _single_item(node: exp.Expr, scope: Scope, before: Joined) -> Joined:
    binder, inner = scope.binder, node.this
    lateral = scope.seeing(before.sources, before.fields)
    if (own := binder.own_source(binder, node, lateral)) is not None:
        return own
    if (unknown := _unknown_function(node, lateral)) is not None:
        return unknown
    if binder.dialect.has_value_tables and (found := unnested(node, lateral)):
        sql, source, offset = found
        return Joined(sql, (source,), source.fields + offset)
    if isinstance(node, exp.Unnest):
        only(node, "expressions", "alias", "offset", "joins")
        return _function("unnest", node.expressions, node, node.args.get("offset"), lateral)
    if isinstance(node, exp.Lateral) and isinstance(inner, exp.Unnest):
        only(node, "this", "alias", "ordinality")
        numbered = node.args.get("ordinality") or inner.args.get("offset")
        return _function(
            "unnest", inner.expressions, node if node.args.get("alias") else inner, numbered, lateral
        )
    if isinstance(node, exp.Table | exp.Lateral) and isinstance(inner, exp.Anonymous):
        only(node, "this", "alias", "ordinality", "joins", "view", "outer")
        return _function(function_name(inner), inner.expressions, node, node.args.get("ordinality"), lateral)
    if isinstance(node, exp.Table):
        return _table(node, scope)
    if isinstance(node, exp.Lateral) and isinstance(inner, exp.Subquery):
        only(node, "this", "alias")
        binder.allow(Construct.LATERAL)
        _check_alias(node, scope)
        relation = binder.query(inner, lateral)
        return _aliased(f"LATERAL ({relation.sql})", relation.fields, node if node.alias else inner, scope)
    if isinstance(node, exp.Subquery) and (
        isinstance(inner, exp.Table) or (isinstance(inner, exp.Subquery) and inner.args.get("joins"))
    ):
        only(node, "this", "joins")
        return _item(inner, scope, before)
    if isinstance(node, exp.Subquery | exp.Values):
        _check_alias(node, scope)
        relation = binder.query(node, scope.seeing((), ()))
        return _aliased(f"({relation.sql})", relation.fields, node, scope, as_values=gives_values(node))
    raise unsupported(node)


def _unknown_function(node: exp.Expr, scope: Scope) -> Joined | None:
    """The call of a function that has a schema, or is taken on trust. It may give any columns."""
    call = node.this if isinstance(node, exp.Table | exp.Lateral | exp.TableFromRows) else None
    if isinstance(call, exp.Anonymous) and function_name(call) == "table" and call.expressions:
        call = call.expressions[0]
    if call is None or not isinstance(
        last := call.expression if isinstance(call, exp.Dot) else call, exp.Anonymous
    ):
        return None
    path = [*filter(None, (node.text("catalog"), node.text("db"))), *names_in(call)]
    if is_trusted(path, scope):
        bind_arguments(last, scope)
    elif len(path) == 1:
        return None
    else:
        name = ".".join(path).replace(MARK, "")
        message = f"The function {name}() in FROM is not supported."
        problem = UnsupportedSql(message, offset_of(node), code=Code.UNKNOWN_FUNCTION, name=name)
        scope.binder.problems.pass_over(problem)
    fields = [*(Field("", ABSENT) for _ in node.alias_column_names), OPEN]
    return _aliased("", fields, node, scope, function_name(last))


def _check_alias(node: exp.Expr, scope: Scope) -> None:
    if not (node.alias or (node.this and node.this.alias)):
        scope.binder.allow(Construct.UNNAMED_SUBQUERY, "Give it an alias.")


def _table(node: exp.Table, scope: Scope) -> Joined:
    only(node, "this", "db", "catalog", "alias", "joins")
    binder = scope.binder
    name = binder.name(node.this)
    binder.table_reads += 1
    if cte := scope.ctes.get(id(scope.cte_of(node.this.parent))):  # the node itself may be a copy
        binder.names.setdefault(cte.alias, (cte.name, [field.name for field in cte.fields]))
        is_anew, cte.is_read = cte.is_read and not binder.dialect.evaluates_ctes_once, True
        return _aliased(
            cte.alias,
            _read_again(cte.fields, scope) if is_anew else cte.fields,
            node,
            scope,
            name,
            as_values=cte.gives_values,
        )
    written = [part.name.removesuffix(MARK) for part in node.parts]
    found = [index for index, (table, _) in enumerate(binder.tables) if table.answers_to(written)]
    if not found:
        if binder.dialect.has_dual and [part.lower() for part in written] == ["dual"]:
            column = Field(binder.dialect.fold("column1"), Typed("", binder.dialect.families["text"]))
            return _aliased("(SELECT CAST(NULL AS VARCHAR) AS c0)", [column], node, scope, name)
        if not node.db and (meant := nearest(name, [cte.name for cte in scope.ctes.values()], cutoff=0.8)):
            raise SqlError(
                f"There is no table '{name}'. Did you mean '{meant}'?", code=Code.UNKNOWN_TABLE, name=name
            )
        raise MissingTable(written[-1])
    if len({binder.tables[index][0] for index in found}) > 1:
        raise SqlError(
            f"The table name '{'.'.join(written)}' is ambiguous. Give its schema.", code=Code.AMBIGUOUS_NAME
        )
    fields = [Field(str(column.name), Typed("", column.type)) for column in binder.tables[found[-1]][1]]
    if found[-1] in binder.tables_read:
        fields = _read_again(fields, scope)
    binder.tables_read.add(found[-1])
    item = _aliased(
        input_name(found[-1]),
        fields,
        node,
        scope,
        name,
        table=None if node.alias else binder.tables[found[-1]][0],
    )
    return _without_pseudo_columns(item, binder.tables[found[-1]][0], scope)


def _without_pseudo_columns(item: Joined, table: TableName, scope: Scope) -> Joined:
    dialect, (source,) = scope.binder.dialect, item.sources
    if not (kinds := dialect.pseudo_columns(table.identifier)):
        return item
    given = {field.name.lower(): field.value for field in source.fields if not field.value.is_absent}
    pseudo = tuple(
        Field(name, given.get(name) or scope.binder.cast(NULL, dialect.type_of(kind)))
        for name, kind in kinds.items()
    )
    fields = tuple(field for field in source.fields if field.name.lower() not in kinds)
    return Joined(item.sql, (replace(source, fields=fields, pseudo=pseudo),), fields)


def _read_again(fields: Sequence[Field], scope: Scope) -> list[Field]:
    return [Field(f.name, replace(f.value, type=read_again(scope.binder, f.value.type))) for f in fields]


def _function(name: str, nodes: Sequence[exp.Expr], node: exp.Expr, numbered: object, scope: Scope) -> Joined:
    binder = scope.binder
    try:
        with located(node):
            role = declared(binder, name)[0].role
    except UnsupportedSql as problem:
        binder.problems.pass_over(problem)
        return _aliased("", [*(Field("", ABSENT) for _ in node.alias_column_names), OPEN], node, scope, name)
    if role is not Role.ROWS:
        raise UnsupportedSql(f"{name}() in FROM is not supported.")
    binder.node = node
    args = [scope.bind(arg) for arg in nodes]
    if name == "unnest" and len(args) > 1:
        arrays = [Field(name, apply(binder, name, arg)) for arg in args]
    else:
        call = resolve(binder, name, args)
        arrays = [Field(column, apply(binder, part, *args)) for column, part in call.overload.columns] or [
            Field(binder.name(node.args["alias"].this) if node.alias else name, emit(binder, call))
        ]
    columns = [f"unnest({array.value.sql})" for array in arrays]
    fields = [Field(a.name, Typed("", a.value.type.element or a.value.type)) for a in arrays]
    if numbered:
        lengths = ", ".join(f"len({array.value.sql})" for array in arrays)
        columns.append(f"unnest(generate_series(1, greatest({lengths})))")
        fields.append(Field("ordinality", Typed("", binder.dialect.families["int8"])))
    extra = [numbered] if isinstance(numbered, exp.Identifier) else []  # sqlglot moves UNNEST's last alias
    item = _aliased(f"LATERAL (SELECT {select_list(columns)})", fields, node, scope, name, extra=extra)
    return replace(item, sources=(replace(item.sources[0], is_scalar=len(fields) == 1),))


def lateral_table(
    scope: Scope,
    node: exp.Expr,
    array: Typed,
    columns: Callable[[Typed, Typed], Sequence[Field]],
    name: str | None = None,
    outer: bool = False,
) -> Joined:
    """An item of FROM with a row for each element of an array, which may be of unknown type.

    `columns` is given the element and its position, from 0. `node` holds the alias, if there is one. With
    `outer`, an empty or NULL array gives one row, in which both are NULL.
    """
    binder, alias = scope.binder, scope.binder.new_alias()
    element, rows = array.type.element or UNKNOWN, elements_query(scope, array, outer)
    fields = columns(
        Typed(reference(alias, "c0"), element), Typed(reference(alias, "c1"), binder.dialect.families["int8"])
    )
    listed = select_list([binder.settled(field.value).sql for field in fields])
    return _aliased(f"LATERAL (SELECT {listed} FROM ({rows}) AS {alias})", fields, node, scope, name)


def renamed(fields: Sequence[Field], names: Sequence[exp.Expr], scope: Scope) -> tuple[Field, ...]:
    if len(names) > len(fields):
        raise SqlError(
            f"{len(names)} column names are given for {len(fields)} columns.", code=Code.COLUMN_COUNT
        )
    binder = scope.binder
    if 0 < len(names) < len(fields):
        binder.allow(Construct.SHORT_NAME_LIST)
    named = [_named(field, name, scope) for field, name in zip(fields, names, strict=False)]
    return tuple(Field(field.name, binder.settled(field.value)) for field in (*named, *fields[len(names) :]))


def _named(field: Field, name: exp.Expr, scope: Scope) -> Field:
    """A function that gives records is told their types, as in `f() as t (a int)`."""
    binder = scope.binder
    if isinstance(name, exp.ColumnDef) and field == Field("", ABSENT):
        type_ = binder.dialect.parse_type(name.args["kind"].sql(binder.dialect.sqlglot_name))
        return Field(binder.name(name.this), binder.cast(ABSENT, type_))
    return Field(binder.name(name), field.value)


def _aliased(
    sql: str,
    fields: Sequence[Field],
    node: exp.Expr,
    scope: Scope,
    name: str | None = None,
    table: TableName | None = None,
    extra: Sequence[exp.Expr] = (),
    as_values: bool = False,
) -> Joined:
    written, alias = node.args.get("alias"), scope.binder.new_alias()
    if written is not None and written.this is not None:
        name = scope.binder.name(written.this)
    visible = fields_at(alias, renamed(fields, [*(written.columns if written else ()), *extra], scope))
    scope.binder.names[alias] = (name, [field.name for field in visible])
    source = value_source(name, alias, visible[0].value) if as_values else Source(name, table, alias, visible)
    return Joined(f"{sql} AS {alias}", (source,), source.fields)
