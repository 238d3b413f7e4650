"""A seed's rows, and the types that `dbt seed` would give its columns."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import replace

from assay.core.errors import AssayError, Position
from assay.files.cells import INSTANT, says_null
from assay.files.csv_table import CsvTable, parse_csv, parse_exact_csv
from assay.project.model import INPUT, OUTPUT, Node, Project
from assay.schema.declared import stated_type
from assay.sql.dialect import Dialect
from assay.sql.tables import KnownColumn, Schema
from assay.sql.types import Kind, SqlType
from assay.warehouses import warehouse_for

_WHOLE = re.compile(r"[-+]?\d+(\.0*)?")
_FRACTION = re.compile(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?")
_DRESSING = re.compile(r"[,%$]|[^\x00-\x7f]")
_DRESSED_NUMBER = re.compile(r"\W*\d[\d,.]*\W*|")


def read_seed(project: Project, seed: Node) -> CsvTable:
    """A pair's seed is read as a fixture is. Any other holds what `dbt seed` would load from it."""
    text, start = project.read(seed.path), Position(seed.path, 1)
    delimiter = seed.config.get("delimiter") or ","
    if seed.name.upper().startswith((INPUT, OUTPUT)):
        return _with_nulls(parse_csv(text, start, delimiter=None if delimiter == "," else delimiter))
    if delimiter not in (header := text.partition("\n")[0]) and (other := re.search(r"[,;\t|]", header)):
        raise AssayError(
            f"dbt would load this seed as one column. Set its config `delimiter: {json.dumps(other[0])}`, "
            f"or separate its columns with {delimiter!r}.",
            start,
        )
    is_quoted = _quotes_columns(seed, project.target.adapter)
    nulls = project.target.warehouse.seed_nulls if seed.config.get("fast", True) else None
    table = parse_exact_csv(text, start, delimiter, strips_names=not is_quoted)
    table = _with_nulls(table, nulls.__contains__ if nulls else says_null)
    stated = {name.lower() for name in seed.config.get("column_types") or {}}
    for index, name in enumerate(table.header):
        if name.lower() not in stated:
            _undress_numbers(table, index)
    return table


def _with_nulls(table: CsvTable, is_null: Callable[[str], bool] = says_null) -> CsvTable:
    rows = [(line, ["" if is_null(cell) else cell for cell in cells]) for line, cells in table.rows]
    return replace(table, rows=rows)


def _undress_numbers(table: CsvTable, index: int) -> None:
    """dbt drops commas, % and currency signs where that leaves only numbers, so that 1,5 is loaded as 15."""
    texts = [cells[index] for _, cells in table.rows]
    if not _DRESSING.search("".join(texts)) or not all(map(_DRESSED_NUMBER.fullmatch, texts)):
        return
    import agate  # it is slow to import

    try:
        numbers = list(map(agate.Number().cast, texts))
    except agate.CastError:
        return
    for (_, cells), number in zip(table.rows, numbers, strict=True):
        cells[index] = "" if number is None else str(number)


def _quotes_columns(seed: Node, warehouse: str) -> bool:
    stated = seed.config.get("quote_columns")
    return warehouse_for(warehouse).quotes_seed_columns if stated is None else bool(stated)


def seed_schema(seed: Node, table: CsvTable, dialect: Dialect) -> Schema:
    stated = {name.lower(): text for name, text in (seed.config.get("column_types") or {}).items()}
    is_quoted = _quotes_columns(seed, dialect.name)
    columns = []
    for index, name in enumerate(table.header):
        type_ = stated_type(stated.get(name.lower()), dialect)
        type_ = type_ or _inferred({cells[index].strip() for _, cells in table.rows} - {""}, dialect)
        columns.append(KnownColumn(name if is_quoted else dialect.fold(name), type_))
    return Schema(tuple(columns), is_open=False)


def _inferred(texts: set[str], dialect: Dialect) -> SqlType | None:
    if not texts:
        return None
    if all(map(_WHOLE.fullmatch, texts)):
        is_small = all(len(text) < 10 for text in texts)
        return dialect.type_of(
            Kind.INTEGER, warehouse_for(dialect.name).seed_integer_bits if is_small else 64
        )
    if all(map(_FRACTION.fullmatch, texts)):
        return dialect.type_of(Kind.FLOAT)
    if dates := {text for text in texts if re.fullmatch(r"\d{4}-\d\d?-\d\d?", text)}:
        return dialect.type_of(Kind.DATE if dates == texts else Kind.TEXT)  # no date is a timestamp to dbt
    if all("/" not in text and INSTANT.fullmatch(text) for text in texts):
        return dialect.type_of(Kind.TIMESTAMP)
    is_boolean = all(text.lower() in ("true", "false") for text in texts)
    return dialect.type_of(Kind.BOOLEAN if is_boolean else Kind.TEXT)
