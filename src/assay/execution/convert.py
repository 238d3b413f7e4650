"""Gives a fixture's cell its meaning, once the column's type is known."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import ROUND_HALF_UP, Context, Decimal
from uuid import UUID

from assay.core.errors import AssayError
from assay.core.suggest import did_you_mean
from assay.core.zones import zone_of
from assay.engine.values import CastText, Expression, Json, Value
from assay.files.cells import (
    DECIMAL_COMMA,
    INSTANT,
    NUMBER,
    TIME,
    Cell,
    Document,
    MaybeGrouped,
    Quoted,
    cell_from_yaml,
    says_null,
)
from assay.files.yaml_tree import parse_yaml
from assay.sql.dialect import Syntax
from assay.sql.types import NUMBERS, Kind, SqlType

_BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "off", "0"), False
)
_GROUPED = re.compile(r"[-+]?\d{1,3}(,\d{3}){2,}|[-+]?\d{1,3}(,\d{3})+\.\d+")
_JSON_LITERAL = re.compile(r"true|false|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")
_SQL_CONSTRUCTOR = re.compile(r"\[?\s*[a-z_]\w*\s*[(<\[]|\[\s*(date|timestamp|datetime)\s+'", re.IGNORECASE)
_EXACT = Context(prec=2000, rounding=ROUND_HALF_UP)


class Misfit(Exception):
    """The cell is no value of the type. The message completes a sentence that starts with the cell."""


@dataclass(frozen=True)
class Converter:
    """An input is stored as a column of its type would store it. An expectation keeps every digit."""

    is_input: bool
    zone: tzinfo | None = timezone.utc  # of a time with no offset; None leaves that to the engine
    repeated_hour: str = "earlier"

    @classmethod
    def in_zone(cls, zone: str | None, syntax: Syntax, *, is_input: bool) -> Converter:
        return cls(is_input, zone_of(zone), syntax.repeated_hour)

    def convert(self, cell: Cell, type_: SqlType) -> Value:
        if cell is None:
            return None
        kind = type_.kind
        if kind is Kind.JSON:
            # A cast to VARIANT or SUPER keeps text as text, where a cast to JSON reads it.
            is_cast = type_.name.lower() in ("variant", "super") and not isinstance(cell, Document)
            return Json(_json_text(cell)) if is_cast else _json(cell)
        if kind in (Kind.TEXT, Kind.UNKNOWN):
            return str(cell) if isinstance(cell, str) else _json_text(cell)
        if isinstance(cell, str) and says_null(cell):
            return None
        if kind in (Kind.ARRAY, Kind.STRUCT, Kind.MAP):
            return self._nested(cell, type_)
        if not isinstance(cell, str):
            raise Misfit(f"is not a single value, which {type_.name} needs.")
        text = cell.strip()
        if kind in NUMBERS:
            if isinstance(cell, MaybeGrouped):
                raise Misfit(
                    "has two meanings, as a CSV with semicolons or decimal commas may group thousands with "
                    f"a point. Write {text.replace('.', '')} for the whole number, or {text}0 for a decimal."
                )
            return self._number(text, type_)
        return _SCALARS.get(kind, _left_to_the_engine)(self, text, kind)

    def _number(self, text: str, type_: SqlType) -> Value:
        if type_.kind is Kind.INTEGER and text.isdecimal() and len(text) < 20:
            return int(text)
        if not NUMBER.fullmatch(text):
            text = _without_commas(text)
        number = Decimal(re.sub(r"\.(?=[inIN])", "", text))
        if type_.kind is Kind.FLOAT:
            return float(number)
        if not self.is_input:
            return number
        digits = type_.size - (type_.scale or 0) if type_.kind is Kind.DECIMAL and type_.size else None
        if not number.is_finite() or (digits is not None and number and number.adjusted() >= digits):
            raise Misfit(f"does not fit in {type_.name}.")
        if type_.kind is Kind.INTEGER:
            if number != number.to_integral_value():
                raise Misfit(f"is not a whole number, which {type_.name} needs.")
            return int(number)
        return (
            number
            if type_.scale is None
            else number.quantize(Decimal(1).scaleb(-type_.scale), context=_EXACT)
        )

    def _boolean(self, text: str, _: Kind) -> Value:
        if text.lower() not in _BOOLEANS:
            raise Misfit("is not a boolean. Write true or false.")
        return _BOOLEANS[text.lower()]

    def _instant(self, text: str, kind: Kind) -> Value:
        if kind is Kind.DATE and len(text) == 10 and text[4] == text[7] == "-":  # nearly every date
            with suppress(ValueError):
                return date.fromisoformat(text)
        if text.lower().lstrip("+-") in ("infinity", "epoch"):
            return CastText(text)
        if not (parts := INSTANT.fullmatch(text)):
            raise Misfit(f"is not a {kind.value} in an unambiguous format. Write it as 2024-01-31 14:30:00.")
        try:
            day = date(int(parts["year"]), int(parts["month"]), int(parts["day"]))
            moment, zone = datetime.combine(day, self._clock(parts)), _zone(parts["zone"])
        except ValueError as error:
            raise Misfit(f"is not a {kind.value}: {error}.") from None
        if kind is Kind.TIMESTAMPTZ:
            return moment.replace(tzinfo=zone) if zone else self._on_the_clock(moment)
        if not self.is_input and zone not in (None, timezone.utc):
            raise Misfit(f"has an offset, but the column is a {kind.value} with no time zone.")
        if kind is Kind.DATE and (self.is_input or moment.time() == time()):
            return day
        # Some warehouses drop an offset and some apply it.
        return CastText(text) if kind is Kind.TIMESTAMP and zone not in (None, timezone.utc) else moment

    def _on_the_clock(self, clock: datetime) -> Value:
        if self.zone is None:
            return CastText(str(clock))
        first, second = (self.zone.utcoffset(clock.replace(fold=fold)) or timedelta() for fold in (0, 1))
        if first != second and not self.repeated_hour:
            raise Misfit(f"is a time that the clocks of {self.zone} skip or repeat. Write its offset.")
        return clock.replace(tzinfo=timezone(min(first, second) if self.repeated_hour == "later" else first))

    def _time(self, text: str, _: Kind) -> Value:
        with suppress(ValueError):
            if parts := re.fullmatch(TIME, text):
                return self._clock(parts)
        raise Misfit("is not a time. Write it as 14:30:00.")

    def _clock(self, parts: re.Match[str]) -> time:
        fraction = (parts["fraction"] or "").ljust(6, "0")
        if not self.is_input and fraction[6:].strip("0"):
            raise Misfit("is finer than the microseconds that the column holds.")
        return time(
            int(parts["hour"] or 0), int(parts["minute"] or 0), int(parts["second"] or 0), int(fraction[:6])
        )

    def _uuid(self, text: str, _: Kind) -> Value:
        try:
            return UUID(text)
        except ValueError:
            raise Misfit("is not a UUID.") from None

    def _binary(self, text: str, _: Kind) -> Value:
        is_hex = re.fullmatch(r"(\\x([\da-fA-F]{2})+)+", text)
        return bytes.fromhex(text.replace("\\x", "")) if is_hex else CastText(text)

    def _nested(self, cell: Cell, type_: SqlType) -> Value:
        if isinstance(cell, str):
            if _SQL_CONSTRUCTOR.match(cell.strip()):
                return Expression(cell)
            cell = _nested_text(cell.strip(), type_)
        if type_.element and type_.kind is Kind.ARRAY and isinstance(cell, list):
            return [self.convert(item, type_.element) for item in cell]
        if type_.kind is Kind.ARRAY or not isinstance(cell, dict):
            example = "[1, 2]" if type_.kind is Kind.ARRAY else "{name: value}"
            raise Misfit(f"is not a {type_.name}. Write it as {example}.")
        if type_.element:
            key_type = type_.fields[0].type
            return {
                self.convert(key, key_type): self.convert(item, type_.element) for key, item in cell.items()
            }
        given = {name.lower(): item for name, item in cell.items()}
        names = [field.name for field in type_.fields]
        for name in given.keys() - {name.lower() for name in names}:
            raise Misfit(f"has a field '{name}' that the struct lacks.{did_you_mean(name, names)}")
        return {field.name: self.convert(given.get(field.name.lower()), field.type) for field in type_.fields}


def _left_to_the_engine(_: Converter, text: str, __: Kind) -> Value:
    return CastText(text)


_SCALARS: dict[Kind, Callable[[Converter, str, Kind], Value]] = {
    Kind.BOOLEAN: Converter._boolean,
    Kind.DATE: Converter._instant,
    Kind.TIMESTAMP: Converter._instant,
    Kind.TIMESTAMPTZ: Converter._instant,
    Kind.TIME: Converter._time,
    Kind.UUID: Converter._uuid,
    Kind.BINARY: Converter._binary,
}


def _without_commas(text: str) -> str:
    if _GROUPED.fullmatch(text):
        return text.replace(",", "")
    if DECIMAL_COMMA.fullmatch(text):
        return text.replace(",", ".")
    if re.fullmatch(r"[-+]?\d{1,3},\d{3}", text):
        raise Misfit(f"could be {text.replace(',', '')} or {text.replace(',', '.')}. Write the one you mean.")
    raise Misfit("is not a number. Write digits and a point, as in 1234.5; for NULL, leave it empty.")


def _zone(text: str | None) -> tzinfo | None:
    if text is None or text in ("Z", "UTC"):
        return timezone.utc if text else None
    digits = text[1:].replace(":", "")
    hours, minutes = (digits, 0) if len(digits) <= 2 else (digits[:-2], digits[-2:])
    return timezone(timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if text[0] == "-" else 1))


def _json(cell: Cell) -> Json | None:
    if not isinstance(cell, str):
        return Json(_json_text(cell))
    try:
        json.loads(cell)
    except (ValueError, RecursionError) as error:
        raise Misfit(f"is not JSON: {error}. Text needs double quotes of its own.") from None
    return Json(str(cell))


def _json_text(cell: Cell) -> str:
    if isinstance(cell, list):
        return "[" + ", ".join(map(_json_text, cell)) + "]"
    if isinstance(cell, dict):
        return (
            "{"
            + ", ".join(f"{_json_text(Quoted(key))}: {_json_text(item)}" for key, item in cell.items())
            + "}"
        )
    is_literal = isinstance(cell, str) and not isinstance(cell, Quoted) and _JSON_LITERAL.fullmatch(cell)
    return str(cell) if is_literal else json.dumps(cell, ensure_ascii=False)


def _nested_text(text: str, type_: SqlType) -> Cell:
    """JSON, and the way DuckDB prints lists and structs, are both YAML; Postgres's {a,b} nearly is."""
    if type_.kind is Kind.ARRAY and text.startswith("{"):
        text = re.sub(
            r'"(?:[^"\\]|\\.)*"|[{}]', lambda part: {"{": "[", "}": "]"}.get(part[0], part[0]), text
        )
    try:
        return cell_from_yaml(parse_yaml(text, ""), lambda scalar: scalar.text)
    except AssayError:
        return text
