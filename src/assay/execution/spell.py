"""Writes a value as a fixture's cell, so that assay and dbt both read the same value back.

dbt makes SQL of a cell: it quotes text, prints anything else as Python would, and casts that to the type.
"""

from __future__ import annotations

import json
import math
import re
from ast import literal_eval
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from assay.core.errors import AssayError
from assay.engine.values import CastText, Json, Months, Value, show
from assay.files.cells import Cell, cell_from_yaml
from assay.files.yaml_tree import parse_yaml
from assay.sql.types import Kind, SqlType
from assay.templating import as_jinja_text, has_jinja
from assay.warehouses.base import NestedCells, Warehouse

_WORDS = re.compile(r"[^\W\d](?:[\w .@/-]*[\w.])?")
_NOT_TEXT = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})
_ESCAPE = re.compile(r"{{ ('[^']+') }}")  # as `as_jinja_text` writes one
_MOST_EXACT_DIGITS = 15
_DOCUMENTS_AS_YAML = ("variant", "object", "array")  # Snowflake casts text to these as text


class Unspellable(AssayError):
    """No cell of this format would be read back as the value."""


class _Bare(str):
    """A number, a boolean or a date, which YAML takes with no quotes."""


def yaml_cell(value: Value, type_: SqlType, warehouse: Warehouse, *, for_dbt: bool = True) -> str:
    """YAML on one line, for block or flow style. Without `for_dbt`, only assay need read it."""
    cell = _cell(value, type_, warehouse)
    if for_dbt and cell is not None:
        cell = _as_dbt_needs(cell, value, type_, warehouse)
    return _yaml(cell, in_list=False)


def read_back(value: Value, type_: SqlType, warehouse: Warehouse, *, for_dbt: bool = True) -> Cell:
    """What a test that has the `yaml_cell` is given."""
    item = parse_yaml(yaml_cell(value, type_, warehouse, for_dbt=for_dbt), "")
    return cell_from_yaml(item, lambda scalar: _ESCAPE.sub(lambda found: literal_eval(found[1]), scalar.text))


def csv_cell(value: Value, type_: SqlType, warehouse: Warehouse, *, for_dbt: bool = True) -> str:
    """The text of a field, before CSV's own quoting. Inside a YAML file it needs `as_jinja_text` too."""
    if value is None:
        return ""
    cell = _cell(value, type_, warehouse)
    if isinstance(value, Json):
        if type_.name.lower() in ("variant", "super") and not isinstance(cell, str):
            raise Unspellable(f"A CSV cell would give text, not the document {show(value)}.")
    elif for_dbt:
        cell = _as_dbt_needs(cell, value, type_, warehouse, as_text=True)
    text = cell if isinstance(cell, str) else _document(cell)
    if not text:
        raise Unspellable("CSV cannot tell empty text from NULL.")
    if "\r" in text or "\0" in text:
        raise Unspellable(f"CSV cannot hold the control character in {show(value)}.")
    return str(text)


def _cell(value: Value, type_: SqlType, warehouse: Warehouse) -> Any:
    if value is None:
        return None
    if isinstance(value, Json):
        return _json(value, type_, warehouse)
    if type_.kind is Kind.JSON:
        return _json(Json(json.dumps(value, default=str, ensure_ascii=False)), type_, warehouse)
    if isinstance(value, list):
        return [_cell(item, type_.element or type_, warehouse) for item in value]
    if isinstance(value, dict) and type_.element:
        return {_text(key): _cell(item, type_.element, warehouse) for key, item in value.items()}
    if isinstance(value, dict):
        return {each.name: _cell(value.get(each.name), each.type, warehouse) for each in type_.fields}
    if isinstance(value, bytes):
        return warehouse.bytes_text(value)
    text = _text(value)
    is_bare = isinstance(value, (bool, int)) or type_.kind is Kind.DATE
    if isinstance(value, Decimal) and type_.scale is None and warehouse.keeps_trailing_zeros:
        # A plain numeric keeps its trailing zeros, and dbt takes 1.50 and 1.5 for different values.
        text = f"{value:f}"
        is_bare = value.is_finite() and ("." not in text or repr(float(text)) == text)
    elif isinstance(value, float) and len(text) > _MOST_EXACT_DIGITS:
        is_bare = False  # SQL would read it as a decimal first, and may then round it otherwise
    elif isinstance(value, (float, Decimal)) and re.fullmatch(r"-?\d+(\.\d+)?", text):
        # YAML makes a float of it, which must lose no digit.
        is_bare = "." not in text or (
            "e" not in repr(float(text)) and Decimal(repr(float(text))) == Decimal(text)
        )
    return _Bare(text) if is_bare else text


