"""The columns that * stands for."""

from __future__ import annotations

import re
from collections.abc import Sequence

from sqlglot import exp

from assay.core.suggest import did_you_mean
from assay.engine.translate.expression.names import bind_path
from assay.engine.translate.nested import fields_of
from assay.engine.translate.scope import Item, Scope
from assay.engine.translate.typed import Field, Typed, is_open
from assay.sql.constructs import Clause
from assay.sql.problems import Code, SqlError, UnsupportedSql
from assay.sql.syntax.nodes import only, unsupported
from assay.sql.types import Kind


def expanded(node: exp.Expr, star: exp.Star, scope: Scope) -> list[Item]:
    binder, key = scope.binder, scope.binder.dialect.name_key
    only(star, *[{"except": "except_"}.get(word, word) for word in binder.dialect.star_modifiers])
    fields = _fields(node, scope)
    items = [Item(field.name, value=field.value) for field in fields]

    def named(written: exp.Expr, word: str) -> list[Item]:
        if isinstance(written, exp.Column) and written.table:
            raise unsupported(written)
        name = binder.name(written.this if isinstance(written, exp.Column) else written)
        found = [item for item in items if key(item.name) == key(name)]
        if not found and not is_open(fields):
            hint = did_you_mean(name, [item.name for item in items])
            message = f"The column '{name}' in {word} is not one of the columns that * selects.{hint}"
            raise SqlError(message, code=Code.UNKNOWN_COLUMN, name=name)
        if len(found) > 1 and not (word == "EXCEPT" and binder.dialect.has_value_tables):
            raise binder.dialect.refusal(
                f"The column name '{name}' in {word} is ambiguous.", code=Code.AMBIGUOUS_NAME, name=name
            )
        return found

    if pattern := star.args.get("ilike"):
        if "\\" in pattern.name:
            raise unsupported(star)
        wanted = "".join({"%": ".*", "_": "."}.get(letter, re.escape(letter)) for letter in pattern.name)
        items = [item for item in items if re.fullmatch(wanted, item.name, re.IGNORECASE)]
    for column in star.args.get("except_") or ():
        dropped = named(column, "EXCEPT")
        items = [item for item in items if item not in dropped]
    for change in star.args.get("replace") or ():
        if not isinstance(change, exp.Alias):
            raise unsupported(change)
        for item in named(change.args["alias"], "REPLACE"):
            if item.node is not None:
                raise binder.dialect.refusal(f"The column '{item.name}' appears twice in REPLACE.")
            item.node, item.value = change.this, None
            if binder.dialect.has_value_tables:  # in BigQuery it is an alias like any other
                scope.items.setdefault(key(item.name), item)
    renamings = [(named(change.this, "RENAME"), change) for change in star.args.get("rename") or ()]
    for found, change in renamings:
        for item in found:
            item.name = binder.name(change.args["alias"])
    return items


def _fields(node: exp.Expr, scope: Scope) -> Sequence[Field]:
    binder = scope.binder
    if isinstance(node, exp.Star):
        if not scope.sources:
            raise binder.dialect.refusal("SELECT * needs a FROM clause.")
        return scope.fields
    if isinstance(node, exp.Column):
        parts = [node.args[part] for part in ("catalog", "db", "table") if node.args.get(part)]
        names = [binder.name(part) for part in parts]
        for around in scope.chain():
            if source := around.named(names):
                return source.fields if source.value is None else _spread(source.value, scope)
        if not binder.dialect.has_structs:
            raise scope.no_table(names)
        return _spread(bind_path(parts, node, scope), scope)
    if not binder.dialect.has_structs:
        raise unsupported(node)
    with scope.within(Clause.SELECT, *scope.ANY_CALL):
        return _spread(scope.bind(node.this), scope)


def _spread(value: Typed, scope: Scope) -> Sequence[Field]:
    if value.type.kind is Kind.OTHER:
        raise UnsupportedSql(f".* of {value.type.name} is not supported.")
    if value.type.kind not in (Kind.STRUCT, Kind.UNKNOWN):
        raise scope.binder.dialect.refusal(
            f".* needs a struct, not {value.type.name}.", code=Code.TYPE_MISMATCH
        )
    return fields_of(value)
