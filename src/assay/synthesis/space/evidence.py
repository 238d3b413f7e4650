"""What a query expects of its input columns, beyond what `sql/usage.py` is sure of."""

from __future__ import annotations

import re
from collections import defaultdict

from sqlglot import exp

from assay.sql.expressions import KEEP_TYPE
from assay.sql.query import Resolved
from assay.sql.shapes import InputColumn, Output
from assay.sql.syntax.calls import kind_of, role_of
from assay.sql.syntax.nodes import function_name, offset_of
from assay.sql.types import Kind

_CONVERTS = {
    r"(try_)?(to_)?date": Kind.DATE,
    r"(try_)?(to_)?(timestamp(_\w?tz)?|datetime)": Kind.TIMESTAMP,
    r"(try_)?to_(number|numeric|decimal|double)": Kind.INTEGER,
    r"(try_)?to_boolean": Kind.BOOLEAN,
    r"(try_|safe\.)?parse_json|object_keys": Kind.JSON,
    r"array_(size|length)|cardinality|jsonb?_array_\w+": Kind.ARRAY,
}
_READS_A_DOCUMENT = re.compile(
    r"jsonb?_?(extract|value|query|keys|each|object_keys).*|get_json_object|get_path"
)
_NOT_ITS_VALUE = frozenset({Kind.TEXT, Kind.OTHER, Kind.BINARY})  # anything can be cast to these


class Evidence:
    def __init__(self, query: Resolved) -> None:
        self.query = query
        self.read_as: dict[InputColumn, list[Kind]] = defaultdict(list)  # by casts and conversions
        self.deciding: set[InputColumn] = set()  # more is done with these than to select them
        self.places: list[tuple[int, exp.Column]] = []
        for node in query.parsed.tree.find_all(exp.Column) if query.parsed.tree else ():
            if (output := query.meaning(node)) is None:
                continue
            self.places.append((offset_of(node) or 0, node))
            if (column := output.typed_like) and (kind := self._read_as(node)):
                self.read_as[column].append(kind)
            if not _is_only_selected(node):
                self.deciding.update(self.sources(node))
        for join in query.parsed.tree.find_all(exp.Join) if query.parsed.tree else ():
            found = (
                t.find(name.name) for name in join.args.get("using") or () for t in query.inputs.values()
            )
            self.deciding.update(filter(None, found))

    def sources(self, node: exp.Column) -> list[InputColumn]:
        """The input columns that it is worked out from."""
        return self.behind(self.query.meaning(node))

    def behind(self, output: Output | None) -> list[InputColumn]:
        inputs = self.query.inputs
        named = sorted((each for each in output.made_from if each.column), key=str) if output else ()
        found = (
            inputs[each.table].find(each.column or "")
            for each in named
            if each.table and each.table in inputs
        )
        return [column for column in found if column]

    def near(self, offset: int, count: int) -> list[InputColumn]:
        """Those behind the names that are written nearest to a place, the nearest first."""
        nearest = sorted(self.places, key=lambda place: abs(place[0] - offset - 1))[:count]
        return list(dict.fromkeys(column for _, node in nearest for column in self.sources(node)))

    def _read_as(self, node: exp.Expr) -> Kind | None:
        syntax = self.query.syntax
        while (parent := node.parent) is not None:
            role = role_of(node, syntax)
            name = function_name(parent) if isinstance(parent, exp.Anonymous) else role.of.key
            if cast := self.query.cast_type(parent):
                if cast.kind not in _NOT_ITS_VALUE:
                    return Kind.ARRAY if cast.name.lower() == "array" else cast.kind
            elif not node.index and _READS_A_DOCUMENT.fullmatch(name) and node.arg_key != "expression":
                return Kind.JSON
            elif isinstance(parent, exp.Anonymous) and len(parent.expressions) == 1 and (to := _gives(name)):
                return to
            elif (
                issubclass(kind_of(parent, syntax), (exp.Round, exp.Floor, exp.Ceil)) and not node.index
            ) or (isinstance(parent, exp.Predicate) and any(map(_is_a_fraction, parent.iter_expressions()))):
                return Kind.DECIMAL
            elif isinstance(parent, exp.Predicate) and any(map(_is_a_date, parent.iter_expressions())):
                return Kind.DATE
            elif isinstance(parent, exp.Kwarg) and parent.this.name.lower() == "input":
                return Kind.ARRAY
            elif role.part != "this" or not issubclass(role.of, (*KEEP_TYPE, exp.Trim)):
                return None
            node = parent
        return None


def _gives(function: str) -> Kind | None:
    return next((kind for pattern, kind in _CONVERTS.items() if re.fullmatch(pattern, function)), None)


def _is_a_fraction(node: exp.Expr) -> bool:
    return isinstance(node, exp.Literal) and node.is_number and bool(re.search(r"\.\d*[1-9]", node.name))


def _is_a_date(node: exp.Expr) -> bool:
    return node.is_string and bool(re.fullmatch(r"\d{4}-\d\d-\d\d", node.name))


def _is_only_selected(node: exp.Expr) -> bool:
    while isinstance(node.parent, (exp.Alias, exp.Cast, exp.Paren)):
        node = node.parent
    select = node.parent
    return (
        isinstance(select, exp.Select)
        and node.arg_key == "expressions"
        and not (select.args.get("distinct") or select.args.get("group"))
        and not (isinstance(select.parent, exp.SetOperation) and select.parent.args.get("distinct"))
        and not select.find_ancestor(exp.Predicate)
    )
