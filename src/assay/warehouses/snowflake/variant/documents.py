"""What a VARIANT holds. It is kept as compact JSON with sorted keys.

A float is the only number that has an exponent. A value that JSON lacks is a `Tagged`, written as an object.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timezone
from decimal import Decimal
from typing import Any

from assay.engine.translate.wire import decimal_text
from assay.sql.problems import SqlError, UnsupportedSql
from assay.warehouses.shared import decimals
from assay.warehouses.snowflake.time import formats

_STEP = re.compile(r'(?:^|[.:])(?:([A-Za-z_][\w$]*)|"([^"]*)")|\[(\d+)\]|\[\'([^\']*)\'\]')
_TAG = "\0"  # starts the one key of a `Tagged`
_IS_PLAIN = re.compile(r"(?s)(?!.*(\\u0000|\de[-+]))").match
_TYPE_NAMES = {
    type(None): "NULL_VALUE",
    bool: "BOOLEAN",
    int: "INTEGER",
    Decimal: "DECIMAL",
    float: "DOUBLE",
    str: "VARCHAR",
    list: "ARRAY",
    dict: "OBJECT",
}


@dataclass(frozen=True, slots=True)
class Tagged:
    type_name: str
    text: str = ""  # in ISO form, or hex

    @property
    def value(self) -> Any:
        readers: dict[str, Callable[[str], Any]] = {
            "DATE": date.fromisoformat,
            "TIME": time.fromisoformat,
            "BINARY": lambda text: "\\x" + text,
        }
        return readers.get(self.type_name, datetime.fromisoformat)(self.text)

    def shown(self) -> str:
        return self.text.upper() if self.type_name == "BINARY" else formats.default_text(self.value)


UNDEFINED = Tagged("UNDEFINED")  # a SQL NULL in an array


def type_name(value: Any) -> str:
    return value.type_name if isinstance(value, Tagged) else _TYPE_NAMES[type(value)]


def load(text: str) -> Any:
    """JSON null is None."""
    return json.loads(text, parse_float=number, object_hook=_untagged if "\\u0000" in text else None)


def number(text: str) -> float | Decimal:
    return float(text) if "e" in text.lower() else Decimal(text)


def _untagged(members: dict[str, Any]) -> Any:
    key = next(iter(members), "")
    return Tagged(key[1:], members[key]) if key.startswith(_TAG) else members


def _written(value: Any, special: Callable[[float | Tagged], str]) -> str:
    if isinstance(value, dict):
        if any(key.startswith(_TAG) for key in value):
            raise UnsupportedSql("A key that starts with the character 0 is not supported.")
        return "{" + ",".join(f"{dump(key)}:{_written(value[key], special)}" for key in sorted(value)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(_written(item, special) for item in value) + "]"
    if isinstance(value, Decimal):
        return decimal_text(value.normalize(decimals.EXACT))
    return special(value) if isinstance(value, float | Tagged) else json.dumps(value, ensure_ascii=False)


def _kept(value: float | Tagged) -> str:
    if isinstance(value, Tagged):
        return json.dumps({_TAG + value.type_name: value.text}, separators=(",", ":"))
    if not math.isfinite(value):
        raise UnsupportedSql(f"A VARIANT that holds {value} is not supported.")
    return f"{Decimal(repr(value)):e}"


def dump(value: Any) -> str:
    return _written(value, _kept)


def element(document: str | None) -> Any:
    """A value as an array holds it."""
    return UNDEFINED if document is None else load(document)


def taken(item: Any) -> str | None:
    """The reverse of `element`."""
    return None if item == UNDEFINED else dump(item)


def to_json(document: str) -> str:
    """As Snowflake writes it."""

    def special(value: float | Tagged) -> str:
        if isinstance(value, float):
            return f"{value:.15e}"
        return "undefined" if value == UNDEFINED else dump(value.shown())

    return document if _IS_PLAIN(document) else _written(load(document), special)


def as_result(document: str) -> str:
    """As strict JSON, in which a date is text."""

    def special(value: float | Tagged) -> str:
        if isinstance(value, float):
            return repr(value)
        return "null" if value == UNDEFINED else dump(value.shown())

    return document if _IS_PLAIN(document) else _written(load(document), special)


def equality_key(document: str) -> str:
    """Numbers are equal whatever their types, and so are instants whatever their offsets."""

    def special(value: float | Tagged) -> str:
        if isinstance(value, float):
            return dump(Decimal(repr(value)))
        if value.type_name in ("TIMESTAMP_LTZ", "TIMESTAMP_TZ"):
            return _kept(Tagged("TIMESTAMP_TZ", value.value.astimezone(timezone.utc).isoformat()))
        return _kept(value)

    return document if _IS_PLAIN(document) else _written(load(document), special)


def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise SqlError("Snowflake does not allow an object to have the same key twice.")
    return found


def child(document: str, step: str | int) -> str | None:
    value = load(document)
    if isinstance(step, str):
        return dump(value[step]) if isinstance(value, dict) and step in value else None
    if step < 0:
        raise SqlError(f"Snowflake does not allow the negative index {step}.")
    return taken(value[step]) if isinstance(value, list) and step < len(value) else None


def at_path(document: str, path: str) -> str | None:
    if _STEP.sub("", path):
        raise UnsupportedSql(f"The path '{path}' is not supported.")
    found: str | None = document
    for bare, quoted, index, bracketed in _STEP.findall(path):
        found = found and child(found, int(index) if index else bare or quoted or bracketed)
    return found


def sort_key(document: str) -> str:
    value = load(equality_key(document))
    if isinstance(value, str):
        return "s" + value
    if type(value) in (int, Decimal):
        return "n" + decimals.sort_key(Decimal(value))
    raise UnsupportedSql(f"Sorting a VARIANT that holds {to_json(document)} is not supported.")
