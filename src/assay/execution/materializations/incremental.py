"""The SQL for what an incremental model's table holds after a run."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from assay.core.batches import Batch
from assay.core.errors import AssayError, Position, Unsupported
from assay.execution.materializations.build import Build
from assay.execution.materializations.microbatch import batches_of
from assay.execution.materializations.settings import config_of_run, flags_of, strategy_of
from assay.execution.rewrite import spliced, wrapped
from assay.render.interface import Rendered
from assay.render.names import own_relation
from assay.sql.problems import SqlError
from assay.warehouses.writes import Load, Merge, Refusal, Replace, is_not


def incremental_step(build: Build, rendered: Rendered) -> Rendered:
    """In place of the rows that the model selects, those that its table then holds."""
    is_later = bool(build.inputs.scenario.overrides.macros.get("is_incremental"))
    is_batched = build.node.config.get("incremental_strategy") == "microbatch"
    if not is_later and not is_batched:
        return rendered
    try:
        config = config_of_run(build, rendered)
        table = _Table(build, config, build.this if is_later else None)
        for batch, selected in batches_of(build, config, is_later) if is_batched else [(None, rendered)]:
            table.load(selected, batch)
        return table.checked()
    except AssayError as error:
        error.position = error.position or Position(build.node.path)
        raise


class _Table:
    """A run's statements become CTEs of one query, so each doubt is followed through all of them."""

    def __init__(self, build: Build, config: dict[str, object], stored: str | None) -> None:
        self._build, self._config, self._name = build, config, stored
        self._project = build.inputs.context.project
        self._strategy = strategy_of(self._project, config)
        self._query: Rendered | None = None  # a `with` clause
        self._columns: Sequence[str] = ()
        self._refusals: list[Refusal] = []
        self._count = 0

    def load(self, selected: Rendered, batch: Batch | None) -> None:
        inputs, warehouse = self._build.inputs, self._project.target.warehouse
        self._count += 1
        new, after = f"_assay_new_{self._count}", f"_assay_table_{self._count}"
        if self._query is None:
            self._columns = [column.name for column in inputs.describe(selected)]
        quote, flags = inputs.context.engine.dialect.quote, flags_of(self._project)
        load = Load(self._config, flags, self._columns, quote, self._name or new, new, batch)
        statement = warehouse.strategies.write(self._strategy, load)
        if self._name is None:
            sql = f"select * from {new}"
        elif isinstance(statement, Merge):
            sql = _merged(statement, load)
            self._refusals.append(_ambiguous(statement, load, warehouse.refuses_ambiguous_merge))
        else:
            sql = _replaced(statement, load)
            self._refusals += statement.refusals
        ending = f"), {after} as ({sql})"
        if self._query is None:
            self._query = wrapped(selected, f"with {new} as (", ending)
        else:
            so_far = wrapped(self._query, "", f", {new} as ({self._on_own_table(selected).sql}\n{ending}")
            self._query = replace(so_far, reads={**selected.reads, **so_far.reads})
        self._name = after

    def _on_own_table(self, selected: Rendered) -> Rendered:
        """In a later batch, `this` is what the earlier ones have left."""
        this = str(own_relation(self._project, self._build.node))
        found = re.finditer(rf"(?<![\w.]){re.escape(this)}(?!\w)", selected.sql)
        return spliced(selected, [(*each.span(), str(self._name)) for each in found])

    def checked(self) -> Rendered:
        if self._refusals:
            tests = (
                f"select {n} as refusal from ({each.query}) as _assay_found"
                for n, each in enumerate(self._refusals)
            )
            if found := self._build.rows(self._ending_in(" union all ".join(tests))).rows:
                refusal = self._refusals[min(int(str(number)) for (number,) in found)]
                raise (SqlError if refusal.is_error else Unsupported)(refusal.message)
        return self._ending_in(f"select * from {self._name}")

    def _ending_in(self, select: str) -> Rendered:
        """The clock is stopped again, since a predicate may read it."""
        assert self._query is not None
        return self._build.inputs.prepared(wrapped(self._query, "", select), is_fixture=False)


def _replaced(statement: Replace, load: Load) -> str:
    names = [load.quote(name) for name in load.columns]
    kept = f"select {', '.join(names)} from {load.stored}{statement.alias and ' as '}{statement.alias}"
    if statement.deleted:
        kept += f" where {is_not(statement.deleted)}"
    given = statement.columns or load.columns
    cells = ", ".join(load.quote(name) if name in given else "null" for name in load.columns)
    where = f" where {statement.inserted}" if statement.inserted else ""
    return f"{kept} union all select {cells} from {load.new}{where}"


def _merged(merge: Merge, load: Load) -> str:
    stored, new = f"{load.stored} as {merge.target}", f"{load.new} as {merge.source}"
    updated, excluded = (
        [load.column(each, setting) for each in load.listed(setting)]
        for setting in ("merge_update_columns", "merge_exclude_columns")
    )
    if updated and excluded:
        raise AssayError("Set either 'merge_update_columns' or 'merge_exclude_columns', not both.")

    def select(from_new: Sequence[str]) -> str:
        cells = (f"{merge.source if c in from_new else merge.target}.{load.quote(c)}" for c in load.columns)
        return f"select {', '.join(cells)}"

    changed = select(updated or [name for name in load.columns if name not in excluded])
    return (
        f"{select(())} from {stored} where not exists (select 1 from {new} where {merge.on})"
        f" union all {changed} from {stored} join {new} on {merge.on}"
        f" union all {select(load.columns)} from {new}"
        f" where not exists (select 1 from {stored} where {merge.on})"
    )


def _ambiguous(merge: Merge, load: Load, is_error: bool) -> Refusal:
    matches = f"select count(*) from {load.new} as {merge.source} where {merge.on}"
    return Refusal(
        f"select 1 from {load.stored} as {merge.target} where ({matches}) > 1",
        "The merge finds more than one new row for a stored row's unique_key.",
        is_error,
    )