def _text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and not math.isfinite(value):
        return str(Decimal(value))
    if isinstance(value, Decimal):
        whole, _, fraction = f"{value:f}".partition(".")
        fraction = fraction.rstrip("0").ljust(2, "0") if fraction.strip("0") else ""
        return f"{whole}.{fraction[: len(f'{value:f}') - len(whole) - 1]}" if fraction else whole
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if isinstance(value, Months):
        return f"{value.count} months" + (f" {_text(value.rest)}" if value.rest else "")
    if isinstance(value, timedelta):
        seconds = _text(Decimal(value.seconds * 10**6 + value.microseconds).scaleb(-6))
        return f"{value.days} days" + (f" {seconds} seconds" if seconds != "0" else "")
    return value.text if isinstance(value, CastText) else str(value)


def _json(value: Json, type_: SqlType, warehouse: Warehouse) -> Any:
    document = json.loads(value.text, parse_float=_Bare, parse_int=_Bare, parse_constant=_Bare)
    name = type_.name.lower()
    if name in _DOCUMENTS_AS_YAML or name == "super":
        if document is None:
            raise Unspellable(f"A cell of {type_.name} cannot tell JSON's null from NULL.")
        return _with_booleans(document)
    if warehouse.json_cells_are_mappings and isinstance(document, dict):
        return _with_booleans(document)
    return value.text


def _with_booleans(document: Any) -> Any:
    if isinstance(document, list):
        return [_with_booleans(item) for item in document]
    if isinstance(document, dict):
        return {key: _with_booleans(item) for key, item in document.items()}
    return _Bare(_text(document)) if isinstance(document, bool) else document


def _as_dbt_needs(
    cell: Any, value: Value, type_: SqlType, warehouse: Warehouse, *, as_text: bool = False
) -> Any:
    refusal = Unspellable(f"dbt cannot read {show(value)} from a cell on {warehouse.title}.")
    leaves, form = _leaves(cell), warehouse.nested_cells
    if warehouse.escapes_with_backslash and any(re.search(r"[\\\n\r]", leaf or "") for leaf in leaves):
        raise refusal
    if type_.kind is Kind.JSON and warehouse.json_cells_are_mappings:
        if not isinstance(cell, dict) or "'" in _document(cell) or "\\" in _document(cell):
            raise refusal
        return cell
    if isinstance(cell, str):
        return cell
    is_printable = not as_text and all(leaf is not None and repr(str(leaf)) == f"'{leaf}'" for leaf in leaves)
    if form is NestedCells.ARRAY_TEXT and type_.kind is Kind.ARRAY and not type_.holds(Kind.STRUCT):
        return _array_text(cell)
    if form is NestedCells.PRINTED_OR_JSON and not type_.holds(Kind.MAP):
        if is_printable:
            return cell
        if all((leaf or "").isprintable() for leaf in leaves):
            return _document(cell)
    if form is NestedCells.PRINTED and is_printable:
        return cell
    if form is NestedCells.STRUCTS_AS_SQL and type_.element and not as_text and isinstance(cell, list):
        if type_.element.kind is Kind.STRUCT:
            return [_constructor(item, type_.element, warehouse, refusal) for item in cell]
        if is_printable:
            return cell
    if form is NestedCells.STRUCTS_AS_SQL and type_.kind is Kind.STRUCT:
        return _constructor(cell, type_, warehouse, refusal)
    if form is NestedCells.SQL and not type_.holds(Kind.MAP):
        return _constructor(cell, type_, warehouse, refusal)
    raise refusal


