"""Gives a value the form of its column's type."""

from __future__ import annotations

import json
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

from assay.engine.values import Json, Months, Value
from assay.execution.convert import Converter
from assay.execution.convert import Misfit as Misfit
from assay.sql.types import INSTANTS, NUMBERS, Kind, SqlType

_READER = Converter(is_input=True)
_FORMS: dict[Kind, type | tuple[type, ...]] = {
    Kind.BOOLEAN: bool,
    Kind.BINARY: bytes,
    Kind.TIME: time,
    Kind.INTERVAL: (timedelta, Months),
    Kind.UUID: UUID,
}


def fitted(value: Value, type_: SqlType) -> Value:
    """As the engine takes it. Raises `Misfit` if a column of the type cannot hold it."""
    if value is None:
        return None
    try:
        return _FITS.get(type_.kind, _other)(value, type_)
    except (ArithmeticError, ValueError, TypeError) as error:
        raise Misfit(f"does not fit in {type_.name}: {error}") from None


def as_text(value: Value) -> str:
    if isinstance(value, (dict, list, bool)):
        return _document(value)
    if isinstance(value, Json):
        return value.text
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def _document(value: Value) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_document(str(k))}: {_document(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_document, value)) + "]"
    if isinstance(value, (Decimal, Json)):
        return as_text(value)
    return json.dumps(value, default=str, ensure_ascii=False)


def _text(value: Value, type_: SqlType) -> Value:
    text = as_text(value)
    if type_.size and len(text) > type_.size:
        raise ValueError("it is too long")
    return text


def _number(value: Value, type_: SqlType) -> Value:
    if type_.kind is not Kind.INTEGER or type(value) is not int:
        value = _READER.convert(as_text(int(value) if isinstance(value, bool) else value), type_)
    if type_.kind is Kind.INTEGER and value and value.bit_length() >= (type_.size or 64):
        raise ValueError("it is too large")
    return value


def _instant(value: Value, type_: SqlType) -> Value:
    if not isinstance(value, date):
        return _other(value, type_)
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    if type_.kind is Kind.TIMESTAMPTZ:
        return moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)
    return moment.date() if type_.kind is Kind.DATE else moment.replace(tzinfo=None)


def _array(value: Value, type_: SqlType) -> Value:
    if not isinstance(value, list):
        raise TypeError("it is no list")
    return [fitted(item, type_.element) for item in value] if type_.element else value


def _struct(value: Value, type_: SqlType) -> Value:
    if not isinstance(value, dict):
        raise TypeError("it is no mapping")
    if type_.element:
        return {fitted(k, type_.fields[0].type): fitted(v, type_.element) for k, v in value.items()}
    given = {str(name).lower(): item for name, item in value.items()}
    return {each.name: fitted(given.get(each.name.lower()), each.type) for each in type_.fields}


def _other(value: Value, type_: SqlType) -> Value:
    if isinstance(value, _FORMS.get(type_.kind, ())):
        return value
    if type_.kind is Kind.BINARY:
        return as_text(value).encode()
    if type_.kind is Kind.UUID and isinstance(value, int):
        return UUID(int=value)
    return _READER.convert(as_text(value), type_)


_FITS: dict[Kind, Callable[[Value, SqlType], Value]] = {
    **dict.fromkeys(NUMBERS, _number),
    **dict.fromkeys(INSTANTS, _instant),
    **dict.fromkeys((Kind.TEXT, Kind.OTHER, Kind.UNKNOWN), _text),
    **dict.fromkeys((Kind.STRUCT, Kind.MAP), _struct),
    Kind.ARRAY: _array,
    Kind.JSON: lambda value, _: value if isinstance(value, Json) else Json(_document(value)),
}
