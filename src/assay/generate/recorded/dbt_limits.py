"""What dbt's own runner cannot do in a unit test. A test that it fails would stop the model's build."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from assay.engine.base import ResultSet
from assay.execution.context import RunContext
from assay.execution.given import Scenario, Unmocked
from assay.execution.inputs import Inputs
from assay.execution.introspection import MockWarehouse
from assay.generate.unit_test import calls_log_macro, lacks_log_columns
from assay.project.model import Node
from assay.render.interface import Rendered
from assay.sql.query import resolve
from assay.sql.tables import TableName
from assay.sql.types import Column


def why_not_for_dbt(scenario: Scenario, context: RunContext) -> str:
    """Completes "dbt cannot run it, because". Empty if it can."""
    if scenario.now is not None:
        return "the model reads the clock"
    if scenario.unmocked is Unmocked.RUN:
        return "it needs the model's parents to run, or to be looked up"
    model, asked = scenario.model, list[str]()
    rendered = Inputs(scenario, context, lambda inputs: _Watched(inputs, asked)).render(model)
    if calls_log_macro(model):  # these know that they are in a unit test
        if lacks_log_columns(context.project, model):
            return "its log macro has no `columns`"
    elif asked:
        return f"a macro {asked[0]}"
    if rendered.session.functions or rendered.session.time_zone or rendered.session.settings:
        return "the model needs its header or hooks"
    if name := _named_by_table(scenario, rendered, context):
        return f"the SQL calls an input by its table's name, '{name}', and gives it no alias"
    return ""


def has_table(node: Node, model: Node, context: RunContext) -> bool:
    """Whether `dbt build` can look up an input's columns, as it must for rows in YAML.

    The model's own table does not exist before its first build, which a test that needs it would stop.
    """
    if node == model or node.materialized == "ephemeral":
        return False
    if node.materialized == "materialized_view":
        return context.project.target.warehouse.lists_materialized_columns
    holders = (node.entry, node.config)
    metas = (holder.get(key) or {} for holder in holders for key in ("meta", "source_meta"))
    return not any("external_location" in each for each in (node.config, *metas))  # dbt-duckdb's files


def may_hold_uncastable(node: Node, context: RunContext) -> bool:
    """dbt casts to the type of every column, listed or not, and an undeclared one may be an array."""
    schema = context.schemas.of(node)
    is_unseen = schema.is_open or any(each.type is None for each in schema.columns)
    return is_unseen and bool(context.project.target.warehouse.kinds_unnamed_in_catalog)


@dataclass
class _Watched(MockWarehouse):
    """dbt makes each input a CTE, of which the warehouse knows nothing."""

    asked: list[str] = field(default_factory=list)

    def columns(self, table: TableName) -> Sequence[Column]:
        self.asked.append("looks up an input's columns")
        return super().columns(table)

    def tables(self) -> Sequence[TableName]:
        self.asked.append("looks up tables")
        return super().tables()

    def query(self, sql: str) -> ResultSet:
        self.asked.append("runs a query")
        return super().query(sql)


def _named_by_table(scenario: Scenario, rendered: Rendered, context: RunContext) -> str | None:
    """dbt gives each input another name, so `orders.id` finds nothing after `from {{ ref('orders') }}`."""
    names = "|".join(re.escape(mock.node.identifier) for mock in scenario.given)
    if not re.search(rf"(?i)\b({names})[\"`]?\.", rendered.sql):
        return None
    for table in resolve(rendered.sql, context.engine.dialect).stored_tables():
        if not table.alias and (select := table.parent_select):
            qualifiers = (node.text("table") for node in select.walk() if node.key == "column")
            if table.name.lower() in map(str.lower, qualifiers):
                return table.name
    return None
