"""Which names in a query are made from which others.

Scopes are ignored: a name stands for every column so called. That can only find too much, never too little.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sqlglot
from sqlglot import exp

ANY = "*"  # a whole row, or columns that the query does not name
UNNAMED = ""  # a result whose name the warehouse chooses
_ROW_MAKERS = (exp.Unnest, exp.Lateral, exp.Values, exp.TableFromRows, exp.Pivot, exp.MatchRecognize)


@dataclass(frozen=True)
class Renames:
    made_from: tuple[tuple[str, frozenset[str]], ...]

    def forward(self, is_personal: Callable[[str], bool]) -> set[str]:
        """The names that are made from a personal one, in any number of steps."""
        found: set[str] = set()
        while new := {
            name
            for name, inputs in self.made_from
            if name not in found and any(each in found or each == ANY or is_personal(each) for each in inputs)
        }:
            found |= new
        return found

    def backward(self, names: set[str]) -> set[str]:
        """These names, and all that they are made from."""
        found = set(names)
        while new := {each for name, inputs in self.made_from if name in found for each in inputs} - found:
            found |= new
        return found


UNREADABLE = Renames(((UNNAMED, frozenset({ANY})),))


def read_renames(sql: str, dialect: str | None) -> Renames:
    try:
        query = sqlglot.parse_one(sql, read=dialect)
    except (sqlglot.errors.SqlglotError, RecursionError, ValueError):  # the last, for an unknown dialect
        return UNREADABLE
    if not isinstance(query, exp.Query):
        return UNREADABLE
    return Renames(tuple((name.lower(), frozenset(_inputs(made))) for name, made in _definitions(query)))


def _definitions(query: exp.Expr) -> Iterator[tuple[str, exp.Expr]]:
    for node in query.walk():
        if isinstance(node, exp.Alias):
            yield node.alias, node.this
        elif isinstance(node, exp.Select):
            yield from _selected(node)
        elif isinstance(node, exp.SetOperation) and not node.args.get("by_name"):
            yield from _by_position(node)
        elif isinstance(node, exp.TableAlias) and (holder := node.parent):
            # A list of names goes by position, and the order of a table's columns is not known here.
            made = holder if isinstance(holder, _ROW_MAKERS) else exp.Star()
            yield from ((each.name, made) for each in node.columns)
        elif isinstance(node, exp.Pivot | exp.MatchRecognize):
            yield UNNAMED, exp.Star()
        elif isinstance(node, _ROW_MAKERS) or (
            isinstance(node, exp.Table) and isinstance(node.this, exp.Func)
        ):
            yield UNNAMED, node
        elif isinstance(node, exp.Table) and node.parts and node.parts[0].name.lower() in _sources(node):
            # As in BigQuery's `from people, people.emails`.
            yield from ((UNNAMED, exp.column(part.name)) for part in node.parts[1:])


def _selected(select: exp.Select) -> Iterator[tuple[str, exp.Expr]]:
    for each in select.expressions:
        # In DuckDB these can give several columns, whatever their alias.
        if not _is_named(each) or each.find(exp.Columns, exp.Explode):
            yield UNNAMED, each
        elif isinstance(each, exp.Column):  # `address.city` and `address.*` may take a struct apart
            yield from (
                (UNNAMED if each.is_star else each.name, exp.column(name)) for name in _path(each)[:-1]
            )


def _sources(node: exp.Expr) -> set[str]:
    """The names of the other tables that can be seen from the node."""
    names: set[str] = set()
    select = node.find_ancestor(exp.Select)
    while select:
        clauses = [select.args.get("from_"), *(select.args.get("joins") or ())]
        names.update(each.this.alias_or_name.lower() for each in clauses if each and each.this is not node)
        select = select.find_ancestor(exp.Select)
    return names


def _path(column: exp.Column) -> list[str]:
    """The column's name and those of its fields, without its table's."""
    names = [part.name.lower() for part in column.parts]
    return names[1:] if len(names) > 1 and names[0] in _sources(column) else names


def _is_named(selected: exp.Expr) -> bool:
    return isinstance(selected, exp.Alias | exp.Star | exp.Column)


def _by_position(union: exp.SetOperation) -> Iterator[tuple[str, exp.Expr]]:
    first, second = union.this.selects, union.expression.selects
    if len(first) != len(second) or any(each.is_star for each in (*first, *second)):
        yield UNNAMED, exp.Star()
        return
    for named, other in zip(first, second, strict=True):
        yield (named.alias_or_name if _is_named(named) else UNNAMED), other
        if _is_named(named) and other.alias:
            yield named.alias_or_name, exp.column(other.alias)


def _inputs(expression: exp.Expr) -> Iterator[str]:
    # A count or a test for NULL gives no value away.
    for node in expression.walk(prune=_gives_no_value):
        if isinstance(node, exp.Star | exp.Columns | exp.PositionalColumn | exp.Parameter):
            yield ANY
        elif isinstance(node, exp.Column):
            yield from _path(node)
            if not node.table and node.name.lower() in _sources(node):
                yield ANY
        elif isinstance(node, exp.Dot):
            yield node.name.lower()


def _gives_no_value(node: exp.Expr) -> bool:
    return isinstance(node, exp.Count) or (isinstance(node, exp.Is) and isinstance(node.expression, exp.Null))
