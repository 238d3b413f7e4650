"""Walks a query, and follows each of its columns back to the inputs.

It never refuses a query: it notes each name that it cannot find, and goes on.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from assay.sql import unions
from assay.sql.constructs import Clause
from assay.sql.expressions import QUERIES, Expressions
from assay.sql.lookup import Item, Lookup, Scope, Source
from assay.sql.shapes import (
    ELEMENT,
    FOREIGN,
    NOWHERE,
    UNFOLLOWED,
    Origins,
    Output,
    Rest,
    Shape,
    merged,
    opaque,
)
from assay.sql.syntax.calls import kind_of
from assay.sql.syntax.nodes import MARK, is_named, star_of, unbracketed
from assay.sql.syntax.parsing import Parsed
from assay.sql.tables import TableName

_FILTERS = {
    "where": Clause.WHERE,
    "group": Clause.GROUP_BY,
    "having": Clause.HAVING,
    "qualify": Clause.QUALIFY,
}
_BEFORE_FILTERS = ("with_", "from_", "joins", "laterals", "expressions", "hint", "match")
_MAKE_ROWS = (exp.Values, exp.Unnest, exp.Explode, exp.GenerateSeries, exp.Generator)  # from their arguments
# What the table functions that take no column names call their columns.
_FUNCTION_COLUMNS = ("key", "value", "index", "unnest", "ordinality")


class Resolver:
    def __init__(
        self, parsed: Parsed, tables: Mapping[TableName, Shape], reader: type[Expressions] = Expressions
    ) -> None:
        self.parsed, self.syntax, self._tables = parsed, parsed.syntax, tables
        self.lookup = Lookup(parsed.syntax)
        self.expressions = reader(self.syntax, self._query, lambda *table: self._table(*table)[0])
        self.meanings = self.expressions.meanings
        self.shapes: dict[int, Shape] = {}  # of queries, CTEs and items of FROM
        self.sources: dict[int, list[Source]] = {}  # of each select
        self.makers: dict[int, list[exp.Expr | Source]] = {}  # of each item of a select's shape
        self.array_paths: set[int] = set()  # as in BigQuery's `from t, t.items`
        self._unions: list[list[Shape]] = []

    def resolve(self) -> Shape:
        if (tree := self.parsed.tree) is None:
            return opaque(UNFOLLOWED)
        try:
            shape = self._query(tree, None)
            if self.lookup.was_unsure:
                # The first pass has placed every column that the query names with its table.
                self.lookup.may_guess = True
                shape = self._query(tree, None)
        except RecursionError:
            return opaque(UNFOLLOWED)
        for arms in self._unions:
            unions.align(arms)
        return shape

    def input_of(self, table: exp.Table) -> TableName | None:
        written = [part.name.removesuffix(MARK) for part in table.parts]
        return next((name for name in self._tables if name.answers_to(written)), None)

    def _query(self, node: exp.Expr, outer: Scope | None) -> Shape:
        for cte in node.args["with_"].expressions if node.args.get("with_") else ():
            self._cte(cte, outer)
        scope = Scope(self.lookup, outer)
        if isinstance(node, exp.Select):
            shape = self._select(node, scope)
        elif isinstance(node, exp.SetOperation):
            shape = self._set_operation(node, outer)
        elif isinstance(node, exp.Subquery):
            shape = self._query(node.this, outer)
        elif isinstance(node, exp.Pivot):
            self._add_source(node.this, scope)
            for part in node.iter_expressions():
                if part is not node.this and part.arg_key not in ("with_", "into"):
                    self.expressions.read(part, scope)
            shape = opaque(scope.row)
        else:
            shape = self._function(node, scope)
        self.shapes[id(node)] = shape
        return shape

    def _cte(self, cte: exp.CTE, outer: Scope | None) -> None:
        body = cte.this.unnest()
        steps = body.expression.find_all(exp.Table) if isinstance(body, exp.Union) else ()
        is_recursive = any(self.parsed.cte_of(table) is cte for table in steps)
        shape = self.shapes[id(cte)] = self._renamed(
            self._query(body.this if is_recursive else cte.this, outer), cte
        )
        while is_recursive:  # a value may move one column further with each step
            before = [item.made_from for item in shape.items]
            shape = self.shapes[id(cte)] = self._renamed(self._query(cte.this, outer), cte)
            is_recursive = [item.made_from for item in shape.items] != before

    def _set_operation(self, node: exp.SetOperation, outer: Scope | None) -> Shape:
        arms = [node.expression]
        while isinstance(node.this, exp.SetOperation) and not node.args.get("by_name"):
            node = node.this  # a loop, since generated unions have hundreds of arms
            arms.append(node.expression)
        shapes = [self._query(arm, outer) for arm in [node.this, *reversed(arms)]]
        if node.args.get("by_name"):
            return unions.by_name(shapes)
        self._unions.append(shapes)
        return unions.by_position(shapes)

    def _select(self, node: exp.Select, scope: Scope) -> Shape:
        filtered_by, shared = NOWHERE, list[str]()
        if from_ := node.args.get("from_"):
            filtered_by |= self._add_source(from_.this, scope, shared)
        for join in node.args.get("joins") or ():
            filtered_by |= self._join(join, scope, shared)
        for lateral in node.args.get("laterals") or ():
            filtered_by |= self._add_source(lateral, scope, shared)
        if match := node.args.get("match"):
            scope.sources = [Source(match.alias or None, None, opaque(scope.row))]
        self.sources[id(node)] = scope.sources
        items = self._select_list(node, scope, shared)
        for clause in node.iter_expressions():
            if clause.arg_key not in _BEFORE_FILTERS:
                scope.part = _FILTERS.get(clause.arg_key or "", Clause.ORDER_BY)
                read = self.expressions.read(clause, scope).made_from
                if clause.arg_key in (*_FILTERS, "distinct") or node.args.get("limit"):
                    filtered_by |= read | _of_whole_items(clause, items)
        return Shape(items, filtered_by)

    def _select_list(self, node: exp.Select, scope: Scope, shared: list[str]) -> list[Output | Rest]:
        items: list[Output | Rest] = []
        makers = self.makers[id(node)] = []
        scope.part, is_value = Clause.SELECT, node.args.get("kind") == "VALUE"
        for scope.place, written in enumerate(node.expressions):
            if star := star_of(written):
                for item, maker in self._starred(written, star, scope, shared):
                    items.append(item)
                    makers.append(maker)
                continue
            value = written.unalias()
            output = self._named(self.expressions.read(value, scope), written, value)
            items.append(output)
            # unnest() of a struct may give a column for each field, whatever its alias.
            is_spread = issubclass(kind_of(value, self.syntax), exp.Explode | exp.Inline)
            is_spread = (is_spread and (written is value or not self.syntax.is_checked)) or is_value
            if (
                is_spread
                or isinstance(written, exp.Aliases)
                or written.is_star
                or self._has_columns_call(value)
            ):
                needs_struct = is_spread and not is_value and isinstance(written, exp.Alias)
                items.append(Rest(made_from=output.made_from, needs_struct=needs_struct))
            makers += [value] * (len(items) - len(makers))
            scope.items[self.syntax.name_key(output.name)] = Item(
                output.name, value, scope.place, output=output
            )
        return items

    def _has_columns_call(self, value: exp.Expr) -> bool:
        return not isinstance(value, exp.Column) and value.find(exp.Columns) is not None

    def _named(self, output: Output, written: exp.Expr, value: exp.Expr | None) -> Output:
        named = written.args.get("alias") if isinstance(written, exp.Alias) else written
        while isinstance(named, (exp.Cast, exp.Paren, exp.Column, exp.ColumnDef, exp.Dot)):
            named = named.expression if isinstance(named, exp.Dot) else named.this
        if not isinstance(named, exp.Identifier):
            name = written.output_name.removesuffix(MARK) or kind_of(written, self.syntax).key
            return output.named(name, value, None)
        is_kept = output.named_by is not None and output.named_by == named
        named_by = output.named_by if is_kept else named
        return output.named(self.lookup.name(named), value, named_by)

    def _starred(
        self, written: exp.Expr, star: exp.Star, scope: Scope, shared: list[str]
    ) -> list[tuple[Output | Rest, exp.Expr | Source]]:
        inner, table = scope.only(scope.sources), written.text("table").lower()
        if written is not star:
            inner.sources = [each for each in scope.sources if table and (each.name or "").lower() == table]
        if not inner.sources:  # the fields of a struct
            made_from, row = (
                self.expressions.whole(written, scope),
                self.expressions.row_under(written, scope),
            )
            if row is None:
                return [(Rest(made_from=made_from), written)]
            inner.sources = [Source(None, None, Shape([item.also_from(made_from) for item in row.items]))]
        left_out = {column.name.lower() for column in star.args.get("except_") or ()}
        for column in star.args.get("except_") or ():
            self.expressions.read(column, scope if column.args.get("table") else inner)
        changed = {}
        for item in star.args.get("replace") or ():
            inner.column([item.args["alias"]] if item.alias else [item])
            changed[item.alias.lower()] = self._named(
                self.expressions.read(item.unalias(), scope), item, item.unalias()
            )
        for item in star.args.get("rename") or ():
            changed[item.unalias().name.lower()] = self._named(
                self.expressions.read(item.unalias(), inner), item, item.this
            )
        hidden = left_out | changed.keys()
        items: list[tuple[Output | Rest, exp.Expr | Source]] = []
        for source, each in ((one, item) for one in inner.sources for item in one.shape.items):
            if isinstance(each, Rest):
                pseudo = set(filter(source.shape.has, source.pseudo))
                items.append((replace(each, hidden=each.hidden | hidden | pseudo), source))
            elif (name := each.name.lower()) not in left_out and name not in source.pseudo:
                if name in shared and written is star:
                    left_out.add(name)
                    each = inner.columns(each.name)[0]
                new = changed.pop(name, None)
                items.append((new, new.node or source) if new else (each, source))
        if star.args.get("ilike"):
            return [(Rest(made_from=inner.row), written)]
        return [*items, *((new, new.node or written) for new in changed.values())]

    def _join(self, join: exp.Expr, scope: Scope, shared: list[str]) -> Origins:
        """Adds to `shared` the names of the columns that the join merges."""
        left = scope.only(scope.sources)
        filtered_by = self._add_source(join.this, scope, shared)
        right = scope.only(scope.sources[len(left.sources) :])
        for name in (
            each.this if isinstance(each, exp.Column) else each for each in join.args.get("using") or ()
        ):
            filtered_by |= merged(left.column([name]), right.column([name])).made_from
            shared.append(name.name.lower())
        if join.text("method").upper() == "NATURAL":
            shared += [name.lower() for name in right.column_names() if left.columns(name)]
            filtered_by |= scope.row
        for condition in filter(None, map(join.args.get, ("on", "match_condition"))):
            filtered_by |= self.expressions.read(condition, scope).made_from
        return filtered_by

    def _add_source(self, node: exp.Expr, scope: Scope, shared: list[str] | None = None) -> Origins:
        """Gives what filters its rows."""
        inner = node.this if isinstance(node, (exp.Lateral, exp.Subquery)) else node
        shared = [] if shared is None else shared
        if isinstance(node, exp.Subquery) and (isinstance(inner, exp.Table) or inner.args.get("joins")):
            filtered_by = NOWHERE if isinstance(inner, exp.Select) else self._add_source(inner, scope, shared)
            if not isinstance(inner, exp.Select):  # joins in brackets
                return filtered_by.union(
                    *(self._join(j, scope, shared) for j in node.args.get("joins") or ())
                )
        alias, table = (
            node.args.get("alias") or (inner.args.get("alias") if inner is not node else None),
            None,
        )
        name = self.lookup.name(alias.this) if alias and alias.this else None
        pseudo: frozenset[str] = frozenset()
        if isinstance(inner, (*QUERIES, exp.Pivot)):
            shape = self._query(inner, scope if isinstance(node, exp.Lateral) else self._around(scope))
        elif isinstance(node, exp.Table) and is_named(node):
            shape, table = self._table(node, scope)
            pseudo = frozenset(self.syntax.pseudo_columns(table.identifier) if table else ())
            name, table = name or self.lookup.name(node.parts[-1]), None if name else table
        else:
            shape = self._function(node, scope)
        shape = self.shapes[id(node)] = self._renamed(shape, alias.parent if alias else node)
        scope.sources.append(Source(name, table, shape, pseudo, node))
        for pivot in node.args.get("pivots") or ():
            self._pivot(pivot, scope)
        return shape.filtered_by.union(*(self._join(j, scope, shared) for j in node.args.get("joins") or ()))

    def _around(self, scope: Scope) -> Scope | None:
        """What a subquery in FROM sees. Some warehouses let it read the items to its left."""
        return scope.outer if self.syntax.is_complete else scope

    def _table(self, node: exp.Table, scope: Scope) -> tuple[Shape, TableName | None]:
        if cte := self.parsed.cte_of(node):
            return self.shapes.get(id(cte)) or opaque(UNFOLLOWED), None
        if name := self.input_of(node):
            return self._tables[name], name
        first = node.parts[0].name
        may_be_path = (
            self.syntax.has_array_paths and len(node.parts) > 1 and not node.meta_get("quoted_table")
        )
        if may_be_path and any(around.columns(first) or around.is_source(first) for around in scope.chain()):
            self.array_paths.add(id(node))
            return opaque(scope.column(node.parts).made_from), None
        return FOREIGN, TableName(node.catalog or None, node.db or None, node.name)

    def _function(self, node: exp.Expr, scope: Scope) -> Shape:
        parts = (part for part in node.iter_expressions() if part.arg_key not in ("alias", "joins", "pivots"))
        arguments = [self.expressions.read(part, scope) for part in parts if part.arg_key != "offset"]
        made_from = NOWHERE.union(*(argument.made_from for argument in arguments))
        makes_rows = any(issubclass(kind_of(each, self.syntax), _MAKE_ROWS) for each in node.walk())
        if not made_from and not makes_rows:  # it may read a file or a table
            return FOREIGN
        named, offset = node.alias_column_names, node.args.get("offset")
        if isinstance(node, exp.Unnest) and len(arguments) == len(named) == 1:
            items: list[Output | Rest] = [arguments[0].part(ELEMENT)]
            items += [Rest(made_from=made_from)] if self.syntax.has_value_tables else []
            return Shape(
                items + [Output(self.lookup.name(o)) for o in [offset] if isinstance(o, exp.Identifier)]
            )
        names = named or [node.alias, *_FUNCTION_COLUMNS]
        names = [*names, offset.name] if isinstance(offset, exp.Identifier) else names
        columns = [Output(name, made_from, is_uncertain=True) for name in names if name]
        return Shape(columns) if named else Shape([*columns, Rest(made_from=made_from)])

    def _pivot(self, pivot: exp.Expr, scope: Scope) -> None:
        for part in pivot.find_all(exp.Column):
            is_listed = part.arg_key == "expressions" and part.parent is not pivot
            if is_listed or not pivot.args.get("unpivot"):
                self.expressions.read(part, scope)
        last = scope.sources.pop()
        name = self.lookup.name(pivot.args["alias"].this) if pivot.alias else last.name
        scope.sources.append(Source(name, None, opaque(last.shape.made_from), node=pivot))

    def _renamed(self, shape: Shape, node: exp.Expr | None) -> Shape:
        """As in `t (a, b)`."""
        alias = node.args.get("alias") if node else None
        if not isinstance(alias, exp.TableAlias) or not (names := alias.columns):
            return shape
        placed = shape.items[: len(names)]
        if len(placed) == len(names) and all(isinstance(item, Output) for item in placed):
            known, rest = shape.columns, list(shape.items[len(names) :])
        else:
            known = [Output("", shape.made_from, is_uncertain=True)] * len(names)
            rest = [Rest(made_from=shape.made_from)] if shape.is_opaque else []
        renamed = [self._named(output, name, output.node) for output, name in zip(known, names, strict=False)]
        return Shape([*renamed, *rest], shape.filtered_by)


def _of_whole_items(clause: exp.Expr, items: Sequence[Output | Rest]) -> Origins:
    """The items that a clause names by their position, or all at once."""
    if clause.args.get("all") or (isinstance(clause, exp.Distinct) and not clause.args.get("on")):
        return Shape(items).made_from
    keys = (unbracketed(key.this if isinstance(key, exp.Ordered) else key) for key in clause.expressions)
    places = [int(key.name) for key in keys if key.is_int]
    return Shape([items[place - 1] for place in places if 0 < place <= len(items)]).made_from
