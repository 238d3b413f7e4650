"""What the use of a column in SQL says about its type."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sqlglot import exp

from assay.schema.shapes import Use


def _uses(use: Use, names: str) -> dict[str, Use]:
    return dict.fromkeys(names.split(), use)


# Keyed by sqlglot's name for the parent node; these hold for the parent's first argument.
_FIRST_ARGUMENT = {
    **_uses(
        Use.JSON, "jsonextract jsonextractscalar jsonbextract jsonbextractscalar jsonbcontains jsonbexists"
    ),
    **_uses(Use.JSON, "jsonbcontainstopkey jsonkeys jsontype"),
    **_uses(Use.ARRAY, "explode arraysize arraytostring arraycontains any"),
    **_uses(Use.INSTANT, "timestamptrunc datetimetrunc datetrunc dateadd datesub timestampadd timestampsub"),
    **_uses(Use.INSTANT, "timetostr timetounix year quarter month week day dayofweek lastday attimezone"),
    **_uses(Use.NUMBER, "sum avg round abs ceil floor neg ln sqrt exp sign stddev variance unixtotime"),
    **_uses(Use.BOOLEAN, "where having qualify not logicalor logicaland countif"),
    **_uses(Use.TEXT, "lower upper initcap trim substring left right length splitpart split replace pad"),
    **_uses(Use.TEXT, "regexplike regexpilike regexpreplace regexpextract regexpfullmatch similarto md5"),
    **_uses(Use.TEXT, "strtotime strtodate strposition startswith endswith stringtoarray parsejson"),
}
_ANY_ARGUMENT = {
    **_uses(Use.NUMBER, "mul div intdiv mod pow safedivide"),
    **_uses(Use.BOOLEAN, "and or"),
    **_uses(Use.TEXT, "like ilike"),
    **_uses(Use.INSTANT, "datediff timestampdiff datetimediff extract"),
    **_uses(Use.ARRAY, "unnest"),
}
_GIVES = {
    **_uses(
        Use.TEXT, "lower upper trim substring left right splitpart replace concat concatws md5 timetostr"
    ),
    **_uses(Use.TEXT, "jsonextractscalar jsonbextractscalar"),
    **_uses(Use.INSTANT, "currentdate currenttimestamp timestamptrunc datetrunc dateadd date"),
    **_uses(Use.NUMBER, "count sum avg round abs mul div length extract rownumber"),
    "boolean": Use.BOOLEAN,
}
_COMPARISONS = ("eq", "neq", "lt", "lte", "gt", "gte", "nullsafeeq", "nullsafeneq", "in", "between")
_SAME_TYPED = frozenset({*_COMPARISONS, "coalesce", "nullif", "greatest", "least"})
_RANKING = frozenset({"lt", "lte", "gt", "gte", "between", "ordered", "min", "max", "greatest", "least"})
# Quoted text that warehouses also accept for a date or a boolean says nothing of the type.
_MAY_NOT_BE_TEXT = re.compile(
    r"\d{4}-\d\d-\d\d.*|\d\d:\d\d.*|t|f|true|false|[\da-f-]{36}|[\[{].*", re.IGNORECASE
)


def use_of(node: exp.Expr) -> Use | None:
    """What the node's parent needs it to be."""
    parent = node.parent
    if parent is None:
        return None
    if isinstance(parent, exp.Anonymous):
        reads_json = re.match(r"jsonb?_(array_|each|object_keys|typeof|extract)", parent.name.lower())
        return Use.JSON if reads_json and node.index == 0 else None
    if isinstance(parent, exp.If):
        simple_case = isinstance(parent.parent, exp.Case) and parent.parent.this
        return Use.BOOLEAN if node.arg_key == "this" and not simple_case else None
    if isinstance(parent, (exp.Add, exp.Sub)):
        return Use.INSTANT if isinstance(parent.expression, exp.Interval) else None
    if isinstance(parent, exp.Is):
        return Use.BOOLEAN if isinstance(parent.expression, exp.Boolean) else None
    return _ANY_ARGUMENT.get(parent.key) or (
        _FIRST_ARGUMENT.get(parent.key) if node.arg_key == "this" else None
    )


def is_added(node: exp.Expr) -> bool:
    return isinstance(node.parent, (exp.Add, exp.Sub))


def is_ranked(node: exp.Expr) -> bool:
    return node.parent is not None and node.parent.key in _RANKING


def result_of(node: exp.Expr) -> Use | None:
    if isinstance(node, exp.Literal):
        if not node.is_string:
            return Use.NUMBER
        return None if _MAY_NOT_BE_TEXT.fullmatch(node.name) else Use.TEXT
    if isinstance(node, (exp.Add, exp.Sub)) and isinstance(node.expression, exp.Interval):
        return Use.INSTANT
    return _GIVES.get(node.key)


def peers_of(node: exp.Expr) -> Iterator[exp.Expr]:
    """The expressions that must have the same type as the node."""
    parent = node.parent
    if parent is None:
        return
    if parent.key in _SAME_TYPED:
        yield from (other for other in parent.iter_expressions() if other is not node)
    elif isinstance(parent, exp.Case) and node.arg_key == "this":
        yield from (arm.this for arm in parent.args["ifs"])
    elif isinstance(parent, (exp.Case, exp.If)) and node.arg_key in ("true", "false", "default"):
        whole = parent.parent if isinstance(parent.parent, exp.Case) and parent.arg_key == "ifs" else parent
        arms = [whole, *whole.args.get("ifs", ())]
        results = (arm.args.get(key) for arm in arms for key in ("true", "false", "default"))
        yield from (result for result in results if result is not None and result is not node)
