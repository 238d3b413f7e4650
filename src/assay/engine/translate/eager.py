"""DuckDB skips a call's other arguments once one is NULL. Some warehouses work them out, and so may fail."""

from __future__ import annotations

import re
from collections.abc import Sequence

from assay.engine.base import UnsupportedSql
from assay.engine.translate.binder import Binder
from assay.engine.translate.runtime import UDF, failure
from assay.engine.translate.typed import REFERENCE, Typed

_MAY_FAIL = re.compile(rf"error\(|{UDF}|SELECT|abs\(|[-+*] |AS (?:TINYINT|SMALLINT|INTEGER)\)")
_LITERAL = re.compile(r"(?:CAST\(|\()*(?:-?[\d.]+|True|False|'[^']*')(?: AS \w+\)|\))*")


def forcing(sql: str) -> str:
    """A WHEN that works the value out and is never taken.

    No hash is 1, but DuckDB cannot know that, and it would drop a CASE that could only be NULL.
    """
    never = failure(UnsupportedSql("A value whose hash is 1 is not supported here."), -1)
    return f"WHEN hash({sql}) = 1 THEN {never}"


def with_every_argument(binder: Binder, sql: str, args: Sequence[Typed]) -> str:
    """The same value. Where it is NULL, the arguments that may have been skipped are worked out."""
    mode = binder.dialect.arguments_beside_null
    nullable = [index for index, arg in enumerate(args) if not _LITERAL.fullmatch(arg.sql)]
    if mode == "skipped" or len(nullable) < 2:
        return sql
    constants = [index for index in nullable if not REFERENCE.search(args[index].sql)]
    # The first is skipped only if one is constant. Leaving it out keeps the SQL of a + b + c + ... linear.
    skipped = [
        index
        for index in nullable
        if (index != nullable[0] or constants) and _MAY_FAIL.search(args[index].sql)
    ]
    if not skipped:
        return sql
    steps = {index: forcing(args[index].sql) for index in skipped}
    early = [steps.pop(index) for index in constants if index in steps]
    spared = [
        f"WHEN {args[index].sql} IS NULL THEN NULL" for index in constants if mode == "planned" and steps
    ]
    return f"coalesce({sql}, CASE {' '.join([*early, *spared, *steps.values()])} END)"
