"""What must hold around a part of an expression, if that part is to decide the whole."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sqlglot import exp

from assay.sql.dialect import Syntax
from assay.sql.syntax.calls import kind_of
from assay.synthesis.build.clauses import Clauses, Operand, arguments_of, inside
from assay.synthesis.build.draft import Need
from assay.synthesis.build.select import SelectRow
from assay.synthesis.solve.terms import Want

INEQUALITIES = (exp.GT, exp.GTE, exp.LT, exp.LTE)


class Arms(NamedTuple):
    """Of a `case`, an `if` or a `coalesce`."""

    tests: Sequence[exp.Expr]
    results: Sequence[exp.Expr | None]  # one more than the tests
    taken: Want = Want.TRUE
    passed: Want = Want.NOT_TRUE

    def reaching(self, at: int, *, and_taking: bool) -> list[tuple[exp.Expr, Want]]:
        own = [(test, self.taken) for test in self.tests[at : at + and_taking]]
        return [*own, *((test, self.passed) for test in self.tests[:at])]


def arms_in(node: exp.Expr, syntax: Syntax) -> Arms | None:
    if isinstance(node, exp.Case):
        arms = node.args["ifs"]
        return Arms(
            [arm.this for arm in arms], [*(arm.args["true"] for arm in arms), node.args.get("default")]
        )
    if not isinstance(node, exp.Func) or node.arg_key == "ifs":
        return None
    kind = kind_of(node, syntax)
    if kind is exp.If and len(given := arguments_of(node)) > 1:
        return Arms(given[:1], [*given[1:], None][:2])
    if kind is exp.Coalesce and len(given := arguments_of(node)) > 1:
        return Arms(given[:-1], given, Want.NOT_NULL, Want.NULL)
    return None


def let_decide(row: SelectRow, node: exp.Expr, need: Need = Need.HARD) -> None:
    top = row.clauses.top_of.get(id(node), node)
    while node is not top and (parent := node.parent) is not None:
        if parent.arg_key == "ifs" and parent.parent:
            parent = parent.parent
        if isinstance(parent, exp.And | exp.Or):
            other = parent.expression if node is parent.this else parent.this
            row.want(other, Want.TRUE if isinstance(parent, exp.And) else Want.NOT_TRUE, need=need)
            if isinstance(parent, exp.Or):
                row.want(other, Want.FALSE, need=Need.SOFT)
        elif isinstance(parent, exp.Filter) and node is parent.this:
            row.want(parent.expression.this, need=need)
        elif arms := arms_in(parent, row.layout.syntax):
            _reach(row, arms, node, need)
        node = parent


def _reach(row: SelectRow, arms: Arms, node: exp.Expr, need: Need) -> None:
    as_result = next((at for at, each in enumerate(arms.results) if each is node), None)
    at = as_result or next((at for at, each in enumerate(arms.tests) if each is node), as_result)
    if at is None:
        return
    is_taken = as_result is not None and arms.taken is Want.TRUE
    for test, want in arms.reaching(at, and_taking=is_taken):
        row.want(test, want, need=need)
    if as_result is None and (result := arms.results[at]) is not None:
        row.want(result, Want.NOT_NULL, need=Need.SOFT)  # or it would not show whether the arm is taken


def comparison_around(clauses: Clauses, node: exp.Expr) -> exp.Expr | None:
    top = clauses.top_of.get(id(node), node)
    while node is not top and node.parent is not None:
        if isinstance(node := node.parent, exp.Predicate):
            return node
    return None


def bring_to_limit(row: SelectRow, node: exp.Expr, *, is_rising: bool) -> None:
    """Sets the inequality that reads a value so that a little more of it, or a little less, would tip it."""
    if isinstance(test := comparison_around(row.clauses, node), INEQUALITIES):
        left_gains = is_rising == any(each is node for each in inside(test.this))
        if isinstance(test, exp.GT | exp.LTE):
            want = Want.EQUAL if left_gains else Want.JUST_ABOVE
        else:
            want = Want.JUST_BELOW if left_gains else Want.EQUAL
        row.want(test.this, want, test.expression, Need.SOFT)


def show(row: SelectRow, node: exp.Expr) -> None:
    """Gives the item that holds the node a value, as it would otherwise hide any change."""
    top = row.clauses.top_of.get(id(node))
    if top is not None and id(top) in row.clauses.items:
        row.want(top, Want.NOT_NULL, need=Need.SOFT)


def bring_out(row: SelectRow, shown: Operand) -> None:
    """Gives it a value, and lets that decide what holds it."""
    if isinstance(shown, exp.Expr):
        let_decide(row, shown, Need.SOFT)
        show(row, shown)
    row.want(shown, Want.NOT_NULL, need=Need.SOFT)


def show_match(row: SelectRow, shown: Operand | None) -> None:
    """For a column of a joined table, so that the output would differ if it had no row."""
    if shown is not None:
        bring_out(row, shown)
    if isinstance(shown, exp.Expr) and (test := comparison_around(row.clauses, shown)):
        row.want(test, need=Need.SOFT)
