"""Several dbt runs in a row. Each run's job holds the one before it, so a doubt is followed through all."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from assay.core.errors import AssayError
from assay.engine.base import ResultSet
from assay.execution.context import RunContext
from assay.execution.doubts.doubt import InDoubt, Outcome, Question
from assay.execution.doubts.settle import likeliest, settle
from assay.execution.given import Mock, Rows, Scenario
from assay.execution.inputs import Inputs
from assay.execution.job import Job, Made, as_stored, name_run
from assay.execution.materializations.build import Build, with_table
from assay.execution.materializations.step import check_materialization, table_after
from assay.execution.run import check_scenario, inputs_for
from assay.execution.storable import check_storable
from assay.render.interface import Rendered


@dataclass(frozen=True)
class Ran:
    inputs: Inputs
    selected: Rendered
    made: Made  # the table that it leaves
    table: ResultSet  # under the likeliest answers, so it decides no verdict


def before_last_run(scenario: Scenario, context: RunContext) -> tuple[list[Ran], Inputs]:
    """Does every run but the last, and gives that one's inputs. Any job on them holds the earlier runs."""
    check_materialization(context.project, scenario.model)
    done: list[Ran] = []
    for number, run in enumerate(runs := _with_pooled_cells(scenario.runs), 1):
        own = replace(run, model=scenario.model, unmocked=scenario.unmocked, sources=scenario.sources)
        own = replace(own, run_name=f"run {number}")
        own = with_table(own, done[-1].table, done[-1].made) if done else own
        with during(own):
            check_scenario(own, context)
            inputs = inputs_for(own, context)
            if number < len(runs):
                done.append(_ran(inputs))
    return done, inputs


def full_refresh(last: Scenario, context: RunContext) -> Ran:
    """One full build on a run's inputs and clock."""
    macros = {**last.overrides.macros, "is_incremental": False}
    given = tuple(mock for mock in last.given if mock.node != last.model)
    full = replace(
        last, given=given, overrides=replace(last.overrides, macros=macros), run_name="the full refresh"
    )
    with during(full):
        return _ran(inputs_for(full, context))


@contextmanager
def during(scenario: Scenario) -> Iterator[None]:
    try:
        yield
    except InDoubt:  # it may be about any run so far, and says which
        raise
    except AssayError as error:
        name_run(error, scenario.run_name)
        raise


def likeliest_table(job: Job, context: RunContext) -> tuple[Made, ResultSet]:
    question = Question(job, context.engine, compared=())
    if isinstance((outcome := likeliest(question)).result, AssayError):
        outcome = settle(question, Outcome.rows)  # it says whether a doubt is the cause
    if outcome.answers:  # they must not be taken for settled
        return Made(replace(job, tables=outcome.job.tables, mocks=outcome.job.mocks)), as_stored(
            outcome.rows()
        )
    return Made(outcome.job, outcome.rows()), outcome.rows()


def _ran(inputs: Inputs) -> Ran:
    model, context = inputs.scenario.model, inputs.context
    selected = inputs.render(model)
    job = inputs.job(table_after(Build(inputs), selected), checks_spelling=True)
    made, table = likeliest_table(job, context)
    check_storable(model, table.columns, context.engine.dialect)
    return Ran(inputs, selected, made, table)


def _with_pooled_cells(runs: Sequence[Scenario]) -> list[Scenario]:
    """An input is one table in all runs, so its columns and their types come from all its rows."""
    written: dict[str, list[Rows]] = {}
    for mock in (mock for run in runs for mock in run.given):
        if isinstance(mock.fixture, Rows):
            written.setdefault(mock.node.unique_id, []).append(mock.fixture)

    def pooled(mock: Mock) -> Mock:
        if not isinstance(mock.fixture, Rows):
            return mock
        fixtures = written[mock.node.unique_id]
        columns = {name.lower(): (name, at) for each in fixtures for name, at in each.columns.items()}

        def widened(rows: Rows) -> Rows:
            places = {name.lower(): place for place, name in enumerate(rows.columns)}
            cells = [
                (line, [row[places[n]] if n in places else None for n in columns]) for line, row in rows.rows
            ]
            omitted = {name for key, (name, _) in columns.items() if key not in places and rows.rows}
            return Rows(rows.position, dict(columns.values()), cells, rows.sometimes_omitted | omitted)

        samples = [cells for each in fixtures for _, cells in widened(each).rows]
        return replace(mock, fixture=widened(mock.fixture), samples=samples)

    return [replace(run, given=tuple(map(pooled, run.given))) for run in runs]
