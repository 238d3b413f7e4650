"""Where a run starts: a scenario becomes inputs, then a job, then rows."""

from __future__ import annotations

from dataclasses import replace
from datetime import timezone

from assay.core.errors import AssayError, Position, Unsupported
from assay.core.zones import zone_of
from assay.engine.base import ResultSet
from assay.execution.context import RunContext
from assay.execution.doubts.doubt import Question
from assay.execution.doubts.settle import sure_rows
from assay.execution.given import Fixture, Mock, Query, Rows, Scenario, Setting
from assay.execution.inputs import Inputs
from assay.execution.introspection import MockWarehouse
from assay.execution.storable import check_storable
from assay.project.model import Project
from assay.render.names import table_name


def run_model(scenario: Scenario, context: RunContext, cte: str | None = None) -> ResultSet:
    """The rows that the model selects, or those of one of its CTEs."""
    check_scenario(scenario, context)
    inputs = inputs_for(scenario, context)
    rendered = inputs.render(scenario.model)
    if cte is not None:
        from assay.execution.clauses import up_to_cte  # it imports sqlglot, which is slow

        rendered = up_to_cte(rendered, Setting(cte, Position(scenario.model.path)), context.engine.dialect)
    result = sure_rows(Question(inputs.job(rendered, checks_spelling=True), context.engine))
    if cte is None:
        check_storable(scenario.model, result.columns, context.engine.dialect)
    return result


def inputs_for(scenario: Scenario, context: RunContext) -> Inputs:
    if scenario.now is not None:
        now = scenario.now if scenario.now.tzinfo else scenario.now.replace(tzinfo=zone_of(context.zone))
        macros = {"run_started_at": now.astimezone(timezone.utc), **scenario.overrides.macros}
        scenario = replace(scenario, overrides=replace(scenario.overrides, macros=macros))
    return Inputs(scenario, context, MockWarehouse)


def check_scenario(scenario: Scenario, context: RunContext) -> None:
    """For one that a user wrote."""
    for section, name, message in context.renderer.check_overrides(scenario.model, scenario.overrides):
        raise AssayError(message, scenario.override_positions.get((section, name)))
    _check_given(scenario, context.project)


def _check_given(scenario: Scenario, project: Project) -> None:
    """dbt keeps two inputs apart even if they are one table. Here they have that table's one name."""
    by_table: dict[str, Mock] = {}
    for mock in scenario.given:
        table = ".".join(table_name(project, mock.node).parts)
        first = by_table.setdefault(table.lower(), mock)
        if first is not mock and _content(first.fixture) != _content(mock.fixture):
            raise Unsupported(
                f"{first.node.call} and {mock.node.call} are both the table {table}, but are given "
                "different rows. Give only one of them.",
                mock.fixture.position,
            )


def _content(fixture: Fixture) -> object:
    """What it says, wherever it is written."""
    if isinstance(fixture, Rows):
        return [dict(zip(fixture.columns, cells, strict=True)) for _, cells in fixture.rows]
    return fixture.text if isinstance(fixture, Query) else fixture.rendered.sql
