"""What a snapshot's table holds after a run. dbt's macros find the changes, and this writes them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from assay.core.errors import Position, Unsupported
from assay.core.names import name_key
from assay.execution.given import Rows
from assay.execution.materializations.build import Build
from assay.execution.materializations.hooks import check_hooks
from assay.execution.materializations.snapshot_macros import (
    SOURCE,
    STORED,
    SnapshotMacros,
    check_followed,
    meta_names,
)
from assay.execution.rewrite import wrapped
from assay.render.interface import Rendered
from assay.sql.problems import SqlError
from assay.sql.tables import PLACEHOLDER
from assay.sql.types import Column, Kind

_SELECTED, _GIVEN = "_assay_snapshot_selected", "_assay_snapshot_given"
_CHANGES, _CLOSING = "_assay_snapshot_changes", "_assay_snapshot_closing"
_TIMES = ("dbt_updated_at", "dbt_valid_from", "dbt_valid_to")
Columns = Mapping[str, Column]  # by name in lower case


def snapshot_step(build: Build, selected: Rendered) -> Rendered:
    check_followed(build.inputs.context.project, build.node)
    check_hooks(build.node.config, Position(build.node.path))
    return _Run(build, selected).table()


class _Run:
    """It adds one CTE after another to what the snapshot selects."""

    def __init__(self, build: Build, selected: Rendered) -> None:
        self._build, self._selected, self._config = build, selected, build.node.config
        self._dialect = build.inputs.context.engine.dialect
        self._ctes: dict[str, str] = {}
        self._macros = SnapshotMacros(build, lambda sql: list(self._columns(sql).values()))
        self._meta = meta_names(build.node)

    def table(self) -> Rendered:
        if self._dialect.keeps_instants_apart:
            self._add_type_hints()
        new = self._selected_columns()
        old = self._columns(f"select * from {self._build.this}") if self._build.stored else {}
        self._add_source(new, old)
        first = self._macros.first_table()
        if not self._build.stored:
            return self._query(first)
        built = self._columns(first)
        stored = self._add_stored(old, built)
        self._ctes[_CHANGES] = self._macros.changes(list(stored.values()))
        return self._written(stored, built)

    def _query(self, sql: str) -> Rendered:
        ctes = "".join(f", {name} as ({body}\n)" for name, body in self._ctes.items())
        whole = wrapped(self._selected, f"with {_SELECTED} as (", f"){ctes}\n{sql}")
        return self._build.inputs.prepared(whole, is_fixture=False)

    def _columns(self, sql: str) -> dict[str, Column]:
        columns = self._build.inputs.describe(self._query(sql))
        return {column.name.lower(): column for column in columns if column.name.lower() != PLACEHOLDER}

    def _finds(self, sql: str) -> bool:
        return bool(self._build.rows(self._query(f"select 1 as n from ({sql}) as q limit 1")).rows)

    def _listed(self, setting: str) -> list[str]:
        value = self._config.get(setting) or []
        return [value] if isinstance(value, str) else list(value)

    def _add_type_hints(self) -> None:
        """A CTE that nothing reads. It compares the times that share a type, so each is guessed alike."""
        if not (time := self._config.get("updated_at")):
            return
        tables, others = (
            f"(select {time} as a_time from {_SELECTED}) as s",
            self._listed("dbt_valid_to_current"),
        )
        if self._config.get("invalidate_hard_deletes") or self._config.get("hard_deletes") not in (
            None,
            "ignore",
        ):
            others.append(self._macros.clock())
        if self._build.stored:
            tables += f" cross join (select {time} as a_time, * from {self._build.this}) as t"
            others += ["t.a_time", *(f"t.{self._meta[name]}" for name in _TIMES)]
        if others:
            same = " and ".join(f"s.a_time = {other}" for other in others)
            self._ctes["_assay_snapshot_hints"] = f"select 1 as n from {tables} where {same}"

    def _selected_columns(self) -> Columns:
        """An input whose columns nothing declares gains those that the config reads."""
        checked = [] if self._config.get("check_cols") == "all" else self._listed("check_cols")
        read = [*self._listed("unique_key"), *self._listed("updated_at"), *checked]
        uses = f"select {', '.join(f'{each} as c{at}' for at, each in enumerate(read))} from {_SELECTED}"
        return self._columns(f"select s.* from {_SELECTED} as s cross join ({uses}) as u")

    def _add_source(self, new: Columns, old: Columns) -> None:
        """Where the fixtures alone say which columns there are, one that a run leaves out is NULL."""
        meta = {name_key(name) for name in self._meta.values()}
        is_open = self._build.inputs.schema(self._build.node).is_open
        others = {key: column for key, column in old.items() if key not in meta and (is_open or key in new)}
        self._ctes[SOURCE] = self._padded(_SELECTED, new, others)

    def _add_stored(self, old: Columns, built: Columns) -> Columns:
        self._ctes[_GIVEN] = self._padded(self._build.this, old, built)
        columns = self._columns(f"select * from {_GIVEN}")
        filled = dict(self._left_out(built))
        cells = (f"{filled.get(key, name)} as {name}" for key, name in self._quoted(columns))
        self._ctes[STORED] = f"select {', '.join(cells)} from {_GIVEN}"
        return self._columns(f"select * from {STORED}")

    def _padded(self, table: str, own: Columns, others: Columns) -> str:
        """With the columns of `others` too. One that holds only NULL has no type yet, and takes theirs."""
        cells = []
        for key, name in self._quoted({**others, **own}):
            type_ = (others.get(key) or own[key]).type
            is_empty = key not in own or (
                own[key].type.kind is not type_.kind
                and not self._finds(f"select 1 as n from {table} where {name} is not null")
            )
            null = "null" if type_.kind is Kind.UNKNOWN else f"cast(null as {type_.name})"
            cells.append(f"{null if is_empty else name} as {name}")
        return f"select {', '.join(cells)} from {table}"

    def _left_out(self, built: Columns) -> Iterator[tuple[str, str]]:
        """What dbt would have stored in the meta columns that a test's `this` leaves out."""
        given, meta = self._build.stored, self._meta
        if given is None or given.stored:
            return
        times = [meta["dbt_valid_from"], meta["dbt_updated_at"], *self._listed("updated_at")]
        since = f"coalesce({', '.join(times)})"
        own_id = self._macros.hash([*self._listed("unique_key"), since])
        defaults = {"dbt_scd_id": own_id, "dbt_valid_from": since, "dbt_updated_at": since}
        for name, default in defaults.items():
            yield name_key(meta[name]), f"coalesce({meta[name]}, {default})"
        if flag := built.get(key := name_key(meta["dbt_is_deleted"])):
            rows, value = given.fixture, f"cast({meta['dbt_is_deleted']} as {flag.type.name})"
            always = set(rows.columns) - rows.sometimes_omitted if isinstance(rows, Rows) else {key}
            default = f"coalesce({value}, cast('False' as {flag.type.name}))"
            yield key, value if key in map(name_key, always) else default

    def _written(self, stored: Columns, built: Columns) -> Rendered:
        id_, end = self._meta["dbt_scd_id"], self._meta["dbt_valid_to"]
        changes = self._columns(f"select * from {_CHANGES}")
        times = {name_key(self._meta[name]) for name in _TIMES}

        def changed(key: str) -> str:
            if key not in changes:
                return "null"
            cell = f"c.{self._dialect.quote(changes[key].name)}"
            kinds = [columns[key].type.kind for columns in (stored, built, changes)] if key in times else []
            if not kinds or kinds[0] is not kinds[1] or kinds[0] is kinds[2]:
                return cell
            if kinds[0] is Kind.DATE:
                self._check_is_date(cell)
            return f"cast({cell} as {stored[key].type.name})"  # the clock's type is not the column's

        is_current = f"t.{end} is null"
        if current := self._config.get("dbt_valid_to_current"):
            is_current = f"(t.{end} = {current} or {is_current})"
        ended = changed(name_key(end))
        self._ctes[_CLOSING] = (
            f"select c.{id_} as scd_id, min({ended}) as earliest, max({ended}) as latest, count(*) as n "
            f"from {_CHANGES} as c where c.dbt_change_type in ('update', 'delete') group by c.{id_}"
        )
        inserts = f"from {_CHANGES} as c where c.dbt_change_type = 'insert'"
        is_stored = f"exists (select 1 from {STORED} as t where t.{id_} = c.{id_})"
        self._check_is_settled(inserts, is_stored)
        if self._build.inputs.context.project.target.warehouse.writes_snapshots_by == "merge":
            inserts += f" and not {is_stored}"
        closed = f"case when c.scd_id is not null and {is_current} then c.latest else t.{end} end"
        kept = (
            f"{closed if key == name_key(end) else f't.{name}'} as {name}"
            for key, name in self._quoted(stored)
        )
        return self._query(
            f"select {', '.join(kept)} from {STORED} as t left join {_CLOSING} as c on c.scd_id = t.{id_} "
            f"union all select {', '.join(map(changed, stored))} {inserts}"
        )

    def _check_is_settled(self, inserts: str, is_stored: str) -> None:
        """The warehouse may refuse the changes, or write whichever it meets first."""
        target, place = self._build.inputs.context.project.target, Position(self._build.node.path)
        is_merge = target.warehouse.writes_snapshots_by == "merge"
        if self._finds(f"select n from {_CLOSING} where {'n > 1' if is_merge else 'earliest <> latest'}"):
            problem = "The snapshot finds more than one change to a stored row, as its unique_key repeats."
            if is_merge and target.warehouse.refuses_ambiguous_merge:
                raise SqlError(problem)
            raise Unsupported(f"{problem} The warehouse may take any of them.", place)
        is_closed = f"exists (select 1 from {_CLOSING} as o where o.scd_id = c.{self._meta['dbt_scd_id']})"
        if is_merge and self._finds(f"select 1 as n {inserts} and {is_closed}"):
            raise Unsupported(
                "A row changes but its timestamp does not, so both versions have the same dbt_scd_id. "
                "The merge may fail, or lose the row. "
                "Give the row a later updated_at, or give the run a later 'now'.",
                place,
            )
        if target.assumed and self._finds(f"select 1 as n {inserts} and {is_stored}"):
            raise Unsupported(
                "Whether a repeated version is stored depends on the warehouse. Pass --adapter", place
            )

    def _check_is_date(self, cell: str) -> None:
        """A date may be only a guess from the rows, and a timestamp would keep the time of day."""
        key, schema = name_key(self._meta["dbt_valid_to"]), self._build.inputs.schema(self._build.node)
        if any(each.name.lower() == key and each.type and not each.is_guess for each in schema.columns):
            return
        if self._finds(f"select 1 as n from {_CHANGES} as c where {cell} <> cast({cell} as date)"):
            raise Unsupported(
                f"A deletion's time depends on whether '{self._config.get('updated_at')}' is a date or a "
                "timestamp. Give the column a data_type in YAML.",
                Position(self._build.node.path),
            )

    def _quoted(self, columns: Columns) -> Sequence[tuple[str, str]]:
        return [(key, self._dialect.quote(column.name)) for key, column in columns.items()]
