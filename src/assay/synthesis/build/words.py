"""Short words for a situation, in the query's own terms."""

from __future__ import annotations

import re

from sqlglot import exp

from assay.core.english import is_plural, singular, snake_case
from assay.sql.syntax.nodes import MARK, is_named, unbracketed
from assay.sql.types import INSTANTS
from assay.synthesis.build.clauses import Clauses, Joined, Operand, inside
from assay.synthesis.build.layout import name_at
from assay.synthesis.space.names import kind_by_name

# Names of CTEs and aliases that tell of a step, or of nothing, and not of what a row is.
_MEANINGLESS = re.compile(
    r".{0,2}|base|cte\d*|data|final|src|source|source_data|table|tmp|paid|\w*[^e]ed"
    r"|(add|calc\w*|compute|get|join|with)_.*"
)
_OF_A_STEP = re.compile(
    r"^(.*__|(stg|int|dim|fct|fact|base|raw)_)+|_(agg|cte|data|dim|snapshot|summary|table|tmp|with_.*)$"
)
_UNITS = ("second", "minute", "hour", "day", "week", "month", "quarter", "year")
_OF_TIMES = {"above": "after", "below": "before", "at_least": "not_before", "at_most": "not_after"}
_OF_TIMES |= {"not_above": "not_after", "not_below": "not_before"}
_OF_TIMES |= {"just_above": "just_after", "just_below": "just_before"}
_LONGEST = 5  # words of a literal
# What a comparison says if it is true, and if it is false.
_SAYS: dict[type[exp.Expr], tuple[str, str]] = {
    exp.EQ: ("is", "is_not"),
    exp.NEQ: ("is_not", "is"),
    exp.NullSafeEQ: ("is", "is_not"),
    exp.NullSafeNEQ: ("is_not", "is"),
    exp.Is: ("is", "is_not"),
    exp.GT: ("above", "not_above"),
    exp.GTE: ("at_least", "below"),
    exp.LT: ("below", "not_below"),
    exp.LTE: ("at_most", "above"),
    exp.Like: ("like", "not_like"),
    exp.ILike: ("like", "not_like"),
}


def phrase(*parts: str) -> str:
    if parts[2:] and parts[1] in _OF_TIMES and kind_by_name(parts[0]) in INSTANTS and not parts[2].isdigit():
        parts = (parts[0], _OF_TIMES[parts[1]], *parts[2:])
    return re.sub(r"_+", "_", snake_case("_".join(filter(None, parts)))).strip("_")


def name_of(node: exp.Expr) -> str:
    """For a calculation, the name of its first column, or of the key that it takes from a document."""
    node = unbracketed(node)
    if isinstance(node, exp.Null | exp.Boolean):
        return "null" if isinstance(node, exp.Null) else str(node.this).lower()
    if isinstance(node, exp.Literal):
        wordless = "0" if node.is_number else "the_text" if node.name.strip() else "blank"
        return "_".join(phrase(node.name).split("_")[:_LONGEST]) or wordless
    if isinstance(node, exp.Neg):
        return f"minus_{name_of(node.this)}"
    if isinstance(node, exp.Query) and any(
        _call_name(each).lower() == "max" for each in node.find_all(exp.Func)
    ):
        return "the_max"
    for each in inside(node):
        if isinstance(each, exp.Func) and re.fullmatch(r"(date|time)\w*diff", _call_name(each).lower()):
            units = (part.name.lower().removesuffix("s") for part in each.iter_expressions())
            return f"{next((unit for unit in units if unit in _UNITS), 'day')}s_apart"
        if isinstance(each, exp.Column | exp.Identifier):
            return each.name
        if isinstance(each, exp.Window | exp.Count) or each.name.lower() == f"count{MARK}":
            return _call_name(each.this if isinstance(each, exp.Window) else each)
        if key := _document_key(each):
            return key
    literal = node.find(exp.Literal)
    if isinstance(node, exp.Query):
        return name_of(node.selects[0].unalias()) if node.selects else "subquery"
    if isinstance(node, exp.Add | exp.Sub) and node.find(exp.CurrentDate, exp.CurrentTimestamp):
        return "the_cutoff"
    if column := node.find(exp.Column):  # within an aggregate
        return column.name
    return _call_name(node) if literal is None or node.find(exp.CurrentDate) else name_of(literal)


