"""Turns DuckDB's errors into our problems, each with its code."""

from __future__ import annotations

import json
import re
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager

import duckdb

from assay.engine.user_functions import HOW_TO_SUPPLY
from assay.sql.problems import Code, MissingTable, QueryProblem, SqlError, UnsupportedSql
from assay.sql.tables import TableName

_NEEDS_THE_OUTSIDE = re.compile(
    r"exists in the \w+ extension|disabled (by|through) configuration|requires the extension"
)
_BY_TYPE = {
    "COLUMN_NOT_FOUND": Code.UNKNOWN_COLUMN,
    "NO_MATCHING_FUNCTION": Code.TYPE_MISMATCH,
    "Mismatch Type": Code.TYPE_MISMATCH,
    "Invalid type": Code.TYPE_MISMATCH,
    "Conversion": Code.BAD_VALUE,
    "Invalid Input": Code.BAD_VALUE,
    "Out of Range": Code.OUT_OF_RANGE,
}
# Most errors of DuckDB's binder have no field that tells them apart. A group is the name at fault.
_BY_WORDING = (
    (Code.UNKNOWN_TABLE, r'^Table with name "?(?:[^\n]*?\.)?([^.\n]+?)"? does not exist'),
    (Code.UNKNOWN_TABLE, r'^Referenced table "([^"]+)" not found'),
    (Code.UNKNOWN_FUNCTION, r'Function with name "?(.+?)"? does not exist'),
    (
        Code.UNKNOWN_COLUMN,
        r'column(?: named)? "(?:[^"]*\.)?([^"]+)" ?(?:does not exist|(?:was )?not found|\n|$)',
    ),
    (Code.UNKNOWN_FIELD, r"""^(?:Could not find key|Cannot extract field) ['"](.+?)['"] """),
    (Code.AMBIGUOUS_NAME, r'ambiguous(?: reference to [\w ]+ "(.+?)")?'),
    (Code.COLUMN_COUNT, r"number of (?:result )?columns"),
    (Code.MISPLACED_CALL, r"cannot contain (?:aggregates|window functions)"),
    (Code.TYPE_MISMATCH, r"\btypes?\b|\bcast|convert|operator|can only be applied to"),
)


@contextmanager
def blaming(before: str, sql: str | None, table: TableName | None = None) -> Iterator[None]:
    """Problems are placed in `sql`, which the statement holds after `before`."""
    try:
        yield
    except duckdb.OutOfMemoryException:
        raise
    except QueryProblem as problem:
        problem.table = table
        raise
    except duckdb.Error as error:
        details = _details(str(error))
        found = _problem(details, isinstance(error, duckdb.PermissionException))
        if sql is not None and (start := int(details.get("position", -1)) - len(before.encode())) >= 0:
            found.offset = min(len(sql.encode()[:start].decode(errors="ignore")), len(sql.rstrip()) - 1)
        found.table = table
        raise found from None


@contextmanager
def lacking(own_types: Container[str]) -> Iterator[None]:
    """The project's database has these types, and the one that runs a test does not."""
    try:
        yield
    except SqlError as error:
        found = re.match(r'Type with name "?(\w+)"? does not exist', error.message)
        if found and found[1].lower() in own_types:
            message = f"The project's own type '{found[1]}' is not supported offline."
            raise UnsupportedSql(message, error.offset, error.table) from None
        raise


def _details(text: str) -> Mapping[str, str]:
    try:
        return {"exception_message": text, **json.JSONDecoder().raw_decode(text, text.index('{"'))[0]}
    except ValueError:
        return {"exception_message": text}


def _problem(details: Mapping[str, str], is_forbidden: bool) -> QueryProblem:
    # DuckDB calls any subquery a list of values, and each input here is one.
    message = re.sub(r'^Values list "', 'Table "', details["exception_message"].strip())
    if is_forbidden or _NEEDS_THE_OUTSIDE.search(message):
        what = message.partition("\n")[0].rstrip(".")
        return UnsupportedSql(f"Offline, SQL can use no file, network or extension: {what}")
    code, name = _classified(details, message)
    if code is Code.UNKNOWN_COLUMN and name.lower() == "rowid":  # inputs are views, which have none
        return UnsupportedSql(
            "The system column 'rowid' is not supported: it depends on how rows are stored."
        )
    if code is Code.UNKNOWN_TABLE and message.startswith("Table"):
        return MissingTable(name)
    if code is Code.UNKNOWN_FUNCTION and message.startswith("Scalar"):
        message += f" {HOW_TO_SUPPLY}"
    return SqlError(message.partition(" You might need to add explicit type casts")[0], code=code, name=name)


def _classified(details: Mapping[str, str], message: str) -> tuple[Code, str]:
    if message.startswith("Unimplemented type for cast"):  # a Conversion error, whatever the value
        return Code.TYPE_MISMATCH, ""
    for field in ("error_subtype", "exception_type"):
        if code := _BY_TYPE.get(details.get(field, "")):
            return code, details.get("name", "")
    for code, wording in _BY_WORDING:
        if found := re.search(wording, message, re.IGNORECASE):
            return code, found[found.lastindex] if found.lastindex else ""
    return Code.OTHER, ""
