"""dbt's `adapter`, answered from a test's tables."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from assay.core.errors import AssayError, unanswerable
from assay.engine.base import ResultSet
from assay.project.model import Project
from assay.render.database.column_types import query_columns, table_column
from assay.render.database.relation import Relation, RelationApi, table_of
from assay.render.database.statements import Response
from assay.render.interface import Trusting
from assay.render.names import project_quoting
from assay.sql import types
from assay.sql.tables import TableName
from assay.warehouses.base import PARTS
from assay.warehouses.columns import Column

if TYPE_CHECKING:
    from assay.render.context import Rendering

_ANY_TYPE = types.SqlType(types.Kind.TEXT, "varchar")
_BEHAVIORS_OFF_BY_DEFAULT = ("duckdb_float_as_double", "enable_truthy_nulls_equals_macro")


@dataclass(frozen=True)
class _Flag:
    no_warn: bool

    def __bool__(self) -> bool:
        return self.no_warn


class _Behavior:
    def __init__(self, project: Project) -> None:
        configured = project.packages[project.name].config.get("flags") or {}
        self._flags = dict.fromkeys(_BEHAVIORS_OFF_BY_DEFAULT, False) | configured

    def __getattr__(self, name: str) -> _Flag:
        if name not in self._flags:
            raise unanswerable(f"adapter.behavior.{name}")
        return _Flag(bool(self._flags[name]))


class Adapter:
    def __init__(self, rendering: Rendering) -> None:
        self._rendering = rendering
        self._introspection = rendering.introspection
        self._warehouse = rendering.project.target.warehouse
        self._quoting = project_quoting(rendering.project)
        self.Relation = RelationApi(self._warehouse, self._quoting)
        self.behavior = _Behavior(rendering.project)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise unanswerable(f"adapter.{name}")

    def type(self) -> str:
        return self._warehouse.name

    def quote(self, identifier: str) -> str:
        return self._warehouse.syntax.quote(str(identifier))

    def quote_as_configured(self, identifier: str, quote_key: str) -> str:
        return (
            self.quote(identifier) if quote_key in PARTS and self._quoting.get_part(quote_key) else identifier
        )

    def quote_seed_column(self, column: str, quote_config: bool | None) -> str:
        quoted = self._warehouse.quotes_seed_columns if quote_config is None else quote_config
        return self.quote(column) if quoted else column

    def escape_sql_string(self, value: object) -> str:
        return str(value).replace("'", "''")

    def render_equals(self, left: object, right: object) -> str:
        """dbt v2's `equals` macro calls this."""
        if self.behavior.enable_truthy_nulls_equals_macro:
            return f"({left} IS NOT DISTINCT FROM {right})"
        return f"({left} = {right})"

    def get_hard_deletes_behavior(self, config: Any) -> str:
        legacy, chosen = config.get("invalidate_hard_deletes"), config.get("hard_deletes")
        if legacy is not None and chosen is not None:
            raise AssayError("A snapshot has 'hard_deletes' or 'invalidate_hard_deletes', not both.")
        if chosen not in (None, "ignore", "invalidate", "new_record"):
            raise AssayError(f"'hard_deletes' is ignore, invalidate or new_record, not '{chosen}'.")
        return "invalidate" if legacy else chosen or "ignore"

    def has_dbr_capability(self, capability: str) -> bool:
        if capability != "timestampdiff":  # Databricks' dateadd and datediff ask; it came in runtime 10.4
            raise unanswerable(f"adapter.has_dbr_capability('{capability}')")
        return True

    def commit(self) -> None:
        """Queries only read, so there is nothing to commit."""

    def dispatch(self, macro_name: str, macro_namespace: str | None = None, packages: Any = None) -> Any:
        if packages is not None or not isinstance(macro_namespace, str | None):
            raise AssayError("adapter.dispatch takes the name of one package, as macro_namespace.")
        return self._rendering.macros.dispatch(macro_name, macro_namespace)

    def get_relation(self, database: Any, schema: Any, identifier: Any) -> Relation | None:
        wanted = table_of(self.Relation.create(database, schema, identifier))
        found = [table for table in self._introspection.tables() if _is_within(table, wanted)]
        if not found and isinstance(self._introspection, Trusting) and self._introspection.assumes(wanted):
            found = [wanted]
        return next((self._existing(table) for table in found if wanted.identifier), None)

    def already_exists(self, schema: str, name: str) -> bool:
        return self.get_relation(self._rendering.project.target.database, schema, name) is not None

    def check_schema_exists(self, database: str, schema: str) -> bool:
        wanted = table_of(self.Relation.create(database, schema))
        return any(_is_within(table, wanted) for table in self._introspection.tables())

    def get_columns_in_relation(self, relation: Any) -> list[Column]:
        if not isinstance(relation, Relation):
            raise AssayError(
                f"get_columns_in_relation needs a relation, such as ref() gives, but was given {relation!r}."
            )
        whole = replace(relation, include_policy=self._warehouse.including)
        columns = self._introspection.columns(table_of(whole))
        if self._rendering.macros.innermost == "default__union_relations":
            columns = [self._typed_for_union(column) for column in columns]
        return [table_column(self._warehouse.name, column) for column in columns]

    def get_columns_in_table(self, schema: str, identifier: str) -> list[Column]:
        database = self._rendering.project.target.database
        return self.get_columns_in_relation(self.Relation.create(database, schema, identifier))

    def get_missing_columns(self, from_relation: Any, to_relation: Any) -> list[Column]:
        present = {column.name for column in self.get_columns_in_relation(to_relation)}
        return [
            column for column in self.get_columns_in_relation(from_relation) if column.name not in present
        ]

    def get_column_schema_from_query(self, sql: str) -> list[Column]:
        columns = self._query(sql).columns
        return [found for column in columns for found in query_columns(self._warehouse.name, column)]

    def execute(
        self, sql: str, auto_begin: bool = False, fetch: bool = False, limit: int | None = None
    ) -> tuple[Response, Any]:
        from assay.render.database.results import agate_table  # agate is slow to import

        result = self._query(sql)
        fetched = ResultSet(result.columns, result.rows[: limit or None]) if fetch else ResultSet((), ())
        count = len(result.rows)
        response = (
            Response(f"SELECT {count}", "SELECT", count)
            if self._warehouse.counts_selected_rows
            else Response()
        )
        return response, agate_table(fetched, self._warehouse)

    def _query(self, sql: str) -> ResultSet:
        return self._introspection.query(str(sql).strip())

    def _existing(self, table: TableName) -> Relation:
        return self.Relation.create(table.database, table.schema, table.identifier, "table")

    def _typed_for_union(self, column: types.Column) -> types.Column:
        """A union only casts a column of unknown type, which is all NULL, so a namesake's type will do."""
        if column.type.kind is not types.Kind.UNKNOWN:
            return column
        namesakes = set()
        for table in self._introspection.tables():
            with suppress(AssayError):
                columns = self._introspection.columns(table)
                namesakes |= {other.type for other in columns if other.name.lower() == column.name.lower()}
        known = {found for found in namesakes if found.kind is not types.Kind.UNKNOWN} or {_ANY_TYPE}
        return types.Column(column.name, known.pop()) if len(known) == 1 else column


def _is_within(table: TableName, wanted: TableName) -> bool:
    pairs = ((getattr(table, part), getattr(wanted, part)) for part in PARTS)
    named = all(not asked or not own or own.lower() == asked.lower() for own, asked in pairs)
    return named and (table.schema is None) == (wanted.schema is None)


def api(adapter: Adapter) -> dict[str, Any]:
    return {"Relation": adapter.Relation, "Column": adapter._warehouse.column}