def _call_name(call: exp.Expr) -> str:
    return (
        call.name.removesuffix(MARK) if isinstance(call, exp.Anonymous) else snake_case(type(call).__name__)
    )


def _document_key(node: exp.Expr) -> str:
    if isinstance(node, exp.JSONExtract | exp.JSONExtractScalar | exp.Operator | exp.Dot):
        path = node.expression
    elif isinstance(node, exp.Anonymous) and node.name.lower().startswith("json") and node.expressions[1:]:
        path = node.expressions[-1]
    else:
        return ""
    texts = (each.name for each in path.walk() if isinstance(each.this, str))
    return next(reversed(re.findall(r"[^\W\d]\w*", " ".join(texts))), "")


def said(condition: exp.Expr, is_true: bool = True) -> str:
    """Of a condition with several parts, it says the first."""
    node = unbracketed(condition)
    is_true ^= bool(node.args.get("negate"))
    if isinstance(node, exp.Not):
        return said(node.this, not is_true)
    if isinstance(node, exp.And | exp.Or):
        return said(node.this, is_true)
    case = node.parent.parent if node.parent and node.parent.arg_key == "ifs" else None
    if case and case.this:
        return phrase(name_of(case.this), "is" if is_true else "is_not", name_of(node))
    if says := _SAYS.get(type(node)):
        left, right = name_of(node.this), name_of(node.expression)
        if left.lower() == right.lower() and isinstance(node, exp.EQ | exp.NEQ):
            return phrase(left, "matches" if is_true == isinstance(node, exp.EQ) else "differs")
        return phrase(left, says[not is_true], "the_other" if left.lower() == right.lower() else right)
    if isinstance(node, exp.In):
        is_listed = is_true and node.expressions
        verb = (
            f"is_{name_of(node.expressions[0])}" if is_listed else "is_listed" if is_true else "is_not_listed"
        )
        return phrase(name_of(node.this), verb)
    if isinstance(node, exp.Between):
        return phrase(name_of(node.this), "in_range" if is_true else "out_of_range")
    if isinstance(node, exp.Exists):
        table = node.find(exp.Table)
        return phrase("has" if is_true else "has_no", _noun(table.name) if table else "match")
    if isinstance(node, exp.Column):
        return phrase("" if is_true else "not", node.name)
    return phrase(name_of(node), "passes" if is_true else "fails", _call_name(node))


def key_name(clauses: Clauses, key: Operand) -> str:
    return name_at(clauses.shape, key) if isinstance(key, int) else name_of(key)


def item_name(clauses: Clauses, node: exp.Expr) -> str:
    """The column that the node helps to work out, if it is in the select list."""
    place = clauses.items.get(id(clauses.top_of.get(id(node))))
    name = "" if place is None else name_at(clauses.shape, place)
    calls = clauses.top_of[id(node)].find_all(exp.Func, exp.Binary) if name else ()
    return "" if any(_call_name(call).lower() == name.lower() for call in calls) else name  # it has no alias


def noun_of(joined: Joined | None) -> str:
    """`order` for `stg_shop__orders`."""
    if joined is None:
        return "row"
    is_table = isinstance(joined.node, exp.Table) and is_named(joined.node)
    alias = joined.source.name or next(iter(joined.node.alias_column_names), "")
    return _noun(joined.node.name if is_table and len(alias) <= 3 else alias or "row")


def _noun(table: str) -> str:
    *first, last = _OF_A_STEP.sub("", table.lower()).split("_")
    if _MEANINGLESS.fullmatch("_".join([*first, last])):
        return "row"
    return "_".join([*first, singular(last) if is_plural(last) else last])


def plural(noun: str) -> str:
    if is_plural(noun.rpartition("_")[2]) or noun.endswith("ed"):
        return f"{noun}_rows"
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")
