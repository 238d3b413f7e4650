"""A table keeps the types of its first build or of its contract, whatever a later run selects."""

from __future__ import annotations

from assay.core.errors import Position, Unsupported
from assay.execution.materializations.build import Build
from assay.execution.rewrite import wrapped
from assay.render.interface import Rendered
from assay.schema.declared import stated_type
from assay.sql.types import INSTANTS, NUMBERS, SqlType

_BEFORE = "with _assay_written as ("


def in_stored_types(build: Build, table: Rendered) -> Rendered:
    """Only numbers and times are cast. dbt widens a text column that is too short."""
    contracted = _contracted(build)
    stored = build.stored.stored if build.stored and build.node.materialized != "table" else None
    types = {column.name.lower(): column.type for column in (stored.columns if stored else ())} | contracted
    if not types or build.node.materialized == "view":
        return table
    inputs, cells, is_cast = build.inputs, [], False
    for column in inputs.describe(table):
        name, kept = inputs.context.engine.dialect.quote(column.name), types.get(column.name.lower())
        cells.append(name)
        if (
            not kept
            or kept == column.type
            or not any({kept.kind, column.type.kind} <= k for k in (NUMBERS, INSTANTS))
        ):
            continue
        cast = f"cast({name} as {kept.name})"
        if column.name.lower() in contracted or _is_sure(build, column.name):
            cells[-1], is_cast = f"{cast} as {name}", True
        elif build.rows(
            wrapped(table, _BEFORE, f") select 1 as n from _assay_written where {name} <> {cast} limit 1")
        ).rows:
            raise Unsupported(
                f"The run writes {column.type.name.lower()} values to '{column.name}', "
                "whose stored type may round them. That type comes from a column that nothing declares. "
                "Give the source's column a data_type.",
                Position(build.node.path),
            )
    return wrapped(table, _BEFORE, f") select {', '.join(cells)} from _assay_written") if is_cast else table


def _is_sure(build: Build, name: str) -> bool:
    columns = build.inputs.schema(build.node).columns
    return any(each.name.lower() == name.lower() and each.type and not each.is_guess for each in columns)


def _contracted(build: Build) -> dict[str, SqlType]:
    if not (build.node.config.get("contract") or {}).get("enforced"):
        return {}
    dialect, columns = build.inputs.context.engine.dialect, build.node.entry.get("columns") or {}
    stated = {
        name: stated_type(each["data_type"], dialect)
        for name, each in columns.items()
        if each.get("data_type")
    }
    return {name.lower(): type_ for name, type_ in stated.items() if type_}
