"""The columns that a query gives, when not every input's type is known."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from assay.engine.base import Engine, RowsTable
from assay.schema.guess import probe_types
from assay.sql.dialect import Dialect
from assay.sql.problems import QueryProblem
from assay.sql.shapes import Input, Origin, Output
from assay.sql.tables import PLACEHOLDER, KnownColumn, Schema, TableName
from assay.sql.types import Column, Kind, SqlType


def infer(sql: str, schemas: Mapping[TableName, Schema], engine: Engine) -> Schema:
    from assay.sql.query import resolve

    query = resolve(sql, engine.dialect, tuple(schemas.items()))
    shape, inputs = query.shape, query.inputs
    outputs = {
        column.name.lower(): rest.tables[0].output(column)
        for rest in shape.open_to
        for column in rest.tables[0].columns
        if column.name.lower() not in rest.hidden
    }
    outputs |= {output.name.lower(): output for output in shape.columns}
    is_vague = not all(schema.is_settled for schema in schemas.values())
    is_open = bool(shape.open_to) or (shape.is_opaque and is_vague)
    hidden = [rest.hidden for rest in shape.rests] or [frozenset()]
    lacks = tuple(sorted(frozenset.intersection(*hidden) - outputs.keys()))
    guessed = {Origin(name, c.name.lower()) for name, s in schemas.items() for c in s.columns if c.is_guess}
    stated = {Origin(name, c.name.lower()) for name, s in schemas.items() for c in s.columns if c.is_stated}

    def known(name: str, type_: SqlType | None) -> KnownColumn:
        if (output := outputs.get(name.lower())) is None:
            return KnownColumn(name, type_, is_vague or bool(guessed), bool(stated))
        is_guess = output.is_uncertain or not guessed.isdisjoint(output.made_from)
        is_stated = not stated.isdisjoint(output.made_from) and output.cast is None
        return KnownColumn(name, type_, is_guess and output.cast is None, is_stated)

    if shape.is_opaque or not all(output.type or output.passes for output in outputs.values()):
        described = describe_probes(sql, inputs, engine)
        if answers := [each for each in described if each is not None]:
            is_sure = len(answers) == len(described)
            alikes = zip(*answers, strict=False)
            columns = (known(alike[0].name, _agreed(alike, outputs, is_sure)) for alike in alikes)
            return Schema(tuple(columns), is_open, lacks)
    traced = tuple(known(output.name, output.type) for output in outputs.values())
    return Schema(traced, is_open or shape.is_opaque, lacks)


def describe_probes(
    sql: str, inputs: Mapping[TableName, Input], engine: Engine
) -> list[tuple[Column, ...] | None]:
    """The query's columns under each choice of types for the unknown inputs; None where it has none."""
    probes = {
        column: probe_types(column, engine.dialect) for table in inputs.values() for column in table.columns
    }
    described: list[tuple[Column, ...] | None] = []
    for choice in range(1 if all(one == other for one, other in probes.values()) else 2):
        tables = [
            RowsTable(
                name,
                tuple(Column(c.name, probes[c][choice]) for c in table.columns)
                or placeholder(engine.dialect),
            )
            for name, table in inputs.items()
        ]
        try:
            described.append(engine.describe(sql, tables))
        except QueryProblem as problem:
            described.append(problem.columns)
    return described


def placeholder(dialect: Dialect) -> tuple[Column, ...]:
    """Columns for a table of which only the rows are counted."""
    return (Column(PLACEHOLDER, dialect.type_of(Kind.INTEGER)),)


def _agreed(alike: Sequence[Column], outputs: Mapping[str, Output], is_sure: bool) -> SqlType | None:
    first, traced = alike[0], outputs.get(alike[0].name.lower())
    type_: SqlType | None = first.type
    is_in_doubt = not is_sure and (traced is None or traced.is_uncertain)
    if traced is not None and traced.passes is not None:
        type_ = traced.type
    elif first.type != alike[-1].type or first.type.kind is Kind.UNKNOWN or is_in_doubt:
        type_ = None
    return type_
