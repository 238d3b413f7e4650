"""A whole row as one value, where it is written as text or as JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from sqlglot import exp

from assay.engine.translate.overloads import apply
from assay.engine.translate.scope import Scope
from assay.engine.translate.typed import Field, Typed, is_open, quoted
from assay.sql.constructs import Clause
from assay.sql.problems import UnsupportedSql
from assay.sql.syntax.nodes import function_name, unbracketed
from assay.sql.types import Kind
from assay.warehouses.postgres.strings import printed
from assay.warehouses.postgres.types import JSON, JSONB, TEXT, parse_type

_TO_JSON = {"row_to_json": JSON, "to_json": JSON, "to_jsonb": JSONB}


def bind_record(node: exp.Expr, scope: Scope) -> Typed | None:
    if isinstance(node, exp.Cast):
        value = node.this
    elif isinstance(node, exp.Anonymous) and function_name(node) in _TO_JSON and len(node.expressions) == 1:
        value = node.expressions[0]
    else:
        return None
    if (found := _row(unbracketed(value), scope)) is None:
        return None
    binder, (fields, guard) = scope.binder, found
    values = [binder.cast(f.value, TEXT) if f.value.type.kind is Kind.UNKNOWN else f.value for f in fields]
    if isinstance(node, exp.Cast):
        target = parse_type(node.to.sql("postgres"))
        if target.kind is not Kind.TEXT:
            raise UnsupportedSql(f"Casting a whole row to {target.name} is not supported.")
        text = binder.python(_record_text, [printed(binder, each) for each in values], TEXT, strict=False)
        return binder.cast(Typed(f"(CASE {guard} ELSE {text} END)", TEXT), target)
    members = [
        f"{quoted(json.dumps(field.name, ensure_ascii=False) + ':')} || "
        f"coalesce({apply(binder, 'to_json', each).sql}, 'null')"
        for field, each in zip(fields, values, strict=True)
    ]
    text = "'{' || " + " || ',' || ".join(members) + " || '}'"
    return binder.cast(Typed(f"(CASE {guard} ELSE {text} END)", JSON), _TO_JSON[function_name(node)])


def _row(node: exp.Expr, scope: Scope) -> tuple[Sequence[Field], str] | None:
    """The fields, and a WHEN that stops the query where the row itself may be NULL."""
    binder, never = scope.binder, "WHEN false THEN NULL"
    if isinstance(node, exp.Tuple) or (isinstance(node, exp.Anonymous) and function_name(node) == "row"):
        fields = [Field(f"f{at}", scope.bind(each)) for at, each in enumerate(node.expressions, 1)]
        return (fields, never) if fields else None
    if not isinstance(node, exp.Column) or node.table:
        return None
    name = binder.name(node.parts[0])
    source = scope.named([name])
    if not source or source.is_scalar or any(around.columns(name) for around in scope.chain()):
        return None
    if is_open(source.fields):
        return [Field(name, source.fields[-1].value)], never
    if scope.part is Clause.SELECT and scope.clause is not Clause.AGGREGATE:
        scope.loose_reads += [(node, field.value.sql) for field in source.fields]
    if not source.is_optional:
        return source.fields, never
    empty = " AND ".join(f"{field.value.sql} IS NULL" for field in source.fields)
    problem = UnsupportedSql(
        f"The whole row '{name}' is not supported when an outer join finds no match for it."
    )
    return source.fields, f"WHEN {empty} THEN {binder.failure(problem)}"


def _record_text(*fields: str | None) -> str:
    def written(text: str) -> str:
        is_plain = text and not re.search(r'[\s,"()\\]', text, re.ASCII)
        return text if is_plain else '"' + text.replace("\\", "\\\\").replace('"', '""') + '"'

    return "(" + ",".join("" if text is None else written(text) for text in fields) + ")"
