"""Terms for an aggregate over the rows of a group, and for a window function over those of a partition."""

from __future__ import annotations

from collections.abc import Sequence

from sqlglot import exp

from assay.sql.dialect import Syntax
from assay.sql.syntax.calls import kind_of
from assay.sql.syntax.nodes import function_name
from assay.synthesis.solve.reading import Leaf, term_of
from assay.synthesis.solve.spellings import first_present, folded, is_distinct
from assay.synthesis.solve.terms import (
    NULL,
    TRUE,
    Const,
    Op,
    Term,
    all_of,
    any_of,
    choice,
    equal,
    is_null,
    is_true,
    less,
    negated,
)

_WRAPPERS = (exp.Filter, exp.WithinGroup, exp.IgnoreNulls, exp.RespectNulls)
_MODIFIERS = (exp.Order, exp.Limit, exp.IgnoreNulls, exp.RespectNulls, exp.HavingMax)
_SAME_AS = {"LogicalOr": "max", "LogicalAnd": "min", "Max": "max", "Min": "min", "Sum": "sum", "Avg": "avg"}
_SAME_AS |= dict.fromkeys(("Median", "PercentileCont"), "avg")


class _Call:
    """A call without the clauses around it and inside it."""

    def __init__(self, node: exp.Expr, syntax: Syntax) -> None:
        self.syntax = syntax
        self.condition: exp.Expr | None = None
        self.skips_nulls = self.is_distinct = False
        while isinstance(node, _WRAPPERS):
            self.skips_nulls |= isinstance(node, exp.IgnoreNulls)
            self.condition = node.expression.this if isinstance(node, exp.Filter) else self.condition
            node = node.this
        is_named = isinstance(node, exp.Anonymous)
        self.name = function_name(node) if is_named else node.key
        self.kind = kind_of(node, syntax).__name__
        self.operands: list[exp.Expr] = []
        for each in node.expressions if is_named else node.iter_expressions():
            while isinstance(each, _MODIFIERS) and each.this:
                self.skips_nulls |= isinstance(each, exp.IgnoreNulls)
                each = each.this
            self.is_distinct |= isinstance(each, exp.Distinct)
            self.operands += each.expressions if isinstance(each, exp.Distinct) else [each]

    def operand(self, at: int, leaf: Leaf, default: Term = TRUE) -> Term:
        if at >= len(self.operands) or self.operands[at].is_star:
            return default
        return term_of(self.operands[at], self.syntax, leaf)

    def values(self, leaves: Sequence[Leaf]) -> list[Term]:
        """NULL for a row that does not count."""
        values = [self.operand(0, leaf) for leaf in leaves]
        if self.condition:
            conditions = [term_of(self.condition, self.syntax, leaf) for leaf in leaves]
            values = list(map(choice, conditions, values))
        if self.is_distinct:
            return [
                choice(any_of(equal(value, earlier) for earlier in values[:at]), NULL, value) if at else value
                for at, value in enumerate(values)
            ]
        return values


def aggregate_of(node: exp.Expr, syntax: Syntax, leaves: Sequence[Leaf]) -> Term:
    """There is one leaf for each row of the group. The node may have a FILTER or the like around it."""
    return folded(_aggregate(_Call(node, syntax), leaves))


def _aggregate(call: _Call, leaves: Sequence[Leaf]) -> Term:
    values, kind = call.values(leaves), call.kind
    if kind in ("Count", "ApproxDistinct"):
        return Op("count", *(negated(is_null(each)) for each in values))
    if kind == "CountIf":
        return Op("count", *values)
    if not values:
        return NULL
    if kind in _SAME_AS:
        return Op(_SAME_AS[kind], *values) if len(values) > 1 else values[0]
    if kind in ("FirstValue", "First", "LastValue", "Last", "AnyValue", "Mode"):
        values = values[::-1] if kind.startswith("Last") else values
        return first_present(*values) if call.skips_nulls else values[0]
    if kind in ("ArgMax", "ArgMin"):
        best, key = values[0], call.operand(1, leaves[0])
        for value, leaf in zip(values[1:], leaves[1:], strict=True):
            own = call.operand(1, leaf)
            wins = less(key, own) if kind == "ArgMax" else less(own, key)
            best, key = choice(wins, value, best), choice(wins, own, key)
        return best
    if kind == "GroupConcat":
        joined = Op("join", Op("array", *values), call.operand(1, leaves[0], Const(",")))
        return choice(all_of(map(is_null, values)), NULL, joined)
    if kind in ("ArrayAgg", "ArrayUniqueAgg", "List", "JSONArrayAgg"):
        is_sparse = call.skips_nulls or call.is_distinct or call.condition or kind == "ArrayUniqueAgg"
        return Op("present", Op("array", *values)) if is_sparse and len(values) > 1 else Op("array", *values)
    return Op(f"call {call.name}", *values)


def window_of(node: exp.Expr, syntax: Syntax, leaves: Sequence[Leaf], at: int) -> Term:
    """The leaves are the partition's rows in the window's order, and `at` is the current row's place."""
    call = _Call(node.this, syntax)
    if call.kind == "RowNumber":
        return Const(at + 1)
    if call.kind in ("Rank", "DenseRank"):
        return folded(Op("+", Const(1), Op("count", *_steps(node, syntax, leaves, at, call.kind != "Rank"))))
    if call.kind in ("Lag", "Lead", "NthValue"):
        distance = call.operand(1, leaves[at], Const(1))
        count = distance.value if isinstance(distance, Const) and isinstance(distance.value, int) else 1
        other = {"Lag": at - count, "Lead": at + count, "NthValue": count - 1}[call.kind]
        return (
            call.operand(0, leaves[other]) if 0 <= other < len(leaves) else call.operand(2, leaves[at], NULL)
        )
    return folded(_aggregate(call, _frame(node, leaves, at)))


def _steps(node: exp.Expr, syntax: Syntax, leaves: Sequence[Leaf], at: int, is_dense: bool) -> list[Term]:
    """For each earlier row, whether it raises the current one's rank."""
    if not (order := node.args.get("order")):
        return [TRUE] * at
    keys = [[term_of(key, syntax, leaf) for key in order.expressions] for leaf in leaves[: at + 1]]
    return [
        is_true(any_of(map(is_distinct, keys[row], keys[row + 1 if is_dense else at]))) for row in range(at)
    ]


def _frame(node: exp.Expr, leaves: Sequence[Leaf], at: int) -> Sequence[Leaf]:
    if not (spec := node.args.get("spec")):
        return leaves[: at + 1] if node.args.get("order") else leaves

    def place(end: str) -> int:
        bound, side = spec.args.get(end), str(spec.args.get(f"{end}_side")).lower()
        distance = int(bound.name) if isinstance(bound, exp.Literal) and bound.name.isdigit() else len(leaves)
        return at + {"preceding": -distance, "following": distance}.get(side, 0)

    return leaves[max(place("start"), 0) : max(place("end") + 1, 0)]
