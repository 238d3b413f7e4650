"""The situations of one row: each simple condition, each arm and each calculation."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from sqlglot import exp

from assay.sql.expressions import QUERIES
from assay.sql.syntax.calls import kind_of
from assay.sql.syntax.nodes import unbracketed
from assay.synthesis.build.aim import AimKind, Situation
from assay.synthesis.build.clauses import Clauses, arguments_of, reads_columns
from assay.synthesis.build.draft import Need
from assay.synthesis.build.guards import (
    INEQUALITIES,
    Arms,
    arms_in,
    bring_to_limit,
    comparison_around,
    let_decide,
    show,
    show_match,
)
from assay.synthesis.build.layout import Layout
from assay.synthesis.build.pairs import shown_of
from assay.synthesis.build.select import SelectRow
from assay.synthesis.build.words import item_name, name_of, phrase, said
from assay.synthesis.solve.terms import Const, Want

_CONNECTIVES = (exp.And, exp.Or, exp.Not, exp.Paren)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.SafeDivide, exp.IntDiv, exp.Mod)
_DIVISIONS = (exp.Div, exp.SafeDivide, exp.IntDiv, exp.Mod)
_NEAR = {Want.EQUAL: "exactly", Want.JUST_BELOW: "just_below", Want.JUST_ABOVE: "just_above"}
_LONGEST_LIST = 40


def situations_of_rows(layout: Layout, clauses: Clauses) -> Iterator[Situation]:
    tests = {id(top) for top in (*clauses.where, *clauses.having, *clauses.qualify)}
    ties = {id(each): joined for joined in clauses.joined for each in joined.conditions}
    for node in clauses.nodes:
        top = clauses.top_of[id(node)]
        shown = shown_of(layout, clauses, ties[id(top)]) if id(top) in ties else node
        make = partial(_situation, node, shown)
        if arms := arms_in(node, clauses.syntax):
            tests.update(id(test) for test in arms.tests if arms.taken is Want.TRUE)
            yield from _arms(clauses, node, arms, make)
        elif isinstance(node, exp.Where):
            tests.add(id(node.this))
        elif kind_of(node, clauses.syntax) is exp.CountIf:
            tests.update(map(id, arguments_of(node)))
        is_test = id(node) in tests or id(node) in ties
        if isinstance(node, _CONNECTIVES):
            if is_test or not isinstance(node, exp.Paren):
                tests.update(map(id, node.iter_expressions()))
        elif node.arg_key == "using":
            continue
        elif is_test or isinstance(node, exp.Predicate):
            is_simple_case = node.parent and node.parent.arg_key == "ifs"
            if not isinstance(node, exp.Any | exp.All) and (is_simple_case or _varies(node)):
                yield from _outcomes(node, make, is_tie=id(node) in ties)
        elif isinstance(node, exp.Func | exp.Binary) and not arms and _varies(node):
            yield from _calculation(clauses, node, make)


def _varies(node: exp.Expr) -> bool:
    return reads_columns(node) or node.find(exp.Window, exp.Star) is not None


_Make = Callable[..., Situation]


def _situation(
    node: exp.Expr,
    shown: exp.Expr | int | None,
    kind: AimKind,
    words: str,
    *demands: Callable[[SelectRow], object],
    at: exp.Expr | None = None,
) -> Situation:
    def arrange(row: SelectRow) -> None:
        top = row.clauses.top_of[id(node)]
        row.waived.add(id(top))
        if joined := row.clauses.join_around(node):
            row.present[id(joined.node)] = True
        for demand in demands:
            demand(row)
        let_decide(row, node)
        show(row, node)
        if kind in (AimKind.ARM, AimKind.VALUE):  # a NULL in the value's place would then show
            if row.clauses.is_condition(top):
                row.want(top, need=Need.SOFT)
            if test := comparison_around(row.clauses, node):
                row.want(test, need=Need.SOFT)
        if joined:
            show_match(row, shown)

    return Situation(kind, at or node, words, arrange, shown)


def _is(
    node: exp.Expr, want: Want, other: exp.Expr | None = None, need: Need = Need.HARD
) -> Callable[[SelectRow], None]:
    return lambda row: row.want(node, want, other, need)


def _outcomes(node: exp.Expr, make: _Make, *, is_tie: bool) -> Iterator[Situation]:
    if not is_tie:  # the join has situations of its own
        true = make(AimKind.TRUE, said(node), _is(node, Want.TRUE))
        false = make(
            AimKind.FALSE, said(node, False), _is(node, Want.NOT_TRUE), _is(node, Want.FALSE, None, Need.SOFT)
        )
        # A NULL that a rule forbids is filled in, and must not give its name to the row that has a value.
        yield from (false, true) if true.words.endswith("_is_null") else (true, false)
    left = node.this if isinstance(node, exp.Predicate) and isinstance(node.this, exp.Expr) else node
    name, bounds = name_of(left), []
    if isinstance(node, INEQUALITIES):
        bounds = [(want, node.expression) for want in _NEAR]
    elif isinstance(node, exp.Between):
        low, high = node.args["low"], node.args["high"]
        bounds = [(Want.EQUAL, low), (Want.EQUAL, high), (Want.JUST_BELOW, low), (Want.JUST_ABOVE, high)]
    elif isinstance(node, exp.In):
        for each in node.expressions[1:_LONGEST_LIST]:
            yield make(AimKind.TRUE, phrase(name, "is", name_of(each)), _is(left, Want.EQUAL, each), at=each)
        for each in node.expressions[:1]:
            yield make(AimKind.TRUE, said(node), _is(left, Want.EQUAL, each), at=each)
        if query := node.args.get("query"):
            yield make(AimKind.NULL, phrase("null_among", name), _is(left, Want.NOT_NULL), _null_in(query))
    for want, bound in bounds:
        yield make(AimKind.BOUNDARY, phrase(name, _NEAR[want], name_of(bound)), _is(left, want, bound))
    if not isinstance(node, exp.Is | exp.Exists):
        right = node.expression if isinstance(node, exp.Binary) and isinstance(node, exp.Predicate) else None
        for side, other in ((left, right), (right, left)):
            if side is not None and reads_columns(side):
                rest = [_is(other, Want.NOT_NULL, None, Need.SOFT)] if other is not None else []
                yield make(AimKind.NULL, phrase(name_of(side), "is_null"), _is(side, Want.NULL), *rest)


def _null_in(query: exp.Expr) -> Callable[[SelectRow], None]:
    def demand(row: SelectRow) -> None:
        if (listed := row.subquery(query)) and listed.shape.items:
            row.draft.want(listed.value(0), Want.NULL)

    return demand


def _arms(clauses: Clauses, node: exp.Expr, arms: Arms, make: _Make) -> Iterator[Situation]:
    item = item_name(clauses, node)
    for at, result in enumerate(arms.results):
        demands = [_is(test, want) for test, want in arms.reaching(at, and_taking=True)]
        if result is not None:
            is_test = isinstance(unbracketed(result), exp.Predicate)
            demands.append(_is(result, Want.TRUE if is_test else Want.TELLING, None, Need.SOFT))
        if arms.taken is not Want.TRUE:
            words = phrase(name_of(arms.tests[max(at - 1, 0)]), "is_null" if at else "is_given")
        elif at < len(arms.tests) or at == 1:
            words = said(arms.tests[min(at, len(arms.tests) - 1)], at < len(arms.tests))
        else:
            is_named = isinstance(result, exp.Literal)
            words = phrase(item, f"is_{name_of(result)}" if result and is_named else "falls_to_else")
        place = arms.tests[at] if at < len(arms.tests) else result or arms.results[-2]
        yield make(AimKind.ARM, words, *demands, at=place)
        test = comparison_around(clauses, node)
        if result is not None and result.is_number and isinstance(test, INEQUALITIES):
            edge = phrase(words, "at_the_limit_of", name_of(test.expression))
            at_limit = partial(bring_to_limit, node=node, is_rising=True)
            yield make(AimKind.BOUNDARY, edge, *demands, at_limit, at=result)


def _calculation(clauses: Clauses, node: exp.Expr, make: _Make) -> Iterator[Situation]:
    kind, given = kind_of(node, clauses.syntax), arguments_of(node)
    name = item_name(clauses, node) or name_of(node)
    if issubclass(kind, _DIVISIONS) and len(given) == 2 and reads_columns(divisor := given[1]):
        zero = partial(_is_zero, divisor)
        yield make(AimKind.BOUNDARY, phrase(name_of(divisor), "is_0"), zero, _is(given[0], Want.NOT_NULL))
    if kind is exp.Nullif and len(given) == 2:
        words = phrase(name_of(given[0]), "is", name_of(given[1]))
        yield make(AimKind.BOUNDARY, words, _is(given[0], Want.EQUAL, given[1]))
    elif kind in (exp.Greatest, exp.Least) and len(given) > 1:
        for want in (Want.BELOW, Want.ABOVE):
            words = phrase(name_of(given[0]), want.value, name_of(given[1]))
            yield make(AimKind.VALUE, words, _is(given[0], want, given[1]))
    parent = node.parent
    while isinstance(parent, exp.Paren):
        parent = parent.parent
    is_item = id(node) in clauses.items or unbracketed(clauses.top_of[id(node)]) is node
    if is_item or (issubclass(kind, _ARITHMETIC) and not isinstance(parent, (*_ARITHMETIC, *QUERIES))):
        yield make(AimKind.VALUE, phrase("computes", name), _is(node, Want.TELLING), _is(node, Want.NOT_NULL))


def _is_zero(node: exp.Expr, row: SelectRow) -> None:
    row.draft.want(row.term(node), Want.EQUAL, Const(0))