def _leaves(cell: Any) -> list[str | None]:
    if isinstance(cell, dict):
        return [*cell, *_leaves(list(cell.values()))]
    return [leaf for item in cell for leaf in _leaves(item)] if isinstance(cell, list) else [cell]


def _array_text(cell: Any) -> str:
    if isinstance(cell, list):
        return "{" + ",".join(map(_array_text, cell)) + "}"
    if cell is None or isinstance(cell, _Bare):
        return cell or "NULL"
    return '"' + re.sub(r'["\\]', r"\\\g<0>", cell) + '"'


def _constructor(cell: Any, type_: SqlType, warehouse: Warehouse, refusal: Unspellable) -> str:
    """SQL, from which dbt strips its own quotes. It would escape a single quote inside."""

    from assay.sql.syntax.parsing import reserved_words  # it imports sqlglot, which is slow

    def named(field: str) -> str:
        is_reserved = any(field.lower() in reserved_words(each) for each in warehouse.reserved_words_of)
        return warehouse.syntax.quote(field) if is_reserved else field

    def sql(part: Any, of: SqlType) -> str:
        if isinstance(part, list):
            items = ", ".join(sql(item, of.element or of) for item in part)
            return warehouse.array_literal.format(items)
        if isinstance(part, dict) and of.kind is Kind.STRUCT:
            fields = (f"{sql(part[each.name], each.type)} as {named(each.name)}" for each in of.fields)
            return f"struct({', '.join(fields)})"
        if part is None:
            return f"cast(null as {of.name})"
        if of.kind is Kind.JSON or re.search("['\"]", part):
            raise refusal
        if isinstance(part, _Bare) and of.kind in (Kind.INTEGER, Kind.BOOLEAN):
            return part
        return f'"{part}"' if of.kind is Kind.TEXT else f'cast("{part}" as {of.name})'

    if cell is None or not _names_are_plain(type_):
        raise refusal
    return sql(cell, type_)


def _names_are_plain(type_: SqlType) -> bool:
    inside = all(each.name.isidentifier() and _names_are_plain(each.type) for each in type_.fields)
    return inside and (type_.element is None or _names_are_plain(type_.element))


def _document(cell: Any) -> str:
    if isinstance(cell, list):
        return "[" + ", ".join(map(_document, cell)) + "]"
    if isinstance(cell, dict):
        return "{" + ", ".join(f"{_document(key)}: {_document(item)}" for key, item in cell.items()) + "}"
    return cell if isinstance(cell, _Bare) else json.dumps(cell, ensure_ascii=False)


def _yaml(cell: Any, *, in_list: bool) -> str:
    if isinstance(cell, list):
        return "[" + ", ".join(_yaml(item, in_list=True) for item in cell) + "]"
    if isinstance(cell, dict):
        return (
            "{"
            + ", ".join(f"{_scalar(key)}: {_yaml(item, in_list=True)}" for key, item in cell.items())
            + "}"
        )
    if cell is None:
        return "null"
    if isinstance(cell, _Bare) and not (in_list and "-" in cell[1:]):
        return str(cell)
    text = as_jinja_text(cell) if has_jinja(cell) or "\r" in cell else cell  # a lone }} is text to Jinja
    if text == cell and text.endswith("\n"):  # Jinja drops a last line end
        text = text[:-1].replace("{", "{{ '{' }}") + "{{ '\\n' }}"
    return _scalar(text)


def _scalar(text: str) -> str:
    if _WORDS.fullmatch(text) and text.lower() not in _NOT_TEXT:
        return text
    if text.isprintable() and re.search(r'["\\]', text):
        return "'" + text.replace("'", "''") + "'"
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in quoted)
