"""Each column of a query, and its rows, written out down to the inputs.

The names of CTEs and aliases, brackets and layout leave no trace, so two queries can be compared.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import NamedTuple

from sqlglot import exp

from assay.sql.expressions import QUERIES
from assay.sql.lookup import Item, Source
from assay.sql.query import Resolved, written_name
from assay.sql.shapes import ROW, Origins, Output, Shape
from assay.sql.syntax.calls import kind_of, makes_rows
from assay.sql.syntax.nodes import conjuncts, function_name, is_named, own_nodes, unbracketed
from assay.sql.tables import TableName

UNLISTED = "\0unlisted"  # asks for any column that passes through a star, and that nothing names
TABLES, FILTER, JOIN, GROUP = "tables", "filter", "join", "group"
_NO_CLAUSES = ("with_", "from_", "joins", "laterals", "expressions", "hint", "windows")
_IN_NAMES_OF_ROW_MAKERS = ("_elements", "_each", "_object_keys", "_to_table", "_recordset", "unnest", "stack")
_ANY_CASE = (exp.Anonymous, exp.Var, exp.Window, exp.WindowSpec, exp.Join)


class Read(NamedTuple):
    table: TableName | None  # None if the way to it is lost
    column: str  # in lower case, or ROW
    field: str = ""
    is_copy: bool = False
    role: str = ""  # FILTER, JOIN or GROUP, if it decides which rows there are


@dataclass(frozen=True)
class Formula:
    digest: str
    reads: frozenset[Read] = frozenset()
    steps: frozenset[tuple[str, str]] = frozenset()  # of rows: the role and digest of each clause
    has_constant: bool = False  # an arm of a union gives it without reading a column


def combined(*parts: object) -> Formula:
    formulas = [part for part in parts if isinstance(part, Formula)]
    text = repr([part.digest if isinstance(part, Formula) else part for part in parts])
    return Formula(
        sha256(text.encode(errors="replace")).hexdigest(),
        frozenset(read._replace(is_copy=False) for each in formulas for read in each.reads),
        frozenset(step for each in formulas for step in each.steps),
    )


def _in_any_order(formulas: Iterable[Formula]) -> list[Formula]:
    return sorted(formulas, key=lambda formula: formula.digest)


def _blurred(origins: Origins, *parts: object) -> Formula:
    """Of a value that is only known to be made from these."""
    reads = frozenset(Read(origin.table, origin.column or ROW) for origin in origins)
    return combined(*parts, Formula("", reads))


def _step(role: str, *parts: object) -> Formula:
    step = combined(role, *parts)
    reads = frozenset(read._replace(role=read.role or role) for read in step.reads)
    return Formula(step.digest, reads, frozenset({(role, step.digest)}))


class Formulas:
    """`names` says what each input is called in a digest. A very deep query raises RecursionError."""

    def __init__(self, query: Resolved, names: Mapping[TableName, str]) -> None:
        self._query, self._names = query, names
        self._known: dict[tuple[int, object], Formula] = {}

    def column(self, key: str | int) -> Formula:
        """By its name in lower case, or its place."""
        return self._of_query(self._query.parsed.tree or exp.Null(), key)

    def rows(self) -> Formula:
        return self._rows(self._query.parsed.tree or exp.Null())

    def _once(self, node: object, key: object, work: Callable[[], Formula]) -> Formula:
        if (id(node), key) not in self._known:
            self._known[id(node), key] = Formula("itself")  # what a recursive CTE finds
            self._known[id(node), key] = work()
        return self._known[id(node), key]

    def _shape(self, node: exp.Expr) -> Shape:
        return self._query.shape_of(node) or Shape()

    def _of_query(self, node: exp.Expr, key: str | int) -> Formula:
        """A column, by its name or its place."""
        while isinstance(node, exp.Subquery):
            node = node.this
        if isinstance(node, exp.SetOperation):
            return self._once(node, key, lambda: self._of_arms(node, key))
        if isinstance(node, exp.Select):
            return self._once(node, key, lambda: self._of_select(node, key))
        return _blurred(self._shape(node).made_from, self._written(node), key)

    def _of_select(self, node: exp.Select, key: str | int) -> Formula:
        shape = self._shape(node)
        if (place := key if isinstance(key, int) else _place_of(key, shape)) is None:
            return _blurred(shape.made_from, key)
        item, maker = shape.items[place], self._query.makers_in(node)[place]
        name = item.name.lower() if isinstance(item, Output) else str(key)
        if isinstance(maker, Source):
            return self._taken(maker, name)
        return self._value(maker) if isinstance(item, Output) else combined(self._value(maker), name)

    def _of_arms(self, node: exp.SetOperation, key: str | int) -> Formula:
        arms = _arms(node)
        first = self._shape(arms[0][1])
        place = key if isinstance(key, int) else _place_of(key, first)
        item = None if place is None else first.items[place]
        name = item.name.lower() if isinstance(item, Output) else str(key)
        by_name = first.rests or any(operation and operation.args.get("by_name") for operation, _ in arms)
        values = []
        for operation, arm in arms:
            shape = self._shape(arm)
            if isinstance(operation, exp.Except):
                continue
            if place is not None and not by_name and not shape.rests and place < len(shape.items):
                values.append(self._of_query(arm, place))
            elif _place_of(name, shape) is not None:
                values.append(self._of_query(arm, name))
            elif not node.args.get("by_name"):
                values.append(_blurred(shape.made_from, name))
        reads = frozenset(read for value in values for read in value.reads)
        if len(values) == 1:
            return values[0]
        has_constant = any(value.has_constant or not value.reads for value in values)
        return Formula(combined(*values).digest, reads, has_constant=has_constant)

    def _taken(self, source: Source, name: str) -> Formula:
        """It tells apart the sides of a join that offer the same formula, as in a self-join."""
        value, twins = self._of_source(source, name), 0
        select = source.node.parent_select if source.node else None
        for other in self._query.sources_in(select) if select else ():
            if other.node is source.node:
                break
            names = [each.name.lower() for each in other.shape.columns]
            names += [name] * bool(other.shape.may_have(name))
            twins += any(self._of_source(other, each).digest == value.digest for each in names)
        return replace(value, digest=f"{value.digest}#{twins}") if twins else value

    def _of_source(self, source: Source, name: str) -> Formula:
        return self._once(source, name, lambda: self._look_into(source, name))

    def _look_into(self, source: Source, name: str) -> Formula:
        if (node := source.node) is None:
            return _blurred(source.shape.origins(name), name, sorted(map(str, source.shape.origins(name))))
        if isinstance(node, exp.Pivot) and node.parent:
            under = replace(source, node=node.parent, shape=self._shape(node.parent))
            if under.shape.has(name) and all(
                each.name.lower() != name for each in node.find_all(exp.Identifier)
            ):
                return self._look_into(under, name)
        inner, cte = self._inner(node), self._query.parsed.cte_of(node)
        if node.alias_column_names or (cte and cte.alias_column_names):
            place = _place_of(name, source.shape)
            if inner and place is not None and not (shape := self._shape(inner)).rests:
                return self._of_query(inner, place) if place < len(shape.items) else Formula(name)
            body = self._whole(inner) if inner else self._written(node)
            return _blurred(source.shape.origins(name), body.digest, name if place is None else place)
        if inner:
            return self._of_query(inner, name)
        if table := self._stored(node):
            read = Read(table, name, is_copy=True)
            return Formula(f"{self._names.get(table, table)}.{name}", frozenset({read}))
        is_alias = name == (source.name or "").lower()
        return _blurred(source.shape.origins(name), self._written(node), "" if is_alias else name)

    def _inner(self, node: exp.Expr) -> exp.Expr | None:
        """The query that an item of FROM stands for."""
        if cte := self._query.parsed.cte_of(node):
            return cte.this  # type: ignore[no-any-return]
        inner = node.this if isinstance(node, exp.Lateral | exp.Subquery) else node
        return inner if isinstance(inner, QUERIES) else None

    def _stored(self, node: exp.Expr) -> TableName | None:
        if not isinstance(node, exp.Table) or not is_named(node) or self._query.is_array_path(node):
            return None
        return self._query.input_of(node) or written_name(node)

    def _whole(self, node: exp.Expr) -> Formula:
        shape = self._shape(node)
        columns = [self._of_query(node, each.name.lower()) for each in shape.columns]
        rest = [_blurred(each.origins(None), sorted(each.hidden)) for each in shape.rests]
        return combined(*columns, *rest, self._rows(node))

    def _value(self, node: exp.Expr) -> Formula:
        node = unbracketed(node)
        if isinstance(node, QUERIES):
            whole = self._rows(node) if isinstance(node.parent, exp.Exists) else self._whole(node)
            return Formula(whole.digest, frozenset(read._replace(role="") for read in whole.reads))
        if isinstance(node, exp.Column) and (found := self._referent(node)):
            return found
        meant = self._query.meaning(node)
        return _blurred(meant.made_from, self._written(node)) if meant else self._written(node)

    def _referent(self, column: exp.Column) -> Formula | None:
        if column.is_star or (reference := self._query.reference(column.parts[0])) is None:
            return None
        to, name, fields = reference
        if isinstance(to, Item) and (aliased := to.output.node):
            value = self._once(aliased, None, lambda: self._value(aliased))
        elif isinstance(to, Source) and name is not None:
            value = self._taken(to, name.lower())
            if to.node and to.node.parent_select is not column.parent_select:  # of the query around it
                value = replace(value, digest=f"^{value.digest}")
        elif isinstance(to, Source):
            columns = (self._taken(to, each.name.lower()) for each in to.shape.columns)
            value = _blurred(to.shape.made_from, *columns)
        else:
            return None
        if not fields:
            return value
        field = ".".join(fields).lower()
        reads = (each._replace(field=field, is_copy=False) if each.is_copy else each for each in value.reads)
        return Formula(combined(value, field).digest, frozenset(reads))

    def _written(self, node: exp.Expr) -> Formula:
        if isinstance(node, exp.Identifier):
            return Formula(repr(self._query.syntax.stored_name(node.name, node.quoted).lower()))
        parts: list[object] = [node.key]
        for key, given in sorted(node.args.items()):
            if given is None or given is False or given == [] or key == "joins":
                continue
            if not isinstance(given, exp.TableAlias):
                parts += [key, *(self._part(node, each) for each in _listed(given))]
        if isinstance(node, exp.Window) and node.alias and (select := node.parent_select):
            named = (each for each in select.args.get("windows") or () if each.name == node.alias)
            parts += [self._written(each) for each in named if each is not node]
        return combined(*parts)

    def _part(self, node: exp.Expr, part: object) -> object:
        if isinstance(part, exp.Expr):
            return self._value(part)
        return str(part).lower() if isinstance(node, _ANY_CASE) else str(part)

    def _rows(self, node: exp.Expr) -> Formula:
        return self._once(node, ROW.encode(), lambda: self._rows_of(node))

    def _rows_of(self, node: exp.Expr) -> Formula:
        parts: list[Formula] = []
        if isinstance(node, exp.Select):
            parts += map(self._rows_of_source, self._query.sources_in(node))
            parts += self._joins(node)
            parts += self._regrouping(node)
        elif isinstance(node, exp.SetOperation):
            arms = _arms(node)
            parts += (self._rows(arm) for _, arm in arms)
            kinds = [(each.key, bool(each.args.get("distinct"))) for each, _ in arms if each]
            if set(kinds) != {("union", False)}:  # it compares whole rows
                role = GROUP if all(kind == "union" for kind, _ in kinds) else FILTER
                parts.append(_step(role, kinds, *(self._whole(arm) for _, arm in arms)))
        elif isinstance(node, exp.Subquery):
            parts.append(self._rows(node.this))
        else:
            return _step(TABLES, self._written(node).digest)
        parts += self._clauses(node)
        return parts[0] if len(parts) == 1 else combined(*parts)

    def _rows_of_source(self, source: Source) -> Formula:
        node = source.node or exp.Null()
        if isinstance(node, exp.Pivot) and node.parent:
            under = self._rows_of_source(replace(source, node=node.parent))
            keys = self._whole(inner) if (inner := self._inner(node.parent)) else Formula("")
            return combined(under, _step(GROUP, self._written(node), not node.args.get("unpivot") and keys))
        if inner := self._inner(node):
            rows = self._rows(inner)
        elif table := self._stored(node):
            rows = _step(TABLES, self._names.get(table, table))
        else:
            return _step(JOIN, _blurred(source.shape.made_from, self._written(node)))
        extras = [
            self._written(each) for key in ("sample", "version", "when") if (each := node.args.get(key))
        ]
        return combined(rows, _step(FILTER, *extras)) if extras else rows

    def _joins(self, select: exp.Select) -> Iterator[Formula]:
        tables = (each for each in select.iter_expressions() if each.arg_key in ("from_", "joins"))
        nodes = (node for each in tables for node in each.walk(prune=lambda n: isinstance(n, exp.Select)))
        for join in (each for each in nodes if isinstance(each, exp.Join)):
            conditions = filter(None, map(join.args.get, ("on", "match_condition")))
            tests = [self._condition(each) for condition in conditions for each in conjuncts(condition)]
            for name in (each.name.lower() for each in join.args.get("using") or ()):
                sources = self._query.sources_in(select)
                sides = (self._taken(each, name) for each in sources if each.shape.has(name))
                tests.append(combined("eq", *_in_any_order(sides)))
            kind = "" if join.kind in ("INNER", "OUTER") else join.kind
            yield _step(JOIN, join.side, kind, join.method, *_in_any_order(tests))

    def _condition(self, node: exp.Expr) -> Formula:
        if isinstance(node, exp.EQ):
            return combined("eq", *_in_any_order(map(self._value, (node.this, node.expression))))
        return self._value(node)

    def _regrouping(self, select: exp.Select) -> Iterator[Formula]:
        """What the select list alone does to the rows."""
        nodes = [node for item in select.expressions for node in own_nodes(item)]
        if not select.args.get("group") and any(map(self._is_aggregate, nodes)):
            yield _step(GROUP)
        yield from (_step(JOIN, self._value(each)) for each in nodes if self._adds_rows(each))

    def _adds_rows(self, node: exp.Expr) -> bool:
        """Stricter than `makes_rows`, which suspects calls such as regexp_substr."""
        syntax = self._query.syntax
        return makes_rows(node, syntax) and (
            not isinstance(node, exp.Anonymous)
            or issubclass(kind_of(node, syntax), exp.UDTF | exp.Inline | exp.GenerateSeries)
            or any(word in function_name(node) for word in _IN_NAMES_OF_ROW_MAKERS)
        )

    def _is_aggregate(self, node: exp.Expr) -> bool:
        around = node.parent
        while isinstance(around, exp.Filter | exp.IgnoreNulls | exp.RespectNulls | exp.WithinGroup):
            around = around.parent
        return issubclass(kind_of(node, self._query.syntax), exp.AggFunc) and not isinstance(
            around, exp.Window
        )

    def _clauses(self, node: exp.Expr) -> Iterator[Formula]:
        skipped = (*_NO_CLAUSES, "this", "expression", "alias", "pivots")
        for clause in sorted(node.iter_expressions(), key=lambda each: each.arg_key or ""):
            key = clause.arg_key
            if key in skipped or (key == "order" and not node.args.get("limit")):
                continue
            if key in ("where", "having", "qualify"):
                tests = map(self._condition, conjuncts(clause.this))
                yield from _in_any_order(_step(FILTER, test) for test in tests)
            elif key == "group":
                yield _step(GROUP, *_in_any_order(self._keys(node, clause)))
            elif key == "distinct" and not clause.args.get("on"):
                shape = self._shape(node)
                columns = (self._of_query(node, each.name.lower()) for each in shape.columns)
                rest = (_blurred(each.origins(None), sorted(each.hidden)) for each in shape.rests)
                yield _step(GROUP, *_in_any_order(columns), *rest)
            elif key == "order":
                keys = [self._key(node, each.this) for each in clause.expressions]
                yield _step(FILTER, self._written(clause), *keys)
            else:  # `distinct on` keeps the first row in the query's order
                order = node.args.get("order") if key == "distinct" else None
                yield _step(FILTER, self._written(clause), order and self._written(order))

    def _keys(self, select: exp.Expr, group: exp.Expr) -> Iterator[Formula]:
        yield from (self._key(select, each) for each in group.iter_expressions())
        if group.args.get("all"):
            for place, maker in enumerate(self._query.makers_in(select)):
                if isinstance(maker, Source) or not any(map(self._is_aggregate, own_nodes(maker))):
                    yield self._of_query(select, place)

    def _key(self, select: exp.Expr, key: exp.Expr) -> Formula:
        key, shape = unbracketed(key), self._shape(select)
        if key.is_int and 0 < int(key.name) <= len(shape.items):
            place = int(key.name) - 1
            is_placed = all(isinstance(item, Output) for item in shape.items[: place + 1])
            return self._of_query(select, place) if is_placed else _blurred(shape.made_from, place)
        return self._value(key)


def _listed(given: object) -> Sequence[object]:
    return given if isinstance(given, list) else [given]


def _place_of(name: str, shape: Shape) -> int | None:
    """Of the item that has the column, or else of the first that may."""
    for place, item in enumerate(shape.items):
        if isinstance(item, Output) and item.name.lower() == name:
            return place
    rests = shape.may_have(name)
    rests.sort(key=lambda rest: not any(table.find(name) for table in rest.tables))
    return list(shape.items).index(rests[0]) if rests else None


def _arms(node: exp.SetOperation) -> list[tuple[exp.SetOperation | None, exp.Expr]]:
    """Each with the operation before it. It is a loop, since generated unions have hundreds of arms."""
    arms: list[tuple[exp.SetOperation | None, exp.Expr]] = [(node, node.expression)]
    while isinstance(node.this, exp.SetOperation) and not node.args.get("by_name"):
        node = node.this
        arms.append((node, node.expression))
    return [(None, node.this), *reversed(arms)]
