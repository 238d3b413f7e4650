"""The SQL for what an incremental model's table holds after a run."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from assay.core.errors import AssayError, Position, Unsupported
from assay.core.suggest import did_you_mean
from assay.execution.materializations.build import Build
from assay.execution.rewrite import wrapped
from assay.project.model import Node, Project
from assay.render.interface import Rendered
from assay.sql.dialect import Dialect
from assay.sql.problems import SqlError

NEW = "_assay_new"
_UNDERSTOOD = ("merge_update_columns", "merge_exclude_columns")
_CHANGES_ROWS = re.compile(r"\b(delete|update|insert|merge|truncate)\b|{{(?!\s*this\b)", re.IGNORECASE)


@dataclass(frozen=True)
class AfterRun:
    """Queries on the stored table and on NEW, which holds the rows that the model selects."""

    table: str
    conflicts: str | None = None  # gives a row if the warehouse would refuse the merge


def incremental_step(build: Build, rendered: Rendered) -> Rendered:
    """In place of the rows that the model selects, those that its table then holds."""
    inputs, project = build.inputs, build.inputs.context.project
    if not inputs.scenario.overrides.macros.get("is_incremental"):
        return rendered
    columns = [column.name for column in inputs.describe(rendered)]
    after = after_run(project, build.node, build.this, columns, inputs.context.engine.dialect)
    if after.conflicts and build.rows(wrapped(rendered, f"with {NEW} as (", f") {after.conflicts}")).rows:
        problem = "The merge finds more than one new row for a stored row's unique_key."
        raise (SqlError if project.target.warehouse.refuses_ambiguous_merge else Unsupported)(problem)
    return wrapped(rendered, f"with {NEW} as (", f") {after.table}")


def after_run(project: Project, model: Node, this: str, columns: Sequence[str], dialect: Dialect) -> AfterRun:
    strategy = _strategy(project, model)
    keys = _named(model, "unique_key", columns)

    def select(source: str, alias: str, updated: Sequence[str] = ()) -> str:
        cells = (f"{'n' if name in updated else alias}.{dialect.quote(name)}" for name in columns)
        return f"select {', '.join(cells)} from {source} as {alias}"

    if strategy == "append" or not keys:
        return AfterRun(f"{select(this, 't')} union all {select(NEW, 'n')}")
    same = " and ".join(f"t.{key} = n.{key}" for key in map(dialect.quote, keys))
    kept = f"{select(this, 't')} where not exists (select 1 from {NEW} as n where {same})"
    if strategy == "delete+insert":
        return AfterRun(f"{kept} union all {select(NEW, 'n')}")
    excluded = _named(model, "merge_exclude_columns", columns)
    updated = _named(model, "merge_update_columns", columns) or [c for c in columns if c not in excluded]
    is_stored = f"exists (select 1 from {this} as t where {same})"
    changed = f"{select(this, 't', updated)} join {NEW} as n on {same}"
    grouped = ", ".join(f"n.{dialect.quote(key)}" for key in keys)
    return AfterRun(
        f"{kept} union all {changed} union all {select(NEW, 'n')} where not {is_stored}",
        f"select {grouped} from {NEW} as n where {is_stored} group by {grouped} having count(*) > 1",
    )


def _strategy(project: Project, model: Node) -> str:
    config, place = model.config, Position(model.path)
    chosen = config.get("incremental_strategy")
    strategy = project.target.warehouse.default_strategy if chosen in (None, "default") else chosen
    if project.target.assumed and not chosen and config.get("unique_key"):
        raise Unsupported("The default incremental strategy depends on the warehouse. Pass --adapter", place)
    if strategy not in ("append", "merge", "delete+insert"):
        raise Unsupported(
            f"assay cannot follow the incremental strategy {strategy or 'of this adapter'}", place
        )
    flags = project.packages[project.name].config.get("flags") or {}
    beyond = [
        key for key, value in config.items() if value and re.match(r"merge_|.*predicates$|.*matched_", key)
    ]
    beyond = [key for key in beyond if key not in _UNDERSTOOD]
    beyond += [key for key in ["enable_truthy_nulls_equals_macro"] if flags.get(key)]
    beyond += [key for key in ["full_refresh"] if config.get(key)]
    hooks = ((key, hook) for key in ("pre-hook", "post-hook") for hook in config.get(key) or ())
    beyond += [key for key, hook in hooks if _CHANGES_ROWS.search(hook["sql"])]
    if beyond:
        raise Unsupported(f"assay cannot follow what '{beyond[0]}' does to the table", place)
    return str(strategy)


def _named(model: Node, setting: str, columns: Sequence[str]) -> list[str]:
    listed = model.config.get(setting) or []
    by_name = {name.lower(): name for name in columns}
    found = []
    for written in [listed] if isinstance(listed, str) else listed:
        name = written.strip().strip('"`').lower()
        if name not in by_name:
            if not re.fullmatch(r"[\w ]+", name):
                raise Unsupported(f"assay cannot follow an expression in '{setting}'", Position(model.path))
            message = (
                f"'{setting}' names '{written}', which the model does not give.{did_you_mean(name, columns)}"
            )
            raise AssayError(message, Position(model.path))
        found.append(by_name[name])
    return found
