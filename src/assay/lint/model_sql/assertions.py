"""What a data test's query asserts about a key. A test fails on the rows that it returns."""

from __future__ import annotations

from collections.abc import Iterator

from sqlglot import exp

from assay.lint.model_sql.query import ModelQuery
from assay.sql.syntax.calls import subject_of
from assay.sql.syntax.nodes import MARK, conjuncts

# The comparisons of a count that hold for every repeated key.
_REPEATS = {(exp.GT, "1"), (exp.GTE, "2"), (exp.NEQ, "1")}


def unique_keys(query: ModelQuery) -> Iterator[list[str]]:
    """The terms of each key whose repeats it returns. A term that is no plain column is its SQL."""
    root = query.root
    if any(join.side for join in root.find_all(exp.Join)):  # it may be leaving the repeats out
        return
    for clause in root.find_all(exp.Having, exp.Qualify, exp.Where):
        if clause.find_ancestor(exp.Not, exp.Filter):
            continue
        conditions = list(conjuncts(clause.this))
        if isinstance(clause, exp.Having) and conditions[1:]:  # only some repeats fail
            continue
        for condition in (arm for each in conditions for arm in _arms(each)):
            if terms := _repeated(query, condition):
                yield [_text(term) for term in terms]


def required_columns(query: ModelQuery) -> Iterator[str]:
    """Those whose NULLs it returns."""
    where = query.root.args.get("where")
    if where is None or query.root.find(exp.Join, exp.Group) or _aggregates(query, query.root):
        return
    nulls = [found for each in conjuncts(where.this) if (found := list(filter(_is_null_check, _arms(each))))]
    if len(nulls) == 1:  # `a is null and b is null` lets each be NULL alone
        yield from (_text(check.this) for check in nulls[0])


def _is_null_check(condition: exp.Expr) -> bool:
    is_check = isinstance(condition, exp.Is) and not condition.args.get("negate")
    return is_check and isinstance(condition.this, exp.Column) and isinstance(condition.expression, exp.Null)


def _arms(condition: exp.Expr) -> list[exp.Expr]:
    condition = condition.unnest()
    return [each.unnest() for each in condition.flatten()] if isinstance(condition, exp.Or) else [condition]


def _repeated(query: ModelQuery, condition: exp.Expr) -> list[exp.Expr]:
    if not isinstance(condition, exp.GT | exp.GTE | exp.NEQ | exp.LT):
        return []
    left, right = (_defined(query.root, side.unnest()) for side in (condition.this, condition.expression))
    kind = type(condition)
    if kind is exp.LT or (kind is exp.NEQ and _counts_rows(query, right)):
        left, right, kind = right, left, exp.GT if kind is exp.LT else kind
    if query.is_a(right, exp.Count) and (distinct := right.find(exp.Distinct)):
        is_key = _counts_rows(query, left) and kind is not exp.GTE
        return [*_grouped_by(query, left), *distinct.expressions] if is_key else []
    if not isinstance(right, exp.Literal) or (kind, right.name) not in _REPEATS:
        return []
    if isinstance(left, exp.Window) and (
        query.is_a(left.this, exp.RowNumber) or _counts_rows(query, left.this)
    ):
        return list(left.args.get("partition_by") or ())
    return _grouped_by(query, left) if _counts_rows(query, left) else []


def _defined(root: exp.Expr, term: exp.Expr) -> exp.Expr:
    """The expression behind a name that the query gives."""
    aliases = root.find_all(exp.Alias) if isinstance(term, exp.Column) else ()
    return next((each.this for each in aliases if each.alias.lower() == term.name.lower()), term)


def _counts_rows(query: ModelQuery, term: exp.Expr) -> bool:
    if not query.is_a(term, exp.Count):
        return False
    return isinstance(subject_of(term, query.syntax), exp.Star | exp.Literal | exp.Column | None)


def _aggregates(query: ModelQuery, term: exp.Expr) -> bool:
    return any(query.is_a(each, exp.AggFunc) for each in term.walk())


def _grouped_by(query: ModelQuery, count: exp.Expr) -> list[exp.Expr]:
    select = count.find_ancestor(exp.Select)
    if select is None or (group := select.args.get("group")) is None:
        return []
    items = [item.unalias() for item in select.expressions]
    if group.args.get("all"):
        return [item for item in items if not _aggregates(query, item)]
    by_number = {str(number): item for number, item in enumerate(items, 1)}
    return [
        by_number.get(term.name, term) if isinstance(term, exp.Literal) else _defined(select, term)
        for term in group.expressions
    ]


def _text(term: exp.Expr) -> str:
    return (term.name if isinstance(term, exp.Column) else term.sql()).replace(MARK, "")
