"""Rows for a test that is made of seeds. A model has only one such test, so the examples are put together."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from assay.adequacy.examples.findings import Found, Known
from assay.adequacy.examples.model import examples_for
from assay.core.errors import AssayError, Position
from assay.engine.base import ResultSet
from assay.execution.context import RunContext
from assay.execution.given import Mock, Rows, Scenario, Unmocked, rows_from_csv
from assay.execution.run import inputs_for
from assay.execution.spell import csv_cell
from assay.files.csv_table import parse_csv
from assay.generate.recorded.entry import typed_inputs
from assay.generate.spelling import Spelling
from assay.project.model import Node
from assay.render.interface import Overrides
from assay.sql.types import Kind
from assay.synthesis.space.believable import identifies
from assay.synthesis.space.example import Example
from assay.synthesis.subject import CLOCKS
from assay.unit.attempt import Attempt
from assay.unit.case import Case

FIRST_RUN = Overrides({"is_incremental": False})


@dataclass(frozen=True)
class Seed:
    text: str
    types: Mapping[str, str]  # by column. dbt would guess others from the text


@dataclass(frozen=True)
class SeedRows:
    inputs: Mapping[Node, Seed]
    output: Seed
    is_whole: bool  # the output has every column of the model


def seed_rows_for(
    model: Node,
    wanted: Mapping[Node, Sequence[str]],
    kept: Sequence[Mock],
    context: RunContext,
    seconds: float,
) -> SeedRows:
    """`wanted` has the columns of each input that needs a seed, and `kept` the seeds that exist."""
    findings = examples_for(model, context, Known(), seconds)
    usual = [each for each in findings.found if _is_usual(each)]
    best, example, failure = None, Example(), findings.problem
    for found in usual:
        space = found.subject.space
        merged = space.repaired(example + _with_new_ids(found.example, example))
        try:
            if space.allows(merged):
                scenario = found.subject.scenario(merged)
                best, example = _recorded(scenario, wanted, kept, context), merged
        except AssayError as error:
            failure = failure or error
    if best is None:
        why = f" {failure.message}" if failure else ""
        raise AssayError(
            f"No rows were found for seeds.{why} --blank writes a skeleton.", Position(model.path)
        )
    return best


def csv_text(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def _is_usual(found: Found) -> bool:
    """Seeds can override nothing, and stop no clock."""
    overrides, is_timed = found.subject.overrides, found.subject.is_timed
    return not (is_timed or overrides.vars or overrides.env_vars or any(overrides.macros.values()))


def _with_new_ids(example: Example, beside: Example) -> Example:
    """So that its rows neither join those `beside` it, nor repeat their keys."""

    def ids(of: Example) -> Iterator[tuple[str, int, str, int]]:
        return (cell for cell in of.cells() if identifies(cell[2]) and type(cell[3]) is int)

    last = max((value for *_, value in ids(beside)), default=0)
    for table, at, column, value in list(ids(example)):
        example = example.with_value(table, at, column, value + last)
    return example


def _recorded(
    found: Scenario, wanted: Mapping[Node, Sequence[str]], kept: Sequence[Mock], context: RunContext
) -> SeedRows:
    """What the model gives for the seeds as they will be read back. Raises unless that test passes."""
    model = found.model
    tables = {
        each.node: each.only(wanted[each.node])
        for each in typed_inputs(found, context)
        if each.node in wanted
    }
    inputs = {node: _seed(table, context) for node, table in tables.items()}
    mocks = (*kept, *(Mock(node, _rows(seed, model), types=seed.types) for node, seed in inputs.items()))
    scenario = Scenario(model, mocks, FIRST_RUN, unmocked=Unmocked.RUN)
    runs = (inputs_for(replace(scenario, now=now), context) for now in CLOCKS)
    first, *others = (each.job(each.render(model)).run(context.engine) for each in runs)

    def values(result: ResultSet, at: int) -> list[str]:
        return sorted(repr(row[at]) for row in result.rows)

    steady = [
        at for at in range(len(first.columns)) if all(values(o, at) == values(first, at) for o in others)
    ]
    if not steady:
        raise AssayError("What the model gives depends on the clock.")
    rows = [tuple(row[at] for at in steady) for row in first.rows]
    output = _seed(ResultSet(tuple(first.columns[at] for at in steady), rows), context)
    Attempt(
        Case(model, mocks, FIRST_RUN, unmocked=Unmocked.RUN, expect=_rows(output, model)), context
    ).judge()
    return SeedRows(inputs, output, len(steady) == len(first.columns))


def _seed(table: ResultSet, context: RunContext) -> Seed:
    warehouse = context.project.target.warehouse
    types = {Spelling(warehouse).fixture_key(column.name): column.type for column in table.columns}
    rows = (
        [csv_cell(*pair, warehouse) for pair in zip(row, types.values(), strict=True)] for row in table.rows
    )
    named = {name: type_.name for name, type_ in types.items() if type_.kind is not Kind.UNKNOWN}
    return Seed(csv_text(list(types), rows), named)


def _rows(seed: Seed, model: Node) -> Rows:
    return rows_from_csv(parse_csv(seed.text, Position(model.path, 1)), model.path)
