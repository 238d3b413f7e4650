"""One dbt run of one node: what a materialization works with."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

from assay.engine.base import ResultSet
from assay.execution.doubts.doubt import Question
from assay.execution.doubts.settle import sure_rows
from assay.execution.given import Mock, Query, Scenario
from assay.execution.inputs import Inputs
from assay.execution.job import Made
from assay.execution.stored import stored_mock
from assay.project.model import Node
from assay.render.interface import Rendered
from assay.render.names import table_name


@dataclass(frozen=True)
class Build:
    """The table that earlier runs left is one of the inputs, under the node's own name."""

    inputs: Inputs
    source: Query | None = None  # in place of the node's file: pass it to `inputs.render`

    @property
    def node(self) -> Node:
        return self.inputs.scenario.model

    @property
    def now(self) -> datetime | None:
        return self.inputs.scenario.now

    @property
    def stored(self) -> Mock | None:
        """None if there is no table yet."""
        return next((mock for mock in self.inputs.scenario.given if mock.node == self.node), None)

    @property
    def this(self) -> str:
        return self.inputs.quoted(table_name(self.inputs.context.project, self.node))

    def rows(self, query: Rendered) -> ResultSet:
        return sure_rows(Question(self.inputs.job(query), self.inputs.context.engine))


def with_table(scenario: Scenario, table: ResultSet, made: Made | None = None) -> Scenario:
    model, overrides = scenario.model, scenario.overrides
    given = [mock for mock in scenario.given if mock.node != model]
    macros = {**overrides.macros, "is_incremental": model.materialized == "incremental"}
    return replace(
        scenario, given=(*given, stored_mock(model, table, made)), overrides=replace(overrides, macros=macros)
    )
