"""Chooses a type for a column that nothing declares: from its values, then from its use."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from assay.core.suggest import is_slip
from assay.files.cells import INSTANT, NUMBER, Cell, Quoted, says_null
from assay.sql.dialect import Dialect
from assay.sql.shapes import ELEMENT, InputColumn, Use
from assay.sql.types import INSTANTS, NUMBERS, UNKNOWN, Column, Kind, SqlType
from assay.warehouses import warehouse_for

_USES = (
    dict.fromkeys(NUMBERS, Use.NUMBER)
    | dict.fromkeys(INSTANTS, Use.INSTANT)
    | {Kind.JSON: Use.JSON, Kind.ARRAY: Use.ARRAY, Kind.BOOLEAN: Use.BOOLEAN, Kind.TEXT: Use.TEXT}
)
_WITHOUT_VALUES = {
    Use.JSON: Kind.JSON,
    Use.INSTANT: Kind.TIMESTAMP,
    Use.NUMBER: Kind.INTEGER,
    Use.BOOLEAN: Kind.BOOLEAN,
    Use.TEXT: Kind.TEXT,
}
# As a number, a code such as 007 or +44 would lose characters.
_SURELY_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]\d{1,3})?|-?\.\d+|[-+]?\.(?:inf|nan)")
_LIKE_A_NUMBER = re.compile(r"\W*\d[\d\s.,']*\W*")
_LIKE_A_DATE = re.compile(r"(\d+[-/. ]\w+[-/. ]+\d+|[A-Za-z]+\.? \d+,? \d{4})\b.*")
_LOCAL_NUMBER = re.compile(r"-?(\d+|\d{1,3}([.\s]\d{3})+),\d+|-?\d{1,3}(,\d{3})+(\.\d+)?")
_LOCAL_DATE = re.compile(
    r"(\d\d?([-/.])\d\d?\2\d{4}|\d\d?/\d\d?/\d\d|\d\d?[- ]MONTH[- ]\d\d(\d\d)?|MONTH \d\d?, \d{4})"
    r"(,? \d\d?:\d\d.*)?".replace("MONTH", "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"),
    re.IGNORECASE,
)


def choose_type(
    column: InputColumn, cells_of: Callable[[InputColumn], Sequence[Cell]], dialect: Dialect
) -> SqlType:
    group = same_typed(column)
    known = [each.type for each in group if each.type] + [peer for each in group for peer in each.peer_types]
    uses = {use for each in group for use in each.uses} | {_USES[t.kind] for t in known if t.kind in _USES}
    own = [cell for cell in cells_of(column) if cell is not None]
    pooled = (
        own
        if len(group) == 1
        else [cell for each in group if not each.type for cell in cells_of(each) if cell is not None]
    )
    if known and (not own or _USES.get(known[0].kind) in (None, Use.ARRAY, Use.JSON)):
        return known[0]
    zoned = next((type_ for type_ in known if type_.kind is Kind.TIMESTAMPTZ), None)
    if (
        zoned
        and dialect.keeps_instants_apart
        and all(isinstance(cell, str) for cell in own)
        and _for_use(Use.INSTANT, own, dialect)
    ):
        return zoned
    if column.parts and own and all(isinstance(cell, str) and cell.lstrip().startswith('{"') for cell in own):
        return dialect.type_of(Kind.JSON)  # no struct is written so
    if column.parts and not any(isinstance(cell, str) for cell in own):
        return _from_parts(column, own, dialect)
    is_added = any(each.is_added for each in group)
    for use in (use for use in Use if use in uses):
        if not pooled:
            return _without_values(use, dialect)
        if chosen := _for_use(use, own or pooled, dialect):
            return chosen
    if not pooled:
        return dialect.type_of(Kind.INTEGER) if is_added else UNKNOWN
    for use in (Use.INSTANT, Use.NUMBER) if is_added else ():
        if chosen := _for_use(use, own or pooled, dialect):
            return chosen
    shared = from_values(pooled, dialect)
    if shared.kind is Kind.TEXT and any(each.is_ranked for each in group):
        shared = _as_a_spreadsheet_means(pooled, dialect) or shared
    alone = from_values(own, dialect) if own and len(own) < len(pooled) else shared
    return alone if _USES.get(alone.kind) is _USES.get(shared.kind) else shared


def _from_parts(column: InputColumn, cells: Sequence[Cell], dialect: Dialect) -> SqlType:
    """A struct has the fields that the SQL reads as well as those that the fixture gives."""

    def type_of(part: InputColumn, inner: list[Cell]) -> SqlType:
        chosen = choose_type(part, lambda each: inner if each is part else (), dialect)
        return dialect.type_of(Kind.TEXT) if chosen is UNKNOWN else chosen

    if ELEMENT in column.parts and not any(isinstance(cell, dict) for cell in cells):
        items = [item for cell in cells if isinstance(cell, list) for item in cell]
        return dialect.stored_array(type_of(column.parts[ELEMENT], items))
    mappings = [{key.lower(): item for key, item in cell.items()} for cell in cells if isinstance(cell, dict)]
    given = {key.lower(): InputColumn(key) for cell in cells if isinstance(cell, dict) for key in cell}
    parts = {name: part for name, part in (given | column.parts).items() if name != ELEMENT}
    for name in column.parts.keys() - given.keys():
        if slip := next(
            (other for other in given.keys() - column.parts.keys() if is_slip(other, name)), None
        ):
            del parts[slip]  # so that it is reported as a field that the struct lacks
    return dialect.struct_of(
        [Column(p.name, type_of(p, [m.get(n) for m in mappings])) for n, p in parts.items()]
    )


def probe_types(column: InputColumn, dialect: Dialect) -> tuple[SqlType, SqlType]:
    """Two types that the column could have. What a query gives under both does not depend on which."""
    one = column.type or choose_type(column, lambda _: (), dialect)
    if column.type or _USES.get(one.kind) in (Use.TEXT, Use.BOOLEAN, Use.JSON):
        return one, one
    if one.kind in INSTANTS:
        return dialect.type_of(Kind.DATE), dialect.type_of(Kind.TIMESTAMP)
    if one.kind in NUMBERS or one.kind is Kind.UNKNOWN:
        return dialect.type_of(Kind.INTEGER), dialect.type_of(Kind.DECIMAL, 20, 7)
    return one, dialect.stored_array(dialect.type_of(Kind.INTEGER)) if one.kind is Kind.ARRAY else one


def from_values(cells: Sequence[Cell], dialect: Dialect) -> SqlType:
    cells = [cell for cell in cells if cell is not None]
    text = dialect.type_of(Kind.TEXT)
    if lists := [cell for cell in cells if isinstance(cell, list)]:
        element = from_values([item for cell in lists for item in cell], dialect)
        return dialect.stored_array(element)
    if mappings := [cell for cell in cells if isinstance(cell, dict)]:
        if warehouse_for(dialect.name).mappings_are_json or not any(mappings):
            return dialect.type_of(Kind.JSON)
        names = dict.fromkeys(name for mapping in mappings for name in mapping)
        return dialect.struct_of(
            [Column(n, from_values([m.get(n) for m in mappings], dialect)) for n in names]
        )
    texts = _texts(cells)
    if not texts:
        return text
    if all(map(INSTANT.fullmatch, texts)):
        return _instant_type(texts, dialect)
    if all(isinstance(cell, Quoted) for cell in cells):
        return text
    if all(each.lower() in ("true", "false") for each in texts):
        return dialect.type_of(Kind.BOOLEAN)
    return _number_type(texts, dialect) if all(map(_SURELY_NUMBER.fullmatch, texts)) else text


def _as_a_spreadsheet_means(cells: Sequence[Cell], dialect: Dialect) -> SqlType | None:
    """As text, 9,5 would sort after 10,5 and 31/01/2024 after 01/02/2024. Typed, they are read or refused."""
    if any(isinstance(cell, Quoted) for cell in cells) or not (texts := _texts(cells)):
        return None
    if all(INSTANT.fullmatch(each) or _LOCAL_DATE.fullmatch(each) for each in texts):
        return _instant_type(texts, dialect)
    if all(_SURELY_NUMBER.fullmatch(each) or _LOCAL_NUMBER.fullmatch(each) for each in texts):
        return _number_type(texts, dialect)
    return None


def _for_use(use: Use, cells: Sequence[Cell], dialect: Dialect) -> SqlType | None:
    """A type for this use, or None if the values rule it out."""
    if use is Use.JSON:
        return _without_values(use, dialect)
    if use is Use.MAP:
        values = [value for cell in cells if isinstance(cell, dict) for value in cell.values()]
        has_values = any(value is not None for value in values)
        return dialect.map_of(
            dialect.type_of(Kind.TEXT), from_values(values, dialect) if has_values else UNKNOWN
        )
    if not all(isinstance(cell, str) for cell in cells):
        return None
    if use is Use.ARRAY:
        return _without_values(use, dialect)
    texts = _texts(cells)
    # One odd value, or a form such as 1,234 or 01/02/2024, must be reported and not make the column text.
    if use is Use.NUMBER:
        numbers = [each for each in texts if NUMBER.fullmatch(each) or _LIKE_A_NUMBER.fullmatch(each)]
        return _number_type(numbers, dialect) if numbers or not texts else None
    if use is Use.INSTANT:
        dates = [each for each in texts if INSTANT.fullmatch(each) or _LIKE_A_DATE.fullmatch(each)]
        return _instant_type(dates, dialect) if dates or not texts else None
    return dialect.type_of(_WITHOUT_VALUES[use])


def _instant_type(texts: Iterable[str], dialect: Dialect) -> SqlType:
    matches = [match for each in texts if (match := INSTANT.fullmatch(each))]
    if any(match["zone"] for match in matches):
        return dialect.type_of(Kind.TIMESTAMPTZ)
    return dialect.type_of(Kind.TIMESTAMP if any(match["hour"] for match in matches) else Kind.DATE)


def _without_values(use: Use, dialect: Dialect) -> SqlType:
    if use is Use.MAP:  # the type of its values is not known
        return UNKNOWN
    if use is Use.JSON and dialect.keeps_json_as_text:
        return dialect.type_of(Kind.TEXT)
    if use is Use.ARRAY:
        return dialect.stored_array(dialect.type_of(Kind.TEXT))
    return dialect.type_of(_WITHOUT_VALUES[use])


def _number_type(texts: Sequence[str], dialect: Dialect) -> SqlType:
    if texts and all(each.isdecimal() and len(each) < 10 for each in texts):  # nearly every column of ids
        return dialect.type_of(Kind.INTEGER, 32)
    plain = [re.sub(r"[_,](?=\d{3}\b)", "", each).replace(",", ".") for each in texts]
    if not all(re.fullmatch(r"[-+]?\d*\.?\d+\.?", each) for each in plain):
        return dialect.type_of(Kind.FLOAT)
    numbers = [Decimal(each) for each in plain]
    scale = max((len(each.partition(".")[2]) for each in plain), default=0)
    largest = int(max((number.copy_abs() for number in numbers), default=0))
    if scale == 0 and largest < 2**63:
        return dialect.type_of(Kind.INTEGER, 32 if largest < 2**31 else 64)
    return dialect.type_of(Kind.DECIMAL, Decimal(largest).adjusted() + 1 + scale, scale)


def _texts(cells: Sequence[Cell]) -> list[str]:
    distinct = {cell for cell in cells if isinstance(cell, str)}
    return [cell.strip() for cell in distinct if not says_null(cell)]


def same_typed(column: InputColumn) -> list[InputColumn]:
    """The column, and those that must have its type."""
    group = [column]
    for member in group:
        group += [peer for peer in member.peers if peer not in group and not member.type]
    return group
